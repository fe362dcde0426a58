// Package wire is how redisstore talks to a server or a cluster: round trips,
// transactions, scans, and what their errors mean. It knows no key by name.
//
// Every command goes to a master. A failure is an error, never an empty reply.
package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/internal/engine"
)

// The bounds of one round trip.
const (
	MaxItems = 1000    // commands, or members in a command
	MaxBytes = 4 << 20 // of values
)

// A Client is one server or one cluster. It is safe for concurrent use, unless it is pinned.
type Client struct {
	*shared
	pinned *redis.Tx // if not nil, the one connection that every command takes
}

type shared struct {
	client redis.UniversalClient
	prefix string // of the keys that an ACL is sure to allow

	oneNode         bool        // the client is of one server, where any keys may share a command
	hasSlots        atomic.Bool // unless that server has turned out to be a cluster of one shard
	prefersReplicas bool        // the client may send reads to a replica
	closed          atomic.Bool
}

// New returns a Client that works through client. It sends nothing.
func New(client redis.UniversalClient, prefix string) (*Client, error) {
	node, isNode := client.(*redis.Client)
	cluster, isCluster := client.(*redis.ClusterClient)
	_, isRing := client.(*redis.Ring)
	switch {
	case client == nil, isNode && node == nil, isCluster && cluster == nil:
		return nil, fmt.Errorf("%w: the client is nil", engine.ErrConfig)
	case isRing:
		return nil, fmt.Errorf("%w: a Ring reads a failed shard's keys as empty", engine.ErrConfig)
	}
	// An app's wrapper hides its client's type, but only a client of one server can
	// watch no keys.
	oneNode := client.Watch(context.Background(), func(*redis.Tx) error { return nil }) == nil
	return &Client{shared: &shared{
		client:          client,
		prefix:          prefix,
		oneNode:         oneNode,
		prefersReplicas: !oneNode && (!isCluster || cluster.Options().ReadOnly),
	}}, nil
}

// Close makes every later call fail. The go-redis client stays open.
func (c *Client) Close() { c.closed.Store(true) }

// Ready returns the error that any call would get before it sent anything.
func (c *Client) Ready(ctx context.Context) error {
	if c.closed.Load() {
		return engine.ErrClosed
	}
	return ctx.Err()
}

// FollowsMoves reports whether the client goes after a key that is on another node.
func (c *Client) FollowsMoves() bool { return !c.oneNode }

// ReadTimeout returns the client's, or zero or less if it has none that is known.
func (c *Client) ReadTimeout() time.Duration {
	switch client := c.client.(type) {
	case interface{ Options() *redis.Options }:
		return client.Options().ReadTimeout
	case interface{ Options() *redis.ClusterOptions }:
		return client.Options().ReadTimeout
	}
	return 0
}

// pipelines is a client, or one connection.
type pipelines interface {
	Pipeline() redis.Pipeliner
	TxPipeline() redis.Pipeliner
}

func (c *Client) route() pipelines {
	if c.pinned != nil {
		return c.pinned
	}
	return c.client
}

// Do sends one command that is safe to repeat, and returns its reply.
func (c *Client) Do(ctx context.Context, args ...any) (Reply, error) {
	cmd := Command(ctx, args...)
	err := c.Send(ctx, cmd)
	return ReplyOf(cmd), err
}

// Send runs, in one round trip, commands that are safe to repeat, as go-redis may. Their
// keys may be in any slots.
func (c *Client) Send(ctx context.Context, cmds ...redis.Cmder) error {
	if c.pinned != nil || !c.prefersReplicas || len(cmds) == 0 {
		return c.exec(ctx, c.route().Pipeline(), cmds)
	}
	// Replicas lag. A cluster client uses them only for a pipeline of nothing but reads,
	// and PING is not one. With a key as its message, it goes to a node that is needed anyway.
	ping := Command(ctx, "ping", KeyOf(cmds[0]))
	err := c.exec(ctx, c.route().Pipeline(), append(cmds[:len(cmds):len(cmds)], ping))
	if RefusedWith(ping.Err(), "NOPERM") && errors.Is(err, ping.Err()) {
		return nil // only the first error is reported, so cmds had none
	}
	return err
}

