package redisproc

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// A Cluster is three masters that share the slots evenly, each with a replica.
type Cluster struct {
	Masters, Replicas []*Server // as they began: Replicas[i] follows Masters[i]
}

const (
	shards = 3
	slots  = 16384
)

// clusterArgs keep a busy machine from looking like a failure. A test that
// wants a failover lowers cluster-node-timeout.
var clusterArgs = []string{
	"--cluster-enabled", "yes", "--cluster-node-timeout", "60000",
	"--cluster-replica-validity-factor", "0", "--repl-diskless-sync-delay", "0",
}

// StartCluster is [Start] for a cluster. It waits until every node serves and
// every replica is in step.
func StartCluster(ctx context.Context, program string) (*Cluster, error) {
	c := new(Cluster)
	for range shards {
		for _, role := range []*[]*Server{&c.Masters, &c.Replicas} {
			s, err := Start(ctx, program, clusterArgs...)
			if err != nil {
				c.Stop()
				return nil, err
			}
			*role = append(*role, s)
		}
	}
	if err := c.form(ctx); err != nil {
		c.Stop()
		return nil, fmt.Errorf("forming a cluster of %s: %w", program, err)
	}
	return c, nil
}

func (c *Cluster) servers() []*Server { return slices.Concat(c.Masters, c.Replicas) }

// Addrs returns the address of every node, masters first.
func (c *Cluster) Addrs() []string {
	var addrs []string
	for _, s := range c.servers() {
		addrs = append(addrs, s.Addr)
	}
	return addrs
}

// Stop stops every node. It may be called again.
func (c *Cluster) Stop() {
	for _, s := range c.servers() {
		s.Stop()
	}
}

func (c *Cluster) form(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	servers := c.servers()
	nodes := make([]*redis.Client, len(servers))
	for i, s := range servers {
		nodes[i] = redis.NewClient(&redis.Options{Addr: s.Addr, ReadTimeout: time.Minute})
		defer nodes[i].Close()
	}

	for i, node := range nodes {
		if _, err := node.Pipelined(ctx, func(p redis.Pipeliner) error {
			p.Do(ctx, "cluster", "set-config-epoch", i+1)
			if i < shards {
				p.ClusterAddSlotsRange(ctx, i*slots/shards, (i+1)*slots/shards-1)
			}
			// Each pair meets, which is quicker than waiting for gossip.
			for _, other := range servers[:i] {
				p.Do(ctx, "cluster", "meet", "127.0.0.1", other.port, other.busPort)
			}
			return nil
		}); err != nil {
			return err
		}
	}
	for i, replica := range nodes[shards:] {
		id, err := nodes[i].Do(ctx, "cluster", "myid").Text()
		if err != nil {
			return err
		}
		// This is refused until the replica has heard from its master.
		if err := await(ctx, replica, "OK", "cluster", "replicate", id); err != nil {
			return err
		}
	}
	for i, node := range nodes {
		err := await(ctx, node, "cluster_state:ok", "cluster", "info")
		if err == nil && i >= shards {
			err = await(ctx, node, "master_link_status:up", "info", "replication")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// await repeats a command until its reply contains want.
func await(ctx context.Context, node *redis.Client, want string, command ...any) error {
	for {
		cmd := redis.NewStringCmd(ctx, command...)
		if node.Process(ctx, cmd) == nil && strings.Contains(cmd.Val(), want) {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("waiting for %q from %v: %w", want, cmd, ctx.Err())
		case <-time.After(20 * time.Millisecond):
		}
	}
}
