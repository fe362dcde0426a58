package redistest

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"slices"
	"sync"
)

// A port is one that the server opened for itself, and opens again on Restart.
type port struct {
	addr string      // empty until it is first opened
	tls  *tls.Config // nil: plain TCP
}

// Serve answers the connections that l accepts, and closes l when it returns.
// After [Server.Close] or [Server.Stop] it returns nil. The fake is not built to
// face a network, so l should be on loopback.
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
		if err != nil && s.isStopped() {
			return nil
		}
		if err != nil {
			return fmt.Errorf("redistest: %w", err)
		}
	}
}

// relay joins a socket to a connection in memory, whose buffer keeps a client
// that does not read from holding up the server.
func (s *Server) relay(socket net.Conn) {
	conn, err := s.connect(socket.RemoteAddr().String(), socket.LocalAddr().String())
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
func (s *Server) Listen() (addr string, err error) { return s.listen(&s.plain, nil) }

// ListenTLS is [Server.Listen] for a second port, which speaks TLS. The config
// needs a certificate, and only the first call's is used.
func (s *Server) ListenTLS(config *tls.Config) (addr string, err error) {
	if config == nil {
		return "", errors.New("redistest: ListenTLS needs a config")
	}
	return s.listen(&s.secure, config)
}

// Addr is [Server.Listen] with one result. If s cannot listen, it returns
// "127.0.0.1:0", to which no client can connect.
func (s *Server) Addr() string {
	addr, err := s.Listen()
	if err != nil {
		return anyPort // given an empty address, a client would look for a real Redis
	}
	return addr
}

const anyPort = "127.0.0.1:0"

func (s *Server) listen(p *port, config *tls.Config) (addr string, err error) {
	s.portsMu.Lock()
	defer s.portsMu.Unlock()
	if s.isClosed() {
		return "", ErrClosed
	}
	if p.addr == "" {
		p.tls = config
		err = s.open(p)
	}
	return p.addr, err
}

// open listens on p's address, or on a free one if it has none yet.
func (s *Server) open(p *port) error {
	l, err := net.Listen("tcp", cmp.Or(p.addr, anyPort))
	if err != nil {
		return fmt.Errorf("redistest: %w", err)
	}
	if p.tls != nil {
		l = tls.NewListener(l, p.tls)
	}
	// If accepting fails, the port closes, and that is what clients report.
	if err := s.spawn(&s.listeners, l, func() { _ = s.accept(l) }); err != nil {
		return err
	}
	p.addr = l.Addr().String()
	return nil
}

// Stop takes s off the network until [Server.Restart], as an outage would: it
// closes the listeners and connections, and [Server.Dial] fails. The data stay,
// and [Server.Do] still works.
func (s *Server) Stop() {
	s.portsMu.Lock()
	defer s.portsMu.Unlock()
	s.stop()
}

func (s *Server) stop() {
	s.mu.Lock()
	s.stopped = true
	listeners := slices.Collect(maps.Keys(s.listeners))
	s.mu.Unlock()
	closeAll(listeners)
	s.DropConnections()
	s.core().Step(func() {}) // it outwaits any script, or stops it
	s.running.Wait()
}

// Restart stops s if it is running, and starts it again with the same data, on
// the same ports. It fails if another program has taken one of those meanwhile.
func (s *Server) Restart() error {
	s.portsMu.Lock()
	defer s.portsMu.Unlock()
	if s.isClosed() {
		return ErrClosed
	}
	s.stop()
	s.mu.Lock()
	s.stopped = false
	s.mu.Unlock()
	var err error
	for _, p := range []*port{&s.plain, &s.secure} {
		if p.addr != "" {
			err = errors.Join(err, s.open(p))
		}
	}
	return err
}
