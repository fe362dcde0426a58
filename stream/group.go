package stream

import (
	"context"
	"fmt"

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

// lock starts a write to the group, unless it fails.
func (g Group) lock() (*streamcore.Group, error) {
	if err := g.s.lock(); err != nil {
		return nil, err
	}
	group := g.s.core.Group(g.name)
	if group == nil {
		g.s.mu.Unlock()
		return nil, g.errMissing()
	}
	return group, nil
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

func (p Position) resolve(c *streamcore.Stream) (last streamcore.ID, entriesRead int64, err error) {
	last = p.After.core()
	if p.AtEnd {
		if p.After != (ID{}) {
			return last, 0, fmt.Errorf("stream: %w: both AtEnd and After %v", ErrOption, p.After)
		}
		last = c.LastID()
	}
	entriesRead, err = optionalCount("EntriesRead", p.EntriesRead)
	return last, entriesRead, err
}

// Create creates the group, or returns [ErrGroupExists]. It is XGROUP CREATE.
func (g Group) Create(p Position) error {
	s := g.s
	if err := s.lock(); err != nil {
		return err
	}
	defer s.unlock()
	last, entriesRead, err := p.resolve(s.core)
	if err != nil {
		return err
	}
	if s.core.Group(g.name) != nil {
		return fmt.Errorf("stream: %w: %.100q", ErrGroupExists, g.name)
	}
	if err := s.disk.logPosition(opCreateGroup, g.name, last, entriesRead); err != nil {
		return err
	}
	s.core.CreateGroup(g.name, last, entriesRead)
	return nil
}

// SetID moves the group, and leaves its pending entries. It is XGROUP SETID.
func (g Group) SetID(p Position) error {
	group, err := g.lock()
	if err != nil {
		return err
	}
	defer g.s.unlock()
	last, entriesRead, err := p.resolve(g.s.core)
	if err != nil {
		return err
	}
	if err := g.s.disk.logPosition(opMoveGroup, g.name, last, entriesRead); err != nil {
		return err
	}
	group.SetID(last, entriesRead)
	g.s.wake()
	return nil
}

// Destroy removes the group with its consumers and pending entries, and reports
// whether it existed. Its waiting reads get [ErrNoGroup]. It is XGROUP DESTROY.
func (g Group) Destroy() (existed bool, err error) {
	s := g.s
	if err := s.lock(); err != nil {
		return false, err
	}
	defer s.unlock()
	if s.core.Group(g.name) == nil {
		return false, nil
	}
	if err := s.disk.logDestroyGroup(g.name); err != nil {
		return false, err
	}
	s.wake()
	return s.core.DestroyGroup(g.name), nil
}

// CreateConsumer adds a consumer, and reports whether it is new. It is XGROUP
// CREATECONSUMER.
func (g Group) CreateConsumer(name string) (created bool, err error) {
	now := g.s.now()
	group, err := g.lock()
	if err != nil {
		return false, err
	}
	defer g.s.unlock()
	if group.Consumer(name) != nil {
		return false, nil
	}
	if err := g.s.disk.logCreateConsumer(g.name, name, now); err != nil {
		return false, err
	}
	return group.CreateConsumer(name, now), nil
}

// DeleteConsumer removes a consumer, and returns how many entries it had
// pending. They will not be delivered again. It is XGROUP DELCONSUMER.
func (g Group) DeleteConsumer(name string) (pending int, err error) {
	group, err := g.lock()
	if err != nil {
		return 0, err
	}
	defer g.s.unlock()
	if err := g.s.disk.logDeleteConsumer(g.name, name); err != nil {
		return 0, err
	}
	return group.DeleteConsumer(name), nil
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
	group, err := g.lock()
	if err != nil {
		return nil, err
	}
	entries, err := g.readNew(group, consumer, o, now)
	g.s.unlock()
	return convert(entries, deliveryOf), err
}

// ReadWait is [Group.Read], but waits until there is an entry to return, ctx
// ends, the group is destroyed or the stream is closed. It is XREADGROUP with
// BLOCK.
func (g Group) ReadWait(ctx context.Context, consumer string, o ReadOptions) ([]Delivery, error) {
	var first *streamcore.Group
	entries, err := g.s.await(ctx, func(now int64) ([]streamcore.Entry, error) {
		group := g.s.core.Group(g.name)
		// A new group can have taken the name before this reader woke.
		if group == nil || first != nil && group != first {
			return nil, g.errMissing()
		}
		first = group
		return g.readNew(group, consumer, o, now)
	})
	return convert(entries, deliveryOf), err
}

func (g Group) readNew(group *streamcore.Group, consumer string, o ReadOptions, now int64) ([]streamcore.Entry, error) {
	// An idle consumer must not cost a sync each time that it looks.
	if s := g.s; s.disk != nil && (s.core.HasAfter(group.LastID()) || group.Consumer(consumer) == nil) {
		if err := s.disk.logReadNew(g.name, consumer, now, o); err != nil {
			return nil, err
		}
	}
	return group.ReadNew(consumer, o.Count, o.NoAck, now), nil
}

// ReadPending delivers again up to count of consumer's own pending entries whose
// IDs are above after. It is XREADGROUP with an ID.
func (g Group) ReadPending(consumer string, after ID, count int) ([]Delivery, error) {
	now := g.s.now()
	group, err := g.lock()
	if err != nil {
		return nil, err
	}
	defer g.s.unlock()
	if c := group.Consumer(consumer); c == nil || c.HasPendingAfter(after.core()) {
		if err := g.s.disk.logReadPending(g.name, consumer, now, after.core(), count); err != nil {
			return nil, err
		}
	}
	return convert(group.ReadHistory(consumer, after.core(), count, now), deliveryOf), nil
}

// Ack marks entries as done, and returns how many were pending. It is XACK,
// except that an unknown group is an error.
func (g Group) Ack(ids ...ID) (acked int, err error) {
	group, err := g.lock()
	if err != nil {
		return 0, err
	}
	defer g.s.unlock()
	if err := g.s.disk.logAck(g.name, ids); err != nil {
		return 0, err
	}
	for _, id := range ids {
		if group.Ack(id.core()) {
			acked++
		}
	}
	return acked, nil
}
