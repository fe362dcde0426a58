package streams

import (
	"context"
	"time"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/internal/streamcore/consume"
)

// A Reader is a home, as this kind's reads need it. A missing stream reads as empty, and a
// missing group is [NoGroup]. A count of zero or less is no limit.
type Reader interface {
	// Now reads the home's clock, or for a server this machine's.
	Now() time.Time

	// Len is XLEN.
	Len(ctx context.Context, key engine.Key) (int, error)

	// LastID is XINFO STREAM's last-generated-id.
	LastID(ctx context.Context, key engine.Key) (streamcore.ID, error)

	// Range is XRANGE or XREVRANGE.
	Range(ctx context.Context, key engine.Key, q RangeQuery) ([]streamcore.Entry, error)

	// Info is XINFO STREAM, and GroupInfo for each group.
	Info(ctx context.Context, key engine.Key) (Info, error)

	// GroupInfo is XINFO GROUPS for one group, XINFO CONSUMERS and XPENDING's short form.
	GroupInfo(ctx context.Context, key engine.Key, group string) (GroupInfo, error)

	// Pending is XPENDING's long form. Each Time is q.At less the entry's idle time.
	Pending(ctx context.Context, key engine.Key, q PendingQuery) ([]streamcore.Pending, error)

	// Pull returns a copy of the stream with its groups, which is the caller's own.
	Pull(ctx context.Context, key engine.Key) (*streamcore.Stream, error)

	// ReadWait is XREAD with BLOCK. It returns at least one entry, or an error such as
	// ctx's. It goes on waiting if the stream is missing, or is deleted.
	ReadWait(ctx context.Context, key engine.Key, after streamcore.ID, count int) ([]streamcore.Entry, error)

	// ReadGroupWait is read with BLOCK. It returns at least one entry, or an error such as
	// ctx's. The group's end, or the stream's, is [NoGroup].
	ReadGroupWait(ctx context.Context, key engine.Key, read Read) ([]streamcore.Entry, error)

	// Member returns one consumer's use of a group, for one [consume.Run]. Its errors are
	// those of the operations.
	Member(key engine.Key, group, consumer string) consume.Group
}

// A RangeQuery selects the entries from Start to End, both included.
type RangeQuery struct {
	Start, End streamcore.ID
	Count      int
	Reverse    bool // from End down
}

// A PendingQuery selects a group's pending entries from Start to End, both included.
type PendingQuery struct {
	Group      string
	Consumer   string // empty: any
	Start, End streamcore.ID
	Count      int
	MinIdle    int64 // in milliseconds
	At         int64 // Reader.Now, in Unix milliseconds
}

// An Info is a stream.Info.
type Info struct {
	Len                  int
	First, Last          streamcore.Entry // zero if the stream is empty
	LastID, MaxDeletedID streamcore.ID
	EntriesAdded         int64
	Groups               []GroupInfo // in order of name
}

// A GroupInfo is a stream.GroupInfo.
type GroupInfo struct {
	Name                      string
	LastID                    streamcore.ID
	EntriesRead, Lag          *int64
	Pending                   int
	FirstPending, LastPending streamcore.ID
	Consumers                 []ConsumerInfo // in order of name
}

// A ConsumerInfo is a stream.ConsumerInfo.
type ConsumerInfo struct {
	Name         string
	Pending      int
	Seen, Active time.Time // Active is zero if it never was
}

func (q *RangeQuery) read(c *streamcore.Stream, count int) []streamcore.Entry {
	if q.Reverse {
		return c.RevRange(q.End, q.Start, count)
	}
	return c.Range(q.Start, q.End, count)
}

func (q *PendingQuery) read(g *streamcore.Group) []streamcore.Pending {
	query := streamcore.PendingQuery{Start: q.Start, End: q.End, Count: q.Count, MinIdle: q.MinIdle}
	if q.Consumer != "" {
		query.Consumer = g.Consumer(q.Consumer)
		if query.Consumer == nil {
			return nil
		}
	}
	return g.Pending(query, q.At)
}

func infoOf(c *streamcore.Stream) Info {
	info := Info{Len: c.Len(), LastID: c.LastID(), MaxDeletedID: c.MaxDeletedID(), EntriesAdded: c.EntriesAdded()}
	if c.Len() > 0 {
		info.First = c.Read(streamcore.ID{}, 1)[0]
		info.Last = c.RevRange(streamcore.MaxID, streamcore.ID{}, 1)[0]
	}
	for _, g := range c.Groups() {
		info.Groups = append(info.Groups, groupInfoOf(g))
	}
	return info
}

func groupInfoOf(g *streamcore.Group) GroupInfo {
	info := GroupInfo{Name: g.Name(), LastID: g.LastID(), Pending: g.NumPending()}
	info.FirstPending, info.LastPending = g.PendingBounds()
	if read := g.EntriesRead(); read != streamcore.Unknown {
		info.EntriesRead = &read
	}
	if lag, known := g.Lag(); known {
		info.Lag = &lag
	}
	for _, c := range g.Consumers() {
		consumer := ConsumerInfo{Name: c.Name, Pending: c.NumPending(), Seen: time.UnixMilli(c.Seen)}
		if c.Active != streamcore.Unknown {
			consumer.Active = time.UnixMilli(c.Active)
		}
		info.Consumers = append(info.Consumers, consumer)
	}
	return info
}
