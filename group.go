package footfall

import (
	"context"
	"errors"

	"github.com/footfall/footfall/internal/kind/streams"
	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/stream"
)

// A Group is a [stream.Group] of a [Stream]. It need not exist: until [Group.Create], the
// methods that need it return [stream.ErrNoGroup].
type Group struct {
	stream *Stream
	name   string
}

// Group returns the consumer group with a name, which can be any text.
func (s *Stream) Group(name string) *Group { return &Group{s, name} }

func (g *Group) orZero() *Group {
	if g == nil {
		return new(Group)
	}
	return g
}

// plain returns a plain group that stands for g in one call.
func (g *Group) plain(ctx context.Context) stream.Group {
	return g.orZero().stream.plain(ctx).Group(g.Name())
}

// Name returns the group's name.
func (g *Group) Name() string { return g.orZero().name }

// Consume runs c as [stream.Group.Consume] does, and logs its handlers' errors to
// [Config.Logger]. When the DB is closed, it returns [ErrClosed].
//
// On Redis it holds one of the client's connections while it waits, and can take half a
// second to notice that ctx has ended. After its first trip it outlasts lost connections,
// restarts and failovers.
func (g *Group) Consume(ctx context.Context, c stream.Consumer) error {
	err := g.plain(ctx).Consume(ctx, c)
	if errors.Is(err, ctx.Err()) {
		return ctx.Err()
	}
	return wrap(err)
}

// Create is [stream.Group.Create], or XGROUP CREATE with MKSTREAM.
func (g *Group) Create(ctx context.Context, p stream.Position) error {
	return wrap(g.plain(ctx).Create(p))
}

// SetID is [stream.Group.SetID], or XGROUP SETID.
func (g *Group) SetID(ctx context.Context, p stream.Position) error {
	return wrap(g.plain(ctx).SetID(p))
}

// Destroy is [stream.Group.Destroy], or XGROUP DESTROY.
func (g *Group) Destroy(ctx context.Context) (existed bool, err error) {
	return answer(g.plain(ctx).Destroy())
}

// CreateConsumer is [stream.Group.CreateConsumer], or XGROUP CREATECONSUMER.
func (g *Group) CreateConsumer(ctx context.Context, name string) (created bool, err error) {
	return answer(g.plain(ctx).CreateConsumer(name))
}

// DeleteConsumer is [stream.Group.DeleteConsumer], or XGROUP DELCONSUMER.
func (g *Group) DeleteConsumer(ctx context.Context, name string) (pending int, err error) {
	return answer(g.plain(ctx).DeleteConsumer(name))
}

// Info is [stream.Group.Info], or XINFO for one group.
func (g *Group) Info(ctx context.Context) (stream.GroupInfo, error) {
	return answer(g.plain(ctx).Info())
}

// Read is [stream.Group.Read], or XREADGROUP with ">".
func (g *Group) Read(ctx context.Context, consumer string, o stream.ReadOptions) ([]stream.Delivery, error) {
	return answer(g.plain(ctx).Read(consumer, o))
}

// ReadWait is [stream.Group.ReadWait], or XREADGROUP with BLOCK.
func (g *Group) ReadWait(ctx context.Context, consumer string, o stream.ReadOptions) ([]stream.Delivery, error) {
	return answer(g.plain(ctx).ReadWait(ctx, consumer, o))
}

// ReadPending is [stream.Group.ReadPending], or XREADGROUP with an ID.
func (g *Group) ReadPending(ctx context.Context, consumer string, after stream.ID, count int) ([]stream.Delivery, error) {
	return answer(g.plain(ctx).ReadPending(consumer, after, count))
}

// Pending is [stream.Group.Pending], or XPENDING.
func (g *Group) Pending(ctx context.Context, q stream.PendingQuery) ([]stream.Pending, error) {
	return answer(g.plain(ctx).Pending(q))
}

// Claim is [stream.Group.Claim], or XCLAIM.
func (g *Group) Claim(ctx context.Context, consumer string, o stream.ClaimOptions, ids ...stream.ID) ([]stream.Delivery, error) {
	return answer(g.plain(ctx).Claim(consumer, o, ids...))
}

// AutoClaim is [stream.Group.AutoClaim], or XAUTOCLAIM.
func (g *Group) AutoClaim(ctx context.Context, consumer string, o stream.AutoClaimOptions) (stream.AutoClaimResult, error) {
	return answer(g.plain(ctx).AutoClaim(consumer, o))
}

// Ack is [stream.Group.Ack], or XACK.
func (g *Group) Ack(ctx context.Context, ids ...stream.ID) (acked int, err error) {
	return answer(g.plain(ctx).Ack(ids...))
}

// AckDelete is [stream.Group.AckDelete], or XACKDEL.
func (g *Group) AckDelete(ctx context.Context, p stream.Policy, ids ...stream.ID) ([]stream.Outcome, error) {
	return answer(g.plain(ctx).AckDelete(p, ids...))
}

// Ack adds a [Group.Ack], so that an entry's work and its acknowledgement are one write.
func (b *Batch) Ack(g *Group, ids ...stream.ID) (acked *int) {
	h := &g.orZero().stream.orZero().handle
	ack := &step[streams.Ack, int]{read: func(op *streams.Ack) int { return op.Acked }}
	ack.op.Key, ack.op.Group = h.key, g.Name()
	for _, id := range ids {
		ack.op.IDs = append(ack.op.IDs, streamcore.ID(id))
	}
	b.add("Ack", h.home(), &ack.op, ack, nil)
	return &ack.result
}
