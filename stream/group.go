package stream

import (
	"context"
	"fmt"
	"time"

	"github.com/footfall/footfall/internal/streamcore"
)

// A Group refers to one of a stream's consumer groups by name. The group need
// not exist: until [Group.Create], the methods that need it return [ErrNoGroup].
// Consumers come into being when they first read or claim.
type Group struct {
	s    *Stream
	name string
}

// Group returns a reference to the named group.
func (s *Stream) Group(name string) Group { return Group{s, name} }

// Name returns the group's name.
func (g Group) Name() string { return g.name }

func (g Group) errMissing() error { return fmt.Errorf("stream: %w %.100q", ErrNoGroup, g.name) }

// writeGroup is [write] for a group, which must exist.
func writeGroup[T any](g Group, f func(*streamcore.Group) T) (T, error) {
	return write(g.s, func(c *streamcore.Stream) (result T, err error) {
		group := c.Group(g.name)
		if group == nil {
			return result, g.errMissing()
		}
		return f(group), nil
	})
}

// view calls f under the read lock, if the group exists.
func (g Group) view(f func(*streamcore.Group)) error {
	return view(g.s, func(c *streamcore.Stream) error {
		group := c.Group(g.name)
		if group == nil {
			return g.errMissing()
		}
		f(group)
		return nil
	})
}

// A Position is where a group reads from. The zero Position is the start.
type Position struct {
	After       ID     // the group reads the entries above it
	AtEnd       bool   // "$": in place of After, the stream's last ID
	EntriesRead *int64 // ENTRIESREAD, from which lag is counted; nil: unknown
}

func (p Position) core() (streamcore.Position, error) {
	if p.AtEnd && p.After != (ID{}) {
		return streamcore.Position{}, fmt.Errorf("stream: %w: both AtEnd and After %v", ErrOption, p.After)
	}
	entriesRead, err := optionalCount("EntriesRead", p.EntriesRead)
	return streamcore.Position{After: p.After.core(), AtEnd: p.AtEnd, EntriesRead: entriesRead}, err
}

// Create creates the group, or returns [ErrGroupExists]. It is XGROUP CREATE.
func (g Group) Create(p Position) error {
	start, err := p.core()
	if err != nil {
		return err
	}
	created, err := g.create(start)
	if err == nil && !created {
		return fmt.Errorf("stream: %w: %.100q", ErrGroupExists, g.name)
	}
	return err
}

func (g Group) create(start streamcore.Position) (created bool, err error) {
	return write(g.s, func(c *streamcore.Stream) (bool, error) {
		return c.CreateGroup(g.name, start.In(c), start.EntriesRead) != nil, nil
	})
}

// SetID moves the group, and leaves its pending entries. It is XGROUP SETID.
func (g Group) SetID(p Position) error {
	to, err := p.core()
	if err != nil {
		return err
	}
	_, err = writeGroup(g, func(group *streamcore.Group) nothing {
		group.SetID(to.In(g.s.core), to.EntriesRead)
		g.s.waiting.groups[g.name].wakeOne()
		return nothing{}
	})
	return err
}

// Destroy removes the group with its consumers and pending entries, and reports
// whether it existed. Its waiting reads get [ErrNoGroup]. It is XGROUP DESTROY.
func (g Group) Destroy() (existed bool, err error) {
	return write(g.s, func(c *streamcore.Stream) (bool, error) {
		g.s.waiting.dismiss(g.name)
		return c.DestroyGroup(g.name), nil
	})
}

// CreateConsumer adds a consumer, and reports whether it is new. It is XGROUP
// CREATECONSUMER.
func (g Group) CreateConsumer(name string) (created bool, err error) {
	now := g.s.now()
	return writeGroup(g, func(group *streamcore.Group) bool { return group.CreateConsumer(name, now) })
}

// DeleteConsumer removes a consumer, and returns how many entries it had
// pending. They will not be delivered again. It is XGROUP DELCONSUMER.
func (g Group) DeleteConsumer(name string) (pending int, err error) {
	return writeGroup(g, func(group *streamcore.Group) int { return group.DeleteConsumer(name) })
}

// ReadOptions are XREADGROUP's options.
type ReadOptions struct {
	Count int  // zero: no limit
	NoAck bool // the entries do not become pending
}

// Read gives consumer the entries that the group has yet to deliver. Each is
// pending until it is acknowledged. It is XREADGROUP with ">".
func (g Group) Read(consumer string, o ReadOptions) ([]Delivery, error) {
	now := g.s.now()
	entries, err := writeGroup(g, func(group *streamcore.Group) []streamcore.Entry {
		return group.ReadNew(consumer, o.Count, o.NoAck, now)
	})
	return convert(entries, deliveryOf), err
}

// ReadWait is [Group.Read], but waits until there is an entry to return, ctx
// ends, the group is destroyed or the stream is closed. It is XREADGROUP with
// BLOCK.
func (g Group) ReadWait(ctx context.Context, consumer string, o ReadOptions) ([]Delivery, error) {
	entries, err := g.readWait(ctx, consumer, o, forever)
	return convert(entries, deliveryOf), err
}

func (g Group) readWait(ctx context.Context, consumer string, o ReadOptions, timeout time.Duration) ([]streamcore.Entry, error) {
	w := waiter{stream: g.s, grouped: true, group: g.name, timeout: timeout}
	return w.await(ctx, func(c *streamcore.Stream, now int64) ([]streamcore.Entry, error) {
		group := c.Group(g.name)
		if group == nil || w.groupIsGone() {
			return nil, g.errMissing()
		}
		return group.ReadNew(consumer, o.Count, o.NoAck, now), nil
	})
}

// ReadPending delivers again up to count of consumer's own pending entries whose
// IDs are above after. It is XREADGROUP with an ID.
func (g Group) ReadPending(consumer string, after ID, count int) ([]Delivery, error) {
	entries, err := g.readPending(consumer, after.core(), count)
	return convert(entries, deliveryOf), err
}

func (g Group) readPending(consumer string, after streamcore.ID, count int) ([]streamcore.Entry, error) {
	now := g.s.now()
	return writeGroup(g, func(group *streamcore.Group) []streamcore.Entry {
		return group.ReadHistory(consumer, after, count, now)
	})
}

// Ack marks entries as done, and returns how many were pending. It is XACK,
// except that an unknown group is an error.
func (g Group) Ack(ids ...ID) (acked int, err error) {
	return writeGroup(g, func(group *streamcore.Group) (acked int) {
		for _, id := range ids {
			wasPending := group.Ack(id.core())
			if wasPending {
				acked++
			}
		}
		return acked
	})
}
