package commands

import (
	"fmt"
	"net"
	"slices"

	"github.com/footfall/footfall/redistest/internal/resp"
	"github.com/footfall/footfall/redistest/internal/session"
)

func clusterCommands() []command {
	rows := []command{
		{"cluster", -2, 0, nil, nil},
		{"cluster|info", 2, 0, nil, inCluster(clusterInfo)},
		{"cluster|myid", 2, 0, nil, inCluster(clusterID)},
		{"cluster|myshardid", 2, 0, nil, inCluster(clusterID)},
		{"cluster|nodes", 2, 0, nil, inCluster(clusterNodes)},
		{"cluster|slots", 2, 0, nil, inCluster(clusterSlots)},
		{"cluster|shards", 2, 0, nil, inCluster(clusterShards)},
		{"cluster|keyslot", 3, 0, nil, inCluster(clusterKeySlot)},
		{"cluster|countkeysinslot", 3, 0, nil, inCluster(clusterCountKeys)},
		{"cluster|getkeysinslot", 4, 0, nil, inCluster(clusterGetKeys)},
		{"cluster|reset", -2, noScript, nil, inCluster(lacking("cluster|reset"))},
		{"readonly", 1, 0, nil, inCluster(setReadOnly(true))},
		{"readwrite", 1, 0, nil, inCluster(setReadOnly(false))},
		{"asking", 1, 0, nil, inCluster(asking)},
	}
	// These manage a cluster. They are here because a standalone Redis checks
	// their arity before it refuses them.
	for word, arity := range map[string]int{
		"addslots": -3, "addslotsrange": -4, "bumpepoch": 2, "count-failure-reports": 3, "delslots": -3, "delslotsrange": -4,
		"failover": -2, "flushslots": 2, "forget": 3, "links": 2, "meet": -4, "migration": -4, "replicas": 3, "replicate": 3,
		"saveconfig": 2, "set-config-epoch": 3, "setslot": -4, "slaves": 3, "slot-stats": -4, "syncslots": -3,
	} {
		name := "cluster|" + word
		rows = append(rows, command{name, arity, 0, nil, inCluster(lacking(name))})
	}
	return rows
}

const (
	errNoCluster replyError = "ERR This instance has cluster support disabled"
	nodeID                  = "f007fa11f007fa11f007fa11f007fa11f007fa11"
	lastSlot                = session.Slots - 1
)

// inCluster returns a handler that a standalone server refuses.
func inCluster(run session.Handler) session.Handler {
	return func(c *client, args []string) error {
		if !c.Server.Cluster && !c.Server.LooseCluster {
			return errNoCluster
		}
		return run(c, args)
	}
}

func lacking(name string) session.Handler {
	return func(*client, []string) error { return errLacks(name) }
}

func serverMode(s *session.Server) string {
	switch {
	case isSentinel(s):
		return "sentinel"
	case s.Cluster:
		return "cluster"
	}
	return "standalone"
}

// nodeAddress returns the address by which c reached the server, so that a
// cluster client comes back the same way.
func nodeAddress(c *client) (host string, port int64) { return splitAddress(c.LocalAddr) }

func splitAddress(addr string) (host string, port int64) {
	host, portText, _ := net.SplitHostPort(addr)
	port, _ = resp.ParseInt(portText)
	return host, port
}

func clusterInfo(c *client, _ []string) error {
	c.Out.Text(crlfLines([]string{
		"cluster_state:ok", "cluster_slots_assigned:16384", "cluster_slots_ok:16384", "cluster_slots_pfail:0", "cluster_slots_fail:0",
		"cluster_known_nodes:1", "cluster_size:1", "cluster_current_epoch:0", "cluster_my_epoch:0",
		"cluster_stats_messages_sent:0", "cluster_stats_messages_received:0", "total_cluster_links_buffer_limit_exceeded:0",
	}))
	return nil
}

func clusterID(c *client, _ []string) error {
	c.Out.Bulk(nodeID)
	return nil
}

func clusterNodes(c *client, _ []string) error {
	c.Out.Text(fmt.Sprintf("%s %s@0 myself,master - 0 0 0 connected 0-%d\n", nodeID, c.LocalAddr, lastSlot))
	return nil
}

func clusterSlots(c *client, _ []string) error {
	host, port := nodeAddress(c)
	w := &c.Out
	w.Array(1)
	w.Array(3)
	w.Int(0)
	w.Int(lastSlot)
	w.Array(4)
	w.Bulk(host)
	w.Int(port)
	w.Bulk(nodeID)
	w.Map(0)
	return nil
}

func clusterShards(c *client, _ []string) error {
	host, port := nodeAddress(c)
	w := &c.Out
	w.Array(1)
	w.Map(2)
	w.Key("slots").Array(2)
	w.Int(0)
	w.Int(lastSlot)
	w.Key("nodes").Array(1)
	w.Map(7)
	w.Key("id").Bulk(nodeID)
	w.Key("port").Int(port)
	w.Key("ip").Bulk(host)
	w.Key("endpoint").Bulk(host)
	w.Key("role").Bulk("master")
	w.Key("replication-offset").Int(0)
	w.Key("health").Bulk("online")
	return nil
}

func clusterKeySlot(c *client, args []string) error {
	c.Out.Count(session.Slot(args[2]))
	return nil
}

func keysInSlot(c *client, slot int64) []string {
	return slices.DeleteFunc(slices.Collect(c.DB.Keys()), func(key string) bool { return int64(session.Slot(key)) != slot })
}

func clusterCountKeys(c *client, args []string) error {
	slot, err := parseInt(args[2])
	if err != nil {
		return err
	}
	if slot < 0 || slot > lastSlot {
		return errorf("Invalid slot")
	}
	c.Out.Count(len(keysInSlot(c, slot)))
	return nil
}

func clusterGetKeys(c *client, args []string) error {
	slot, limit, err := parseInts(args[2], args[3])
	if err != nil {
		return err
	}
	if slot < 0 || slot > lastSlot || limit < 0 {
		return errorf("Invalid slot or number of keys")
	}
	found := keysInSlot(c, slot)
	c.Out.Bulks(found[:min(toInt(limit), len(found))])
	return nil
}

func setReadOnly(on bool) session.Handler {
	return func(c *client, _ []string) error {
		c.ReadOnly = on
		c.Out.OK()
		return nil
	}
}

// asking has nothing to do, since no slot ever moves.
func asking(c *client, _ []string) error {
	c.Out.OK()
	return nil
}
