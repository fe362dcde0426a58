// Package server has the API of github.com/alicebob/miniredis/v2/server, for
// tests that hook commands or register their own.
package server

import (
	"crypto/tls"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"sync"

	"github.com/footfall/footfall/redistest/internal/session"
	"github.com/footfall/footfall/redistest/internal/transport"
)

// A Cmd answers a registered command. Its name comes in upper case.
type Cmd func(c *Peer, cmd string, args []string)

// A Hook sees each command first, with its name in upper case. It returns true
// if it has dealt with the command, which then does not run.
type Hook func(*Peer, string, ...string) bool

// A CmdOption describes a command to [Server.Register].
type CmdOption func(*command)

// ReadOnlyOption makes [Server.IsReadOnlyCommand] true of a command.
func ReadOnlyOption() CmdOption { return func(c *command) { c.readOnly = true } }

type command struct {
	run      Cmd
	readOnly bool
}

// A Server is the network side of a fake, from one start until it is closed. It
// is safe for concurrent use.
type Server struct {
	network *transport.Server

	earlierCommands    int64
	earlierConnections int

	mu       sync.Mutex
	hook     Hook
	commands map[string]command // by name in upper case
	peers    map[*session.Client]*Peer
}

// Over returns a Server with no hook and with counts of zero. It is for package
// miniredis, whose Server method gives the result.
func Over(network *transport.Server) *Server {
	network.Core.SetHook(nil)
	s := &Server{network: network, commands: map[string]command{}, peers: map[*session.Client]*Peer{}}
	s.earlierCommands = network.Core.Served.Load()
	_, s.earlierConnections = network.Connections()
	return s
}

// NewServerConn returns a server with no command, and no port.
func NewServerConn() *Server {
	return Over(transport.New(session.NewTable(nil, func(string) bool { return false })))
}

// NewServer returns a server with no command, which listens on addr.
func NewServer(addr string) (*Server, error) { return NewServerTLS(addr, nil) }

// NewServerTLS is [NewServer] over TLS.
func NewServerTLS(addr string, cfg *tls.Config) (*Server, error) {
	s := NewServerConn()
	if _, err := s.network.Listen(addr, cfg); err != nil {
		return nil, err
	}
	return s, nil
}

// ServeConn starts to answer conn. If s is closed, it closes conn.
func (s *Server) ServeConn(conn net.Conn) { _ = s.network.ServeConn(conn, nil) }

// Addr returns the address that s listens on, or nil.
func (s *Server) Addr() *net.TCPAddr {
	addr, err := netip.ParseAddrPort(s.network.Addr())
	if err != nil {
		return nil
	}
	return net.TCPAddrFromAddrPort(addr)
}

// Close closes the port and the connections, and waits for their commands to end.
func (s *Server) Close() { s.network.Stop() }

// ClientsLen returns how many clients are connected.
func (s *Server) ClientsLen() int {
	now, _ := s.network.Connections()
	return now
}

// TotalConnections returns how many clients have connected.
func (s *Server) TotalConnections() int {
	_, ever := s.network.Connections()
	return ever - s.earlierConnections
}

// TotalCommands returns how many known commands clients and their scripts have
// sent, but for those that the hook dealt with.
func (s *Server) TotalCommands() int { return int(s.network.Core.Served.Load() - s.earlierCommands) }

// SetPreHook has h called before each command of a client or a script, in place
// of any earlier hook. Nil removes it.
func (s *Server) SetPreHook(h Hook) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook = h
	s.install()
}

// Register adds a command. It fails if Register has added that name already. It
// may replace a built-in command, because tests register those that miniredis
// lacks, and this server has many of them.
func (s *Server) Register(cmd string, f Cmd, options ...CmdOption) error {
	name, added := strings.ToUpper(cmd), command{run: f}
	for _, option := range options {
		option(&added)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, taken := s.commands[name]; taken {
		return fmt.Errorf("command already registered: %s", name)
	}
	s.commands[name] = added
	s.install()
	return nil
}

// IsRegisteredCommand reports whether s has a command.
func (s *Server) IsRegisteredCommand(cmd string) bool {
	_, exists := s.describe(cmd)
	return exists
}

// IsReadOnlyCommand reports whether s has a command, and it only reads keys.
func (s *Server) IsReadOnlyCommand(cmd string) bool {
	readOnly, _ := s.describe(cmd)
	return readOnly
}

func (s *Server) describe(cmd string) (readOnly, exists bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if added, ok := s.commands[strings.ToUpper(cmd)]; ok {
		return added.readOnly, true
	}
	spec := s.network.Core.Table.Spec(strings.ToLower(cmd))
	return spec != nil && spec.Is(session.ReadOnly), spec != nil
}

// install has intercept called only while it has something to do. It needs the lock.
func (s *Server) install() {
	if s.hook == nil && len(s.commands) == 0 {
		s.network.Core.SetHook(nil)
	} else {
		s.network.Core.SetHook(s.intercept)
	}
}

// intercept is a [session.Hook].
func (s *Server) intercept(c *session.Client, args []string, resp3 bool) session.Verdict {
	name := strings.ToUpper(args[0])
	s.mu.Lock()
	hook, added, peer := s.hook, s.commands[name], s.peerOf(c)
	s.mu.Unlock()

	peer.Resp3, peer.ClientName = resp3, c.Name
	return peer.record(func() (answered bool) {
		if hook != nil && hook(peer, name, args[1:]...) {
			return true
		}
		if added.run == nil {
			return false
		}
		s.network.Core.Served.Add(1)
		added.run(peer, name, args[1:])
		return true
	})
}

// peerOf returns the same Peer for as long as c is connected. It needs the lock.
func (s *Server) peerOf(c *session.Client) *Peer {
	if peer := s.peers[c]; peer != nil {
		return peer
	}
	peer := newPeer(c.Sink())
	s.peers[c] = peer
	c.OnClose = func() {
		s.mu.Lock()
		delete(s.peers, c)
		s.mu.Unlock()
		peer.disconnect()
	}
	return peer
}
