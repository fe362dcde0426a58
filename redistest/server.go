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
package redistest

import (
	"context"
	"errors"
	"io"
	"maps"
	"net"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/footfall/footfall/redistest/internal/commands"
	"github.com/footfall/footfall/redistest/internal/memconn"
	"github.com/footfall/footfall/redistest/internal/resp"
	"github.com/footfall/footfall/redistest/internal/session"
)

// ErrClosed is the error from using a [Server] after Close, or from connecting
// to one after Stop.
var ErrClosed = errors.New("redistest: server closed")

// A Server is a fake Redis. The zero Server is empty and ready to use. It is
// safe for concurrent use, and must not be copied after first use.
type Server struct {
	start sync.Once
	state *session.Server // use the core method

	mu        sync.Mutex
	closed    bool
	stopped   bool // until Restart
	conns     map[io.Closer]bool
	listeners map[io.Closer]bool
	running   sync.WaitGroup // a goroutine for each of those

	hook atomic.Pointer[func(args []string) error]

	portsMu       sync.Mutex // held while ports open or close; taken before mu
	plain, secure port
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

func (s *Server) core() *session.Server {
	s.start.Do(func() { s.state = session.NewServer(commands.Table()) })
	return s.state
}

// Dial returns a connection to s in memory, whatever the network and address.
// It fits the dialer option of go-redis and redigo.
func (s *Server) Dial(ctx context.Context, _, _ string) (net.Conn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	conn, err := s.connect("", "")
	if err != nil {
		return nil, err
	}
	return dialed{conn}, nil
}

// connect returns the client's end of a new connection. The addresses are those
// of the socket that it stands for, if any.
func (s *Server) connect(addr, localAddr string) (*memconn.Conn, error) {
	theirs, ours := memconn.New()
	link := session.Link{
		Sink:      ours,
		Gone:      ours.Ended(),
		HangUp:    func() { _ = ours.Close() },
		HungUp:    ours.Closed,
		Addr:      addr,
		LocalAddr: localAddr,
	}
	return theirs, s.spawn(&s.conns, ours, func() {
		client := s.core().Connect(link)
		defer client.Close()
		s.converse(ours, client)
	})
}

// spawn runs job in a goroutine. Until it returns, c is in set, for others to
// end the job by closing. Either way, c gets closed.
func (s *Server) spawn(set *map[io.Closer]bool, c io.Closer, job func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || s.stopped {
		_ = c.Close()
		return ErrClosed
	}
	if *set == nil {
		*set = map[io.Closer]bool{}
	}
	(*set)[c] = true
	s.running.Go(func() {
		job()
		_ = c.Close()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(*set, c)
	})
	return nil
}

// converse answers commands until the connection ends.
func (s *Server) converse(conn *memconn.Conn, client *session.Client) {
	for r := resp.NewReader(conn); ; {
		args, err := r.Command()
		if fault, ok := errors.AsType[resp.ProtocolError](err); ok {
			client.Refuse(fault)
		}
		if err != nil {
			return
		}
		if err := s.callHook(args); err != nil {
			client.Reject(args, err)
		} else if !client.Run(args) {
			return
		}
	}
}

func (s *Server) callHook(args []string) error {
	hook := s.hook.Load()
	if hook == nil || *hook == nil {
		return nil
	}
	return (*hook)(slices.Clone(args))
}

func (s *Server) isStopped() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.closed || s.stopped
}

func (s *Server) isClosed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.closed
}

// DropConnections closes every connection, as a network fault would. The data
// stay, and clients can connect again.
func (s *Server) DropConnections() {
	s.mu.Lock()
	conns := slices.Collect(maps.Keys(s.conns))
	s.mu.Unlock()
	closeAll(conns)
}

// Close closes the listeners and connections, and waits for the server's
// goroutines to end. It may be called more than once. The error is always nil.
func (s *Server) Close() error {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.core().Close()
	s.Stop()
	return nil
}

func closeAll(closers []io.Closer) {
	for _, c := range closers {
		_ = c.Close() // it may be closing itself already
	}
}
