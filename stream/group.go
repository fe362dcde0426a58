package stream

import (
	"context"
	"fmt"

	"github.com/footfall/footfall/internal/kind/streams"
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

// taker returns one of g's consumers, at the present time.
func (g Group) taker(consumer string) streams.Taker {
	return streams.Taker{Group: g.name, Consumer: consumer, At: g.s.now()}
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
	op := streams.CreateGroup{Group: g.name, Start: start}
	return streams.Write(g.s.inner(), &op, op.Run)
}

// SetID moves the group, and leaves its pending entries. It is XGROUP SETID.
func (g Group) SetID(p Position) error {
	to, err := p.core()
	if err != nil {
		return err
	}
	op := streams.MoveGroup{Group: g.name, To: to}
	return streams.Write(g.s.inner(), &op, op.Run)
}

// Destroy removes the group with its consumers and pending entries, and reports
// whether it existed. Its waiting reads get [ErrNoGroup]. It is XGROUP DESTROY.
func (g Group) Destroy() (existed bool, err error) {
	op := streams.DestroyGroup{Group: g.name}
	err = streams.Write(g.s.inner(), &op, op.Run)
	return op.Existed, err
}

// CreateConsumer adds a consumer, and reports whether it is new. It is XGROUP
// CREATECONSUMER.
func (g Group) CreateConsumer(name string) (created bool, err error) {
	op := streams.CreateConsumer{Group: g.name, Consumer: name, At: g.s.now()}
	err = streams.Write(g.s.inner(), &op, op.Run)
	return op.Created, err
}

// DeleteConsumer removes a consumer, and returns how many entries it had
// pending. They will not be delivered again. It is XGROUP DELCONSUMER.
func (g Group) DeleteConsumer(name string) (pending int, err error) {
	op := streams.DeleteConsumer{Group: g.name, Consumer: name}
	err = streams.Write(g.s.inner(), &op, op.Run)
	return op.Pending, err
}

// ReadOptions are XREADGROUP's options.
type ReadOptions struct {
	Count int  // zero: no limit
	NoAck bool // the entries do not become pending
}

// Read gives consumer the entries that the group has yet to deliver. Each is
// pending until it is acknowledged. It is XREADGROUP with ">".
func (g Group) Read(consumer string, o ReadOptions) ([]Delivery, error) {
	op := streams.Read{Taker: g.taker(consumer), Count: o.Count, NoAck: o.NoAck}
	err := streams.Write(g.s.inner(), &op, op.Run)
	return convert(op.Entries, deliveryOf), err
}

// ReadWait is [Group.Read], but waits until there is an entry to return, ctx
// ends, the group is destroyed or the stream is closed. It is XREADGROUP with
// BLOCK.
func (g Group) ReadWait(ctx context.Context, consumer string, o ReadOptions) ([]Delivery, error) {
	if err := g.s.inner().Writable(); err != nil {
		return nil, err
	}
	reader, _, key := g.s.inner().Reader()
	read := streams.Read{Taker: streams.Taker{Group: g.name, Consumer: consumer}, Count: o.Count, NoAck: o.NoAck}
	entries, err := reader.ReadGroupWait(ctx, key, read)
	return convert(entries, deliveryOf), err
}

// ReadPending delivers again up to count of consumer's own pending entries whose
// IDs are above after. It is XREADGROUP with an ID.
func (g Group) ReadPending(consumer string, after ID, count int) ([]Delivery, error) {
	op := streams.ReadPending{Taker: g.taker(consumer), After: after.core(), Count: count}
	err := streams.Write(g.s.inner(), &op, op.Run)
	return convert(op.Entries, deliveryOf), err
}

// Ack marks entries as done, and returns how many were pending. It is XACK,
// except that an unknown group is an error.
func (g Group) Ack(ids ...ID) (acked int, err error) {
	const few = 8 // that need no allocation
	list := make([]streamcore.ID, 0, few)
	if len(ids) > few {
		list = make([]streamcore.ID, 0, len(ids))
	}
	for _, id := range ids {
		list = append(list, id.core())
	}
	return g.s.inner().Ack(g.name, list)
}
