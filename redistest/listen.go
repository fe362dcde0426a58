package redistest

import (
	"crypto/tls"
	"errors"
	"net"

	"github.com/footfall/footfall/redistest/internal/transport"
)

// Serve answers the connections that l accepts, and closes l when it returns.
// After [Server.Close] or [Server.Stop] it returns nil. The fake is not built to
// face a network, so l should be on loopback.
func (s *Server) Serve(l net.Listener) error { return s.network().Serve(l) }

// Listen makes s listen on a free port of 127.0.0.1, and returns the address,
// for redis-cli and for code that cannot take a dialer. Later calls return the
// same address. Sockets do not work under testing/synctest.
func (s *Server) Listen() (addr string, err error) { return s.network().Listen(transport.AnyPort, nil) }

// ListenTLS is [Server.Listen] for a second port, which speaks TLS. The config
// needs a certificate, and only the first call's is used.
func (s *Server) ListenTLS(config *tls.Config) (addr string, err error) {
	if config == nil {
		return "", errors.New("redistest: ListenTLS needs a config")
	}
	return s.network().Listen(transport.AnyPort, config)
}

// Addr returns the address of [Server.Listen], which it calls if need be, or that
// of [Server.ListenTLS] if only that port is open. If s cannot listen, it returns
// "127.0.0.1:0", to which no client can connect.
func (s *Server) Addr() string {
	addr, err := s.address()
	if err != nil {
		return transport.AnyPort // given an empty address, a client would look for a real Redis
	}
	return addr
}

func (s *Server) address() (string, error) {
	if addr := s.network().Addr(); addr != "" && !s.network().Closed() {
		return addr, nil
	}
	return s.Listen()
}

// Stop takes s off the network until [Server.Restart], as an outage would: it
// closes the listeners and connections, and [Server.Dial] fails. The data stay,
// and [Server.Do] still works.
func (s *Server) Stop() { s.network().Stop() }

// Restart stops s if it is running, and starts it again with the same data, on
// the same addresses, including those of listeners given to [Server.Serve]. It
// fails if another program has taken one meanwhile. It also fails if such a
// listener was not a plain TCP or Unix one; call Serve with a new one then.
func (s *Server) Restart() error { return s.network().Restart() }
