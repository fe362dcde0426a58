package redisstore

import (
	"context"
	"iter"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/stream"
)

// PushStream replaces key with s as it is at one moment, as [DB.PushIndex]
// does. It is XADD, XSETID, XGROUP and XCLAIM.
//
// It copies the entries, the last ID, and each group's position, consumers and
// pending entries, with their idle times and delivery counts. It leaves out a
// pending entry that is no longer in the stream, which the next claim would drop.
func (db *DB) PushStream(ctx context.Context, key string, s *stream.Stream) error {
	s = s.Clone()
	info := s.Info()
	pending := map[string][]stream.Pending{}
	for _, g := range info.Groups {
		var err error
		if pending[g.Name], err = s.Group(g.Name).Pending(stream.PendingQuery{}); err != nil {
			return wrap(err)
		}
	}
	return wrap(db.replace(ctx, key, gather(func(yield func(step, int) bool) {
		more := true
		add := func(size int, st step) { more = more && yield(st, size) }

		add(0, func(p redis.Pipeliner, key string) { // nothing else makes an empty stream
			subcommand(ctx, p, "xgroup", "create", key, "maker", "0", "mkstream")
			subcommand(ctx, p, "xgroup", "destroy", key, "maker")
		})
		for e := range s.All() {
			if add(addEntry(ctx, e)); !more {
				return
			}
		}
		add(0, func(p redis.Pipeliner, key string) {
			p.Do(ctx, "xsetid", key, info.LastID.String(), "entriesadded", info.EntriesAdded, "maxdeletedid", info.MaxDeletedID.String())
		})
		for _, g := range info.Groups {
			add(len(g.Name), addGroup(ctx, g))
			for _, c := range g.Consumers {
				add(len(c.Name), func(p redis.Pipeliner, key string) {
					subcommand(ctx, p, "xgroup", "createconsumer", key, g.Name, c.Name)
				})
			}
			for _, e := range pending[g.Name] {
				add(len(g.Name)+len(e.Consumer), func(p redis.Pipeliner, key string) {
					p.Do(ctx, "xclaim", key, g.Name, e.Consumer, 0, e.ID.String(),
						"idle", e.Idle.Milliseconds(), "retrycount", e.Deliveries, "force", "justid")
				})
			}
		}
	})))
}

func addEntry(ctx context.Context, e stream.Entry) (size int, _ step) {
	for _, field := range e.Fields {
		size += len(field)
	}
	return size, func(p redis.Pipeliner, key string) {
		p.XAdd(ctx, &redis.XAddArgs{Stream: key, ID: e.ID.String(), Values: []string(e.Fields)})
	}
}

func addGroup(ctx context.Context, g stream.GroupInfo) step {
	return func(p redis.Pipeliner, key string) {
		args := []any{"xgroup", "create", key, g.Name, g.LastID.String()}
		if g.EntriesRead != nil {
			args = append(args, "entriesread", *g.EntriesRead)
		}
		subcommand(ctx, p, args...)
	}
}

// gather joins small steps, each with its size in bytes, into whole batches.
func gather(small iter.Seq2[step, int]) iter.Seq[step] {
	return func(yield func(step) bool) {
		var steps []step
		all := func(p redis.Pipeliner, key string) {
			for _, step := range steps {
				step(p, key)
			}
		}
		bytes := 0
		for step, size := range small {
			if len(steps) == batchItems || len(steps) > 0 && bytes+size > batchBytes {
				if !yield(all) {
					return
				}
				steps, bytes = steps[:0], 0
			}
			steps, bytes = append(steps, step), bytes+size
		}
		yield(all)
	}
}