// SendOnce is [Client.Send] for commands that must not run twice. Unlike a transaction, it
// can remove data from a full server: Redis 7 then refuses everything inside MULTI.
func (c *Client) SendOnce(ctx context.Context, cmds ...redis.Cmder) error {
	once := make([]redis.Cmder, len(cmds))
	for i, cmd := range cmds {
		once[i] = unrepeatable{cmd}
	}
	return c.Send(ctx, once...)
}

// An unrepeatable is a command that go-redis may not send again when its reply is lost.
type unrepeatable struct{ redis.Cmder }

func (unrepeatable) NoRetry() bool { return true }

// Transact runs commands on keys of one group, all together and at most once.
func (c *Client) Transact(ctx context.Context, cmds ...redis.Cmder) error {
	if !c.oneNode && c.pinned == nil && slices.ContainsFunc(cmds, func(cmd redis.Cmder) bool { return KeyOf(cmd) == "" }) {
		// A cluster client puts the empty key in a random slot, and then refuses the transaction.
		return c.Pin(ctx, c.unusedKey(SlotOf("")), func(node *Client) error { return node.Transact(ctx, cmds...) })
	}
	return c.exec(ctx, c.route().TxPipeline(), cmds)
}

// ReadTogether reads keys of one group at one moment, or in order if the server is too
// full for a transaction.
func (c *Client) ReadTogether(ctx context.Context, cmds ...redis.Cmder) error {
	err := c.Transact(ctx, cmds...)
	if RefusedWith(err, "OOM") {
		return c.Send(ctx, cmds...)
	}
	return err
}

// Pin calls f with a Client that has one connection, to the master of key. It never dials
// another, so all that f sends reaches the same process, or fails. A Client that is
// already pinned stays on its connection.
//
// WATCH is how any client lends a connection. So the first transaction in f fails, with
// [redis.TxFailedErr], if key has changed.
func (c *Client) Pin(ctx context.Context, key string, f func(node *Client) error) error {
	if c.pinned != nil {
		return f(c)
	}
	return c.pinThrough(ctx, c.client, f, key)
}

// unusedKey returns a key of a slot that nothing writes, to pin by.
func (c *Client) unusedKey(slot uint16) string { return c.prefix + "tmp:" + TagOfSlot(slot) }

func (c *Client) pinThrough(ctx context.Context, client redis.UniversalClient, f func(node *Client) error, keys ...string) error {
	if err := c.Ready(ctx); err != nil {
		return err
	}
	lent := false
	err := client.Watch(ctx, func(conn *redis.Tx) error {
		lent = true
		return f(&Client{c.shared, conn})
	}, keys...)
	if lent {
		return err
	}
	return c.diagnose(ctx, err, nil)
}

// exec runs cmds on p. A null reply is not an error.
func (c *Client) exec(ctx context.Context, p redis.Pipeliner, cmds []redis.Cmder) error {
	if err := c.Ready(ctx); err != nil {
		return err
	}
	for _, cmd := range cmds {
		cmd.SetErr(nil)         // it may have been refused before
		_ = p.Process(ctx, cmd) // it only queues
	}
	_, err := p.Exec(ctx)
	if errors.Is(err, redis.Nil) {
		err = nil
		for _, cmd := range cmds {
			err = cmp.Or(err, Failure(cmd))
		}
	}
	return c.diagnose(ctx, err, cmds)
}

// diagnose learns from the error of some commands, and explains it.
func (c *Client) diagnose(ctx context.Context, err error, cmds []redis.Cmder) error {
	if RefusedWith(err, "CROSSSLOT") {
		c.hasSlots.Store(true)
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil && !errors.Is(err, ctx.Err()):
		return fmt.Errorf("%w: %w", ctx.Err(), err)
	case Refused(err):
		return explain(err, cmds)
	}
	// A cluster client does not take a failed pipeline as news of a failover,
	// and would go on calling a dead master until its map of slots grew old.
	if cluster, ok := c.client.(interface{ ReloadState(context.Context) }); ok && ctx.Err() == nil {
		cluster.ReloadState(ctx)
	}
	return err
}
