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
	from := streamPush{stream: s.Clone()}
	from.info = from.stream.Info()
	return wrap(db.replace(ctx, key, gather(from.steps(ctx))))
}

// A streamPush is a stream to copy, which nothing else changes.
type streamPush struct {
	stream *stream.Stream
	info   stream.Info
}

// steps yields the commands that build the stream, each with its size in bytes.
func (sp streamPush) steps(ctx context.Context) iter.Seq2[step, int] {
	return func(yield func(step, int) bool) {
		if !yield(makeEmptyStream(ctx), 0) {
			return
		}
		for e := range sp.stream.All() {
			if !yield(addEntry(ctx, e), sizeOfFields(e.Fields)) {
				return
			}
		}
		if !yield(setStreamID(ctx, sp.info), 0) {
			return
		}
		for _, g := range sp.info.Groups {
			if !sp.groupSteps(ctx, g, yield) {
				return
			}
		}
	}
}

// groupSteps yields those of one group, and reports whether to go on.
func (sp streamPush) groupSteps(ctx context.Context, g stream.GroupInfo, yield func(step, int) bool) bool {
	if !yield(addGroup(ctx, g), len(g.Name)) {
		return false
	}
	for _, c := range g.Consumers {
		if !yield(addConsumer(ctx, g.Name, c.Name), len(g.Name)+len(c.Name)) {
			return false
		}
	}
	query, more := stream.PendingQuery{Count: batchItems}, true
	for more {
		page, _ := sp.stream.Group(g.Name).Pending(query) // the group is there, so it cannot fail
		for _, p := range page {
			if !yield(addPending(ctx, g.Name, p), len(g.Name)+len(p.Consumer)) {
				return false
			}
		}
		if len(page) < batchItems {
			break
		}
		query.Start, more = page[len(page)-1].ID.Next()
	}
	return true
}

// makeEmptyStream makes and destroys a group, as nothing else makes an empty stream.
func makeEmptyStream(ctx context.Context) step {
	return func(p redis.Pipeliner, key string) {
		subcommand(ctx, p, "xgroup", "create", key, "maker", "0", "mkstream")
		subcommand(ctx, p, "xgroup", "destroy", key, "maker")
	}
}

func sizeOfFields(fields stream.Fields) (size int) {
	for _, field := range fields {
		size += len(field)
	}
	return size
}

func addEntry(ctx context.Context, e stream.Entry) step {
	return func(p redis.Pipeliner, key string) {
		p.XAdd(ctx, &redis.XAddArgs{Stream: key, ID: e.ID.String(), Values: []string(e.Fields)})
	}
}

func setStreamID(ctx context.Context, info stream.Info) step {
	return func(p redis.Pipeliner, key string) {
		p.Do(ctx, "xsetid", key, info.LastID.String(), "entriesadded", info.EntriesAdded, "maxdeletedid", info.MaxDeletedID.String())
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

func addConsumer(ctx context.Context, group, name string) step {
	return func(p redis.Pipeliner, key string) {
		subcommand(ctx, p, "xgroup", "createconsumer", key, group, name)
	}
}

func addPending(ctx context.Context, group string, e stream.Pending) step {
	return func(p redis.Pipeliner, key string) {
		p.Do(ctx, "xclaim", key, group, e.Consumer, 0, e.ID.String(),
			"idle", e.Idle.Milliseconds(), "retrycount", e.Deliveries, "force", "justid")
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
