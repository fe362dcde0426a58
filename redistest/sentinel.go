package redistest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/footfall/footfall/redistest/internal/commands"
	"github.com/footfall/footfall/redistest/internal/sentinel"
)

// ErrSentinel reports that [Server.Monitor] or [Server.Failover] was refused.
var ErrSentinel = errors.New("redistest: Sentinel")

// Monitor makes s a Sentinel, which tells clients of a master by the given name.
// From then on s has only a Sentinel's commands. Call it before clients connect,
// once for each name.
//
// The master and the replicas listen on their [Server.Addr], and the replicas
// become read-only. A replica gets the master's data only when it is promoted.
func (s *Server) Monitor(name string, master *Server, replicas ...*Server) error {
	servers := append([]*Server{master}, replicas...)
	nodes := make([]sentinel.Node, len(servers))
	for i, server := range servers {
		if server == nil || server == s || slices.Contains(servers[:i], server) {
			return fmt.Errorf("%w: %q needs a separate server for each role", ErrSentinel, name)
		}
		addr, err := server.address()
		if err != nil {
			return err
		}
		nodes[i] = sentinel.Node{Server: server.network(), Addr: addr}
	}
	var err error
	core := s.core()
	core.Step(func() {
		err = commands.Monitor(core, &sentinel.Group{Name: name, Master: nodes[0], Replicas: nodes[1:]})
	})
	if err != nil {
		return fmt.Errorf("%w: monitoring %q: %w", ErrSentinel, name, err)
	}
	return nil
}

// Failover has the Sentinel s promote the first running replica of the named
// master, as SENTINEL FAILOVER does. The replica's keys and functions are replaced
// by the master's, even if the master is stopped, and the master becomes the last
// replica. Both drop their connections, and s publishes +switch-master.
func (s *Server) Failover(name string) error {
	if _, err := s.Do("SENTINEL", "FAILOVER", name); err != nil {
		return fmt.Errorf("%w: failing over %q: %w", ErrSentinel, name, err)
	}
	return nil
}
