package redisstore

import (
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
// be in any slots.
func (db *DB) send(ctx context.Context, b batch) error {
	if err := db.check(); err != nil {
		return err
	}
	return db.exec(ctx, db.client.Pipeline(), b)
}

// transact runs commands on keys of one group, all together and at most once.
func (db *DB) transact(ctx context.Context, b batch) error {
	if err := db.check(); err != nil {
		return err
	}
	return db.exec(ctx, db.client.TxPipeline(), b)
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
	cmds, err := db.run(ctx, p, b)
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

func (db *DB) run(ctx context.Context, p redis.Pipeliner, b batch) ([]redis.Cmder, error) {
	if !db.oneNode {
		return execWatched(ctx, p, b)
	}
	b(p)
	return p.Exec(ctx)
}

// refused reports whether err is the server's reply, and not a failure to get one.
func refused(err error) bool {
	_, ok := errors.AsType[redis.Error](err)
	return ok
}

// explain adds what the server's refusal leaves out.
func explain(err error, cmds []redis.Cmder) error {
	for _, cmd := range cmds {
		if refusedWith(cmd.Err(), "WRONGTYPE") || refusedWith(cmd.Err(), "INVALIDOBJ") {
			return wrongType(keyOf(cmd), cmd.Err())
		}
	}
	switch {
	case redis.HasErrorPrefix(err, "EXECABORT"): // older clients drop the cause
		return fmt.Errorf("%w (the server may be full, a replica, moving this slot, or a cluster that needs a cluster client)", err)
	case redis.HasErrorPrefix(err, "NOPERM"):
		return fmt.Errorf("%w (docs/scaling.md has the ACL; if MULTI was refused, the write may have happened)", err)
	case redis.HasErrorPrefix(err, "MOVED"):
		return fmt.Errorf("%w (a cluster needs a cluster client, which follows a key that has moved)", err)
	}
	return err
}

// keyOf returns the first key of one of our commands.
func keyOf(cmd redis.Cmder) string {
	at := 1
	switch cmd.Name() {
	case "bitop", "xgroup", "xinfo":
		at = 2
	case "eval":
		at = 3
	}
	if args := cmd.Args(); len(args) > at {
		return fmt.Sprint(args[at])
	}
	return ""
}

// subcommand queues a command like XINFO STREAM, whose key comes third. Many
// releases of the cluster client would take the second word for the key, and
// send the command to another node, apart from its transaction.
func subcommand(ctx context.Context, p redis.Pipeliner, args ...any) *redis.Cmd {
	cmd := redis.NewCmd(ctx, args...)
	cmd.SetFirstKeyPos(2)
	_ = p.Process(ctx, cmd) // it only queues
	return cmd
}

func unexpected(cmd *redis.Cmd) error {
	return fmt.Errorf("unexpected reply to %s: %.200s", cmd.Name(), fmt.Sprint(cmd.Val()))
}
