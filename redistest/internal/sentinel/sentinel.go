// Package sentinel is what a Sentinel does to the servers that it monitors.
// Package commands has what it says about them.
package sentinel

import (
	"slices"

	"github.com/footfall/footfall/redistest/internal/session"
	"github.com/footfall/footfall/redistest/internal/transport"
)

// A Node is a monitored server.
type Node struct {
	Server *transport.Server
	Addr   string
}

// A Group is a master and its replicas. Only its Sentinel's steps may use it.
type Group struct {
	Name     string
	Master   Node
	Replicas []Node
	Epoch    int // how many failovers there have been
}

// AssignRoles tells each node whether it is the master or a replica.
func (g *Group) AssignRoles() {
	for _, n := range g.Replicas {
		n.setMaster(g.Master.Addr)
	}
	g.Master.setMaster("")
}

func (n Node) setMaster(addr string) {
	core := n.Server.Core
	core.Step(func() { core.SetMaster(addr) })
}

// FailOver promotes the first replica that is running, and gives it the master's
// data. The master becomes the last replica. Both drop their clients, as a real
// Sentinel makes them do, so that those ask for the master again.
func (g *Group) FailOver() error {
	i := slices.IndexFunc(g.Replicas, func(n Node) bool { return !n.Server.Stopped() })
	if i < 0 {
		return session.Error("NOGOODSLAVE No suitable replica to promote")
	}
	old, next := g.Master, g.Replicas[i]
	old.setMaster(next.Addr) // first, so that it takes no write that the copy would miss
	if err := save(old.Server.Core).load(next.Server.Core); err != nil {
		old.setMaster("")
		return err
	}
	g.Master, g.Replicas = next, append(slices.Delete(g.Replicas, i, i+1), old)
	g.Epoch++
	g.AssignRoles()
	old.Server.DropConnections()
	next.Server.DropConnections()
	return nil
}
