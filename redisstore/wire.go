package redisstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/redis/go-redis/v9"
)

// The bounds of one round trip.
const (
	batchItems = 1000    // commands, or members in a command
	batchBytes = 4 << 20 // of values
)

// A batch queues the commands of one round trip. None may answer redis.Nil,
// since a pipeline reports only its first error, and that would hide the rest.
type batch func(redis.Pipeliner)

// send runs commands that are safe to repeat, as go-redis may. Their keys may
// be in any slots, and each goes to its master.
func (db *DB) send(ctx context.Context, b batch) error {
	if err := db.check(); err != nil {
		return err
	}
	if db.pinned != nil {
		return db.exec(ctx, db.pinned.Pipeline(), b)
	}
	if db.prefersReplicas {
		return db.sendToMasters(ctx, b)
	}
	return db.exec(ctx, db.client.Pipeline(), b)
}

// sendToMasters keeps b away from replicas, which lag. A cluster client uses them
// only for a pipeline of nothing but reads, and it does not count PING as one.
func (db *DB) sendToMasters(ctx context.Context, b batch) error {
	var ping *redis.Cmd
	err := db.exec(ctx, db.client.Pipeline(), func(p redis.Pipeliner) {
		b(p)
		if p.Len() > 0 {
			// With a key as its message, it goes to a node that b needs anyway.
			ping = keyedAt(ctx, p, 1, "ping", keyOf(p.Cmds()[0]))
		}
	})
	if ping != nil && refusedWith(ping.Err(), "NOPERM") && errors.Is(err, ping.Err()) {
		return nil // only a pipeline's first error is reported, so b had none
	}
	return err
}

// sendOnce runs one command at most once. Unlike a transaction, it can remove
// data from a full server: Redis 7 then refuses everything inside MULTI.
func (db *DB) sendOnce(ctx context.Context, cmd redis.Cmder) error {
	return db.send(ctx, func(p redis.Pipeliner) { queue(ctx, p, unrepeatable{cmd}) })
}

// An unrepeatable is a command that go-redis may not send again when its reply is lost.
type unrepeatable struct{ redis.Cmder }

func (unrepeatable) NoRetry() bool { return true }

// transact runs commands on keys of one group, all together and at most once.
func (db *DB) transact(ctx context.Context, b batch) error {
	if err := db.check(); err != nil {
		return err
	}
	if db.pinned != nil {
		return db.exec(ctx, db.pinned.TxPipeline(), b)
	}
	return db.exec(ctx, db.client.TxPipeline(), b)
}

// readTogether reads keys of one group at one moment, or in order if the server
// is too full for a transaction. So it may call b twice.
func (db *DB) readTogether(ctx context.Context, b batch) error {
	err := db.transact(ctx, b)
	if refusedWith(err, "OOM") {
		return db.send(ctx, b)
	}
	return err
}

// pin calls f with a DB that has one connection, to the master of key. It never
// dials another, so all that f sends reaches the same process, or fails.
//
// WATCH is how any client lends a connection. So a transaction in f fails if it is
// the first, and key has changed.
func (db *DB) pin(ctx context.Context, key string, f func(node *DB) error) error {
	if err := cmp.Or(db.check(), ctx.Err()); err != nil {
		return err
	}
	return db.pinThrough(ctx, db.client, f, key)
}

func (db *DB) pinThrough(ctx context.Context, client redis.UniversalClient, f func(node *DB) error, keys ...string) error {
	lent := false
	err := client.Watch(ctx, func(conn *redis.Tx) error {
		node := *db
		node.pinned, lent = conn, true
		return f(&node)
	}, keys...)
	if lent {
		return err
	}
	return db.diagnose(ctx, err, nil)
}

// A write is some commands on one key, and on its scratch keys.
type write struct {
	key   string
	queue batch
}

// transactEach makes a transaction of each group of writes, and runs them side
// by side.
func (db *DB) transactEach(ctx context.Context, writes ...write) error {
	err := db.transactGroups(ctx, writes)
	if refusedWith(err, "CROSSSLOT") {
		// Nothing ran, and exec has learned that this server has slots.
		return db.transactGroups(ctx, writes)
	}
	return err
}

func (db *DB) transactGroups(ctx context.Context, writes []write) error {
	const maxAtOnce = 8
	groups := map[uint16][]write{}
	for _, w := range writes {
		group := db.groupOf(w.key)
		groups[group] = append(groups[group], w)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var (
		wg     sync.WaitGroup
		turns  = make(chan struct{}, maxAtOnce)
		once   sync.Once
		result error
	)
	for _, group := range groups {
		turns <- struct{}{}
		wg.Go(func() {
			defer func() { <-turns }()
			err := db.transact(ctx, func(p redis.Pipeliner) {
				for _, w := range group {
					w.queue(p)
				}
			})
			if err != nil {
				once.Do(func() { result = err })
				cancel()
			}
		})
	}
	wg.Wait()
	return result
}

// exec runs b on p, and explains what goes wrong.
func (db *DB) exec(ctx context.Context, p redis.Pipeliner, b batch) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	b(p)
	cmds, err := p.Exec(ctx)
	return db.diagnose(ctx, err, cmds)
}

// diagnose learns from the error of some commands, and explains it.
func (db *DB) diagnose(ctx context.Context, err error, cmds []redis.Cmder) error {
	if refusedWith(err, "CROSSSLOT") {
		db.hasSlots.Store(true)
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil && !errors.Is(err, ctx.Err()):
		return fmt.Errorf("%w: %w", ctx.Err(), err)
	case refused(err):
		return explain(err, cmds)
	}
	// A cluster client does not take a failed pipeline as news of a failover,
	// and would go on calling a dead master until its map of slots grew old.
	if cluster, ok := db.client.(interface{ ReloadState(context.Context) }); ok && ctx.Err() == nil {
		cluster.ReloadState(ctx)
	}
	return err
}
