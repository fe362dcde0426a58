// Package redistest is a Redis server in your test's process, for any client.
//
// It has Redis 8.8's GEO, bitmap, HyperLogLog and stream commands, along with
// strings, sorted sets, keys, expiry and transactions. Its replies and errors
// are Redis's, so a test that passes here passes there. A command that it lacks
// gets an error that says so. The repository's docs/testing.md lists the
// commands, and docs/compatibility.md the few differences.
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
	"fmt"
	"io"
	"maps"
	"net"
	"slices"
	"sync"

	"github.com/footfall/footfall/redistest/internal/commands"
	"github.com/footfall/footfall/redistest/internal/memconn"
	"github.com/footfall/footfall/redistest/internal/resp"
	"github.com/footfall/footfall/redistest/internal/session"
)

// ErrClosed is the error from using a [Server] after Close.
var ErrClosed = errors.New("redistest: server closed")

// A Server is a fake Redis. The zero Server is empty and ready to use. It is
// safe for concurrent use, and must not be copied after first use.
type Server struct {
	start sync.Once
	state *session.Server // use the core method

	mu        sync.Mutex
	closed    bool
	conns     map[io.Closer]bool
	listeners map[io.Closer]bool
	running   sync.WaitGroup // a goroutine for each of those

	listening sync.Once
	addr      string
	listenErr error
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
	conn, err := s.connect()
	if err != nil {
		return nil, err
	}
	return conn, nil
}

func (s *Server) connect() (*memconn.Conn, error) {
	theirs, ours := memconn.New()
	return theirs, s.spawn(&s.conns, ours, func() { s.converse(ours) })
}

// spawn runs job in a goroutine. Until it returns, c is in set, for others to
// end the job by closing. Either way, c gets closed.
func (s *Server) spawn(set *map[io.Closer]bool, c io.Closer, job func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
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
func (s *Server) converse(conn *memconn.Conn) {
	client := s.core().Connect(conn, conn.Ended())
	defer client.Close()
	for r := resp.NewReader(conn); ; {
		args, err := r.Command()
		if fault, ok := errors.AsType[resp.ProtocolError](err); ok {
			client.Refuse(fault)
		}
		if err != nil || !client.Run(args) {
			return
		}
	}
}

// Serve answers the connections that l accepts, and closes l when it returns.
// After [Server.Close] it returns nil. There is no password, so l should be on
// loopback.
func (s *Server) Serve(l net.Listener) error {
	result := make(chan error, 1)
	if err := s.spawn(&s.listeners, l, func() { result <- s.accept(l) }); err != nil {
		return err
	}
	return <-result
}

func (s *Server) accept(l net.Listener) error {
	defer l.Close()
	for {
		socket, err := l.Accept()
		if err == nil {
			err = s.spawn(&s.conns, socket, func() { s.relay(socket) })
		}
		if err != nil && s.isClosed() {
			return nil
		} else if err != nil {
			return fmt.Errorf("redistest: %w", err)
		}
	}
}

// relay joins a socket to a connection in memory, whose buffer keeps a client
// that does not read from holding up the server.
func (s *Server) relay(socket net.Conn) {
	conn, err := s.connect()
	if err != nil {
		return
	}
	defer conn.Close()
	var inbound sync.WaitGroup
	inbound.Go(func() {
		_, _ = io.Copy(conn, socket) // however it ends, the client has no more to say
		conn.CloseWrite()
	})
	_, _ = io.Copy(socket, conn)
	_ = socket.Close()
	inbound.Wait()
}

// Listen makes s listen on a free port of 127.0.0.1, and returns the address,
// for redis-cli and for code that cannot take a dialer. Later calls return the
// same address. Sockets do not work under testing/synctest.
func (s *Server) Listen() (addr string, err error) {
	if s.isClosed() {
		return "", ErrClosed
	}
	s.listening.Do(func() {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			s.listenErr = fmt.Errorf("redistest: %w", err)
			return
		}
		// If accepting fails, the port closes, and that is what clients report.
		if s.listenErr = s.spawn(&s.listeners, l, func() { _ = s.accept(l) }); s.listenErr == nil {
			s.addr = l.Addr().String()
		}
	})
	return s.addr, s.listenErr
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
	listeners := slices.Collect(maps.Keys(s.listeners))
	s.mu.Unlock()
	closeAll(listeners)
	s.DropConnections()
	s.core().Close()
	s.running.Wait()
	return nil
}

func closeAll(closers []io.Closer) {
	for _, c := range closers {
		_ = c.Close() // it may be closing itself already
	}
}
