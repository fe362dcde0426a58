package stream

import (
	"time"

	"github.com/footfall/footfall/internal/kind/streams"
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
	reader, ctx, key := s.inner().Reader()
	info, err := reader.Info(ctx, key)
	s.inner().Note(err)
	return Info{
		Len:          info.Len,
		First:        entryOf(info.First),
		Last:         entryOf(info.Last),
		LastID:       ID(info.LastID),
		MaxDeletedID: ID(info.MaxDeletedID),
		EntriesAdded: info.EntriesAdded,
		Groups:       convert(info.Groups, groupInfoOf),
	}
}

// Info describes g. It is XINFO GROUPS for one group, XINFO CONSUMERS, and
// XPENDING's short form.
func (g Group) Info() (GroupInfo, error) {
	reader, ctx, key := g.s.inner().Reader()
	info, err := reader.GroupInfo(ctx, key, g.name)
	return groupInfoOf(info), err
}

func groupInfoOf(g streams.GroupInfo) GroupInfo {
	return GroupInfo{
		Name:         g.Name,
		LastID:       ID(g.LastID),
		EntriesRead:  g.EntriesRead,
		Lag:          g.Lag,
		Pending:      g.Pending,
		FirstPending: ID(g.FirstPending),
		LastPending:  ID(g.LastPending),
		Consumers:    convert(g.Consumers, func(c streams.ConsumerInfo) ConsumerInfo { return ConsumerInfo(c) }),
	}
}
