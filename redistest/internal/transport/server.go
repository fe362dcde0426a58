// Package transport connects clients to a [session.Server]: in memory, on ports
// that close and reopen, and in the order in which the clients wrote.
//
//	Dial ─────────────┐
//	                  ├─► an inbox in the line ─► (TLS) ─► a session.Client
//	a socket ─ relay ─┘
package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/footfall/footfall/redistest/internal/memconn"
	"github.com/footfall/footfall/redistest/internal/resp"
	"github.com/footfall/footfall/redistest/internal/session"
)

// ErrClosed is the error from a server that is closed or stopped.
var ErrClosed = errors.New("redistest: server closed")

// A Server is the connections and listeners of one fake. It is safe for
// concurrent use.
type Server struct {
	Core *session.Server

	// BeforeCommand, if set before the first client connects, is called for each
	// command that a client sends. All clients wait while it runs.
	BeforeCommand func()

	line   line
	poller poller

	mu        sync.Mutex
	closed    bool
	stopped   bool // until Restart
	clients   closers
	sockets   closers
	listeners closers
	accepted  int            // clients, ever
	running   sync.WaitGroup // a goroutine for each closer

	portsMu       sync.Mutex // held while ports open or close; taken before mu
	plain, secure port
	served        []net.Listener // those of Serve, which Restart opens again
}

type closers map[io.Closer]bool

// New returns an empty server that runs the commands of t.
func New(t *session.Table) *Server {
	s := &Server{Core: session.NewServer(t), clients: closers{}, sockets: closers{}, listeners: closers{}}
	s.Core.CatchUp = func(patience time.Duration) {
		s.poller.sweep()
		s.line.catchUp(patience)
	}
	return s
}

// Dial returns a connection to s in memory.
func (s *Server) Dial(ctx context.Context) (net.Conn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	conn, err := s.connect(session.Link{}, nil)
	if err != nil {
		return nil, err
	}
	return conn, nil
}

// connect returns the client's end of a new connection, which speaks TLS if
// config is not nil. Link has the addresses of the socket that it stands for, if any.
func (s *Server) connect(link session.Link, config *tls.Config) (*outbox, error) {
	theirs, ours := memconn.New()
	in := s.line.join(ours)
	var conn net.Conn = in
	if config != nil {
		conn = tls.Server(in, config)
	}
	link.Sink, link.Gone, link.HungUp, link.StepAside = conn, ours.Ended(), ours.Closed, in.stepAside
	link.HangUp = func() { _ = ours.Close() }
	err := s.spawn(s.clients, ours, func() {
		client := s.Core.Connect(link)
		defer conn.Close()
		defer client.Close()
		err := s.converse(conn, in, client)
		if fault, ok := errors.AsType[resp.ProtocolError](err); ok {
			client.Refuse(fault)
		}
	})
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.accepted++
	return &outbox{theirs, in}, nil
}

// converse answers commands until the connection ends. It reads conn, which is in
// or a layer over it.
func (s *Server) converse(conn io.Reader, in *inbox, client *session.Client) error {
	defer in.leave() // even if a hook ends the goroutine, as t.Fatal does
	for r := resp.NewReader(conn); ; {
		args, err := r.Command()
		if err != nil {
			return err
		}
		if s.BeforeCommand != nil {
			s.BeforeCommand()
		}
		if !client.Run(args) {
			return nil
		}
	}
}

// spawn runs job in a goroutine. Until it returns, c is in set, for others to
// end the job by closing. Either way, c gets closed.
func (s *Server) spawn(set closers, c io.Closer, job func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || s.stopped {
		_ = c.Close()
		return ErrClosed
	}
	set[c] = true
	s.running.Go(func() {
		defer s.release(set, c)
		job()
	})
	return nil
}

func (s *Server) release(set closers, c io.Closer) {
	_ = c.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(set, c)
}

// Connections returns how many clients are connected, and how many ever were.
func (s *Server) Connections() (now, ever int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.clients), s.accepted
}

// Stopped reports whether s is off the network.
func (s *Server) Stopped() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.closed || s.stopped
}

// Closed reports whether Close has been called.
func (s *Server) Closed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.closed
}

// DropConnections closes every connection.
func (s *Server) DropConnections() {
	s.closeAll(s.clients)
	s.closeAll(s.sockets)
}

// Close stops s for good, and waits for its goroutines to end.
func (s *Server) Close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.Core.Close()
	s.Stop()
}

func (s *Server) closeAll(set closers) {
	s.mu.Lock()
	all := slices.Collect(maps.Keys(set))
	s.mu.Unlock()
	for _, c := range all {
		_ = c.Close() // it may be closing itself already
	}
}
