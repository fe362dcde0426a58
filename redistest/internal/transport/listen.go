package transport

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"

	"github.com/footfall/footfall/redistest/internal/session"
)

// AnyPort is the address that has the system pick a free port on loopback.
const AnyPort = "127.0.0.1:0"

// A port is one that the server opened for itself, and opens again on Restart.
type port struct {
	addr string      // empty until it is first opened
	tls  *tls.Config // nil: plain TCP
}

// Listen opens the plain port at addr or, given a config, the TLS port. It
// returns that port's address, and does nothing else if it has one already.
func (s *Server) Listen(addr string, config *tls.Config) (string, error) {
	s.portsMu.Lock()
	defer s.portsMu.Unlock()
	if s.Closed() {
		return "", ErrClosed
	}
	p := &s.plain
	if config != nil {
		p = &s.secure
	}
	if p.addr != "" {
		return p.addr, nil
	}
	l, err := s.open("tcp", addr, config)
	if err != nil {
		return "", err
	}
	*p = port{l.Addr().String(), config}
	return p.addr, nil
}

// Addr returns the address of the plain port, or else of the TLS port, or else "".
func (s *Server) Addr() string {
	s.portsMu.Lock()
	defer s.portsMu.Unlock()
	return cmp.Or(s.plain.addr, s.secure.addr)
}

func (s *Server) open(network, addr string, config *tls.Config) (net.Listener, error) {
	l, err := net.Listen(network, addr)
	if err != nil {
		return nil, fmt.Errorf("redistest: %w", err)
	}
	// If accepting fails, the port closes, and that is what clients report.
	return l, s.spawn(s.listeners, l, func() { _ = s.accept(l, config) })
}

// Serve answers the connections that l accepts, and closes l when it returns.
func (s *Server) Serve(l net.Listener) error {
	result := make(chan error, 1)
	s.portsMu.Lock()
	err := s.spawn(s.listeners, l, func() { result <- s.accept(l, nil) })
	s.served = append(s.served, l)
	s.portsMu.Unlock()
	if err == nil {
		err = <-result
	}
	if err != nil { // it was not Stop that ended it, so Restart must not bring it back
		s.portsMu.Lock()
		defer s.portsMu.Unlock()
		s.served = slices.DeleteFunc(s.served, func(other net.Listener) bool { return other == l })
	}
	return err
}

func (s *Server) accept(l net.Listener, config *tls.Config) error {
	defer l.Close()
	for {
		socket, err := l.Accept()
		if err == nil {
			err = s.ServeConn(socket, config)
		}
		if err != nil && s.Stopped() {
			return nil
		}
		if err != nil {
			return fmt.Errorf("redistest: %w", err)
		}
	}
}

// ServeConn starts to answer a socket, over TLS if config is not nil. It joins
// the socket to a connection in memory, whose buffer keeps a client that does not
// read from holding up the server.
func (s *Server) ServeConn(socket net.Conn, config *tls.Config) error {
	conn, err := s.connect(session.Link{Addr: socket.RemoteAddr().String(), LocalAddr: socket.LocalAddr().String()}, config)
	if err != nil {
		_ = socket.Close()
		return err
	}
	return s.spawn(s.sockets, socket, func() {
		defer conn.Close()
		var inbound sync.WaitGroup
		inbound.Go(func() {
			s.poller.relay(conn, socket) // however it ends, the client has no more to say
			conn.CloseWrite()
		})
		_, _ = io.Copy(socket, conn)
		_ = socket.Close()
		inbound.Wait()
	})
}

// Stop closes the listeners and connections, and refuses new ones until Restart.
func (s *Server) Stop() {
	s.portsMu.Lock()
	defer s.portsMu.Unlock()
	s.stop()
}

func (s *Server) stop() {
	s.setStopped(true)
	s.closeAll(s.listeners)
	s.DropConnections()
	s.Core.OutwaitScript()
	s.running.Wait()
}

// Restart stops s if it is running, and starts it again on the same addresses.
func (s *Server) Restart() error {
	s.portsMu.Lock()
	defer s.portsMu.Unlock()
	if s.Closed() {
		return ErrClosed
	}
	s.stop()
	s.setStopped(false)
	var failures []error
	for _, p := range []port{s.plain, s.secure} {
		if p.addr != "" {
			_, err := s.open("tcp", p.addr, p.tls)
			failures = append(failures, err)
		}
	}
	for _, l := range s.served {
		failures = append(failures, s.reopen(l))
	}
	s.served = slices.DeleteFunc(s.served, isWrapped)
	return errors.Join(failures...)
}

// Resume lets clients connect again after Stop, and forgets the addresses that s
// had. It reports whether s was stopped.
func (s *Server) Resume() bool {
	s.portsMu.Lock()
	defer s.portsMu.Unlock()
	if !s.Stopped() {
		return false
	}
	s.setStopped(false)
	s.plain, s.secure, s.served = port{}, port{}, nil
	return true
}

func (s *Server) setStopped(stopped bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopped = stopped
}

func (s *Server) reopen(l net.Listener) error {
	if isWrapped(l) {
		return fmt.Errorf("redistest: Restart cannot reopen the %T on %s: call Serve with a new one", l, l.Addr())
	}
	_, err := s.open(l.Addr().Network(), l.Addr().String(), nil)
	return err
}

// isWrapped reports whether l may be more than its address, as one for TLS is.
func isWrapped(l net.Listener) bool {
	switch l.(type) {
	case *net.TCPListener, *net.UnixListener:
		return false
	}
	return true
}
