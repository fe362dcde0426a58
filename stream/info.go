package stream

import (
	"time"

	"github.com/footfall/footfall/internal/streamcore"
)

// An Info describes a stream at one moment.
type Info struct {
	Len          int
	First, Last  Entry // zero if the stream is empty
	LastID       ID    // last-generated-id
	MaxDeletedID ID    // raised by deleting, and not by trimming
	EntriesAdded int64
	Groups       []GroupInfo // in order of name
}

// A GroupInfo describes a consumer group.
type GroupInfo struct {
	Name   string
	LastID ID // last-delivered-id

	// EntriesRead and Lag count the entries behind LastID and ahead of it.
	// They are nil where Redis's are: when a deletion or a move of the group
	// has left them in doubt.
	EntriesRead, Lag *int64

	Pending                   int
	FirstPending, LastPending ID             // zero if none is pending
	Consumers                 []ConsumerInfo // in order of name
}

// A ConsumerInfo describes a consumer.
type ConsumerInfo struct {
	Name    string
	Pending int
	Seen    time.Time // when it last tried to read or claim
	Active  time.Time // when that last made an entry pending with it; zero if never
}

// Info describes s and its groups. It is XINFO STREAM and XINFO GROUPS.
func (s *Stream) Info() Info {
	return view(s, func(c *streamcore.Stream) Info {
		info := Info{
			Len:          c.Len(),
			LastID:       ID(c.LastID()),
			MaxDeletedID: ID(c.MaxDeletedID()),
			EntriesAdded: c.EntriesAdded(),
			Groups:       convert(c.Groups(), groupInfo),
		}
		if c.Len() > 0 {
			info.First = entryOf(c.Read(streamcore.ID{}, 1)[0])
			info.Last = entryOf(c.RevRange(streamcore.MaxID, streamcore.ID{}, 1)[0])
		}
		return info
	})
}

// Info describes g. It is XINFO GROUPS for one group, XINFO CONSUMERS, and
// XPENDING's short form.
func (g Group) Info() (info GroupInfo, err error) {
	err = g.view(func(group *streamcore.Group) { info = groupInfo(group) })
	return info, err
}

func groupInfo(g *streamcore.Group) GroupInfo {
	first, last := g.PendingBounds()
	info := GroupInfo{
		Name:         g.Name(),
		LastID:       ID(g.LastID()),
		Pending:      g.NumPending(),
		FirstPending: ID(first),
		LastPending:  ID(last),
		Consumers:    convert(g.Consumers(), consumerInfo),
	}
	if read := g.EntriesRead(); read != streamcore.Unknown {
		info.EntriesRead = &read
	}
	if lag, known := g.Lag(); known {
		info.Lag = &lag
	}
	return info
}

func consumerInfo(c *streamcore.Consumer) ConsumerInfo {
	info := ConsumerInfo{Name: c.Name, Pending: c.NumPending(), Seen: time.UnixMilli(c.Seen)}
	if c.Active != streamcore.Unknown {
		info.Active = time.UnixMilli(c.Active)
	}
	return info
}
