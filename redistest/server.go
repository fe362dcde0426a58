// Package redistest is a Redis server in your test's process, for any client.
//
// It runs Redis 8.8's strings, hashes, lists, sets, sorted sets, GEO, bitmaps,
// HyperLogLog and streams, with transactions, Lua scripts and pub/sub, and gives
// Redis's replies and errors. A command that it lacks gets an error that says so.
// The repository's docs/testing.md lists those, and docs/compatibility.md the
// ways in which its answers differ.
//
//	srv := redistest.Start(t)
//	rdb := redis.NewClient(&redis.Options{Dialer: srv.Dial})
//
// [Server.Dial] uses no port, so it suits parallel tests. It also works under
// testing/synctest, if the server is made inside the bubble.
//
// Tests written for miniredis can import the subpackage miniredis in its place.
package redistest

import (
	"context"
	"io"
	"net"
	"sync"

	"github.com/footfall/footfall/redistest/internal/commands"
	"github.com/footfall/footfall/redistest/internal/session"
	"github.com/footfall/footfall/redistest/internal/transport"
)

// ErrClosed is the error from using a [Server] after Close, or from connecting
// to one after Stop.
var ErrClosed = transport.ErrClosed

// A Server is a fake Redis. The zero Server is empty and ready to use. It is
// safe for concurrent use, and must not be copied after first use.
type Server struct {
	start sync.Once
	inner *transport.Server // use the network method
	own   *session.Client   // the connection of Do
}

// NewServer returns an empty server. Close it when done.
func NewServer() *Server { return new(Server) }

// TB is the part of [testing.TB] that [Start] needs.
type TB interface {
	Helper()
	Cleanup(func())
	Fatalf(format string, args ...any)
}

// Start returns an empty server that closes itself when the test ends.
func Start(t TB) *Server {
	t.Helper()
	s := NewServer()
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Fatalf("%v", err)
		}
	})
	return s
}

func (s *Server) network() *transport.Server {
	s.start.Do(func() {
		s.inner = transport.New(commands.Table())
		s.own = s.inner.Core.Direct(io.Discard)
	})
	return s.inner
}

func (s *Server) core() *session.Server { return s.network().Core }

// Dial returns a connection to s in memory, whatever the network and address.
// It fits the dialer option of go-redis and redigo. Commands on such connections
// run in the order in which they were written.
func (s *Server) Dial(ctx context.Context, _, _ string) (net.Conn, error) {
	return s.network().Dial(ctx)
}

// DropConnections closes every connection, as a network fault would. The data
// stay, and clients can connect again.
func (s *Server) DropConnections() { s.network().DropConnections() }

// Close closes the listeners and connections, and waits for the server's
// goroutines to end. It may be called more than once. The error is always nil.
func (s *Server) Close() error {
	s.network().Close()
	return nil
}
