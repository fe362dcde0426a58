package commands

import (
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/footfall/footfall/redistest/internal/sentinel"
	"github.com/footfall/footfall/redistest/internal/session"
)

// sentinelTable returns the commands of a server that is a Sentinel.
var sentinelTable = sync.OnceValue(func() *session.Table {
	specs := specsOf([]command{
		{"role", 1, 0, nil, sentinelRole},
		{"publish", 3, 0, nil, sentinelPublish},
		{"sentinel", -2, 0, nil, nil},
		{"sentinel|myid", 2, 0, nil, clusterID},
		{"sentinel|masters", 2, 0, nil, sentinelMasters},
		{"sentinel|get-master-addr-by-name", 3, 0, nil, sentinelMasterAddr},
		{"sentinel|master", 3, 0, nil, inGroup(replyMaster)},
		{"sentinel|replicas", 3, 0, nil, inGroup(replyReplicas)},
		{"sentinel|slaves", 3, 0, nil, inGroup(replyReplicas)},
		{"sentinel|sentinels", 3, 0, nil, inGroup(func(c *client, _ *sentinel.Group) { c.Out.Array(0) })},
		{"sentinel|ckquorum", 3, 0, nil, inGroup(replyQuorum)},
		{"sentinel|failover", 3, 0, nil, inGroup(failOver)},
	})
	shared := strings.Fields("hello auth ping info client subscribe unsubscribe psubscribe punsubscribe")
	for _, name := range Table().Names() {
		if spec := Table().Spec(name); slices.Contains(shared, spec.Parent()) {
			specs = append(specs, session.Spec{Name: name, Arity: spec.Arity, Flags: spec.Flags, Run: spec.Run})
		}
	}
	lacking := strings.Fields(`acl command shutdown sentinel|config sentinel|debug sentinel|flushconfig sentinel|info-cache
		sentinel|is-master-down-by-addr sentinel|monitor sentinel|pending-scripts sentinel|remove sentinel|reset
		sentinel|set sentinel|simulate-failure`)
	return session.NewTable(specs, func(name string) bool { return slices.Contains(lacking, name) })
})

// monitored is a Sentinel's groups. Other servers have none.
type monitored []*sentinel.Group

func groupsOf(s *session.Server) monitored { return *session.State[monitored](s) }

func isSentinel(s *session.Server) bool { return len(groupsOf(s)) > 0 }

func (m monitored) find(name string) *sentinel.Group {
	if i := slices.IndexFunc(m, func(g *sentinel.Group) bool { return g.Name == name }); i >= 0 {
		return m[i]
	}
	return nil
}

// Monitor makes s a Sentinel, and adds g to its groups. It must be called inside
// a step.
func Monitor(s *session.Server, g *sentinel.Group) error {
	if groupsOf(s).find(g.Name) != nil {
		return errorf("Duplicate master name.")
	}
	s.Table = sentinelTable()
	*session.State[monitored](s) = append(groupsOf(s), g)
	g.AssignRoles()
	return nil
}

// inGroup returns a handler for the group that args[2] names.
func inGroup(reply func(c *client, g *sentinel.Group)) session.Handler {
	return func(c *client, args []string) error {
		g := groupsOf(c.Server).find(args[2])
		if g == nil {
			return errorf("No such master with that name")
		}
		reply(c, g)
		return nil
	}
}

func sentinelRole(c *client, _ []string) error {
	c.Out.Array(2)
	c.Out.Bulk("sentinel")
	replyEach(c, groupsOf(c.Server), func(g *sentinel.Group) { c.Out.Bulk(g.Name) })
	return nil
}

func sentinelPublish(*client, []string) error {
	return errorf("Only HELLO messages are accepted by Sentinel instances.")
}

func sentinelMasters(c *client, _ []string) error {
	replyEach(c, groupsOf(c.Server), func(g *sentinel.Group) { replyMaster(c, g) })
	return nil
}

func sentinelMasterAddr(c *client, args []string) error {
	if g := groupsOf(c.Server).find(args[2]); g == nil {
		c.Out.NullArray()
	} else {
		c.Out.Bulks(hostAndPort(g.Master))
	}
	return nil
}

func hostAndPort(n sentinel.Node) []string {
	host, port, _ := net.SplitHostPort(n.Addr)
	return []string{host, port}
}

func replyMaster(c *client, g *sentinel.Group) {
	replyNode(c, g.Master, g.Name, "master",
		"config-epoch", strconv.Itoa(g.Epoch), "num-slaves", strconv.Itoa(len(g.Replicas)), "num-other-sentinels", "0",
		"quorum", "1", "failover-timeout", "180000", "parallel-syncs", "1")
}

func replyReplicas(c *client, g *sentinel.Group) {
	master := hostAndPort(g.Master)
	replyEach(c, g.Replicas, func(n sentinel.Node) {
		replyNode(c, n, n.Addr, "slave",
			"master-link-down-time", "0", "master-link-status", "ok", "master-host", master[0], "master-port", master[1],
			"slave-priority", "100", "slave-repl-offset", "0", "replica-announced", "1")
	})
}

// replyNode writes the fields that every node has, and then those of its role.
func replyNode(c *client, n sentinel.Node, name, role string, ofRole ...string) {
	addr, flags, downtime := hostAndPort(n), role, []string(nil)
	if n.Server.Stopped() {
		flags, downtime = "s_down,"+role+",disconnected", []string{"s-down-time", "0"}
	}
	fields := slices.Concat(
		[]string{"name", name, "ip", addr[0], "port", addr[1], "runid", nodeID, "flags", flags},
		strings.Fields("link-pending-commands 0 link-refcount 1 last-ping-sent 0 last-ok-ping-reply 0 last-ping-reply 0"),
		downtime,
		[]string{"down-after-milliseconds", "30000", "info-refresh", "0", "role-reported", role, "role-reported-time", "0"},
		ofRole)
	c.Out.Map(len(fields) / 2)
	for _, field := range fields {
		c.Out.Bulk(field)
	}
}

func replyQuorum(c *client, _ *sentinel.Group) {
	c.Out.Status("OK 1 usable Sentinels. Quorum and failover authorization can be reached")
}

func failOver(c *client, g *sentinel.Group) {
	old := g.Master
	if err := g.FailOver(); err != nil {
		c.Out.Error(err.Error())
		return
	}
	from, to := strings.Join(hostAndPort(old), " "), strings.Join(hostAndPort(g.Master), " ")
	c.Server.Publish(session.Channel, "+switch-master", g.Name+" "+from+" "+to)
	for _, n := range g.Replicas {
		c.Server.Publish(session.Channel, "+slave", fmt.Sprintf("slave %s %s @ %s %s", n.Addr, strings.Join(hostAndPort(n), " "), g.Name, to))
	}
	c.Out.OK()
}

// sentinelInfo returns the Sentinel section of INFO.
func sentinelInfo(s *session.Server) string {
	lines := []string{"# Sentinel", "sentinel_masters:" + strconv.Itoa(len(groupsOf(s))), "sentinel_tilt:0"}
	for i, g := range groupsOf(s) {
		status := "ok"
		if g.Master.Server.Stopped() {
			status = "sdown"
		}
		lines = append(lines, fmt.Sprintf("master%d:name=%s,status=%s,address=%s,slaves=%d,sentinels=1", i, g.Name, status, g.Master.Addr, len(g.Replicas)))
	}
	return strings.Join(lines, "\n")
}
