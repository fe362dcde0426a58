package stream

import (
	"context"
	"iter"

	"github.com/footfall/footfall/internal/kind/streams"
	"github.com/footfall/footfall/internal/streamcore"
)

// Len returns the number of entries. It is XLEN.
func (s *Stream) Len() int {
	reader, ctx, key := s.inner().Reader()
	n, err := reader.Len(ctx, key)
	s.inner().Note(err)
	return n
}

// LastID returns the ID that the next entry will be above. It is XREAD's "$".
func (s *Stream) LastID() ID {
	reader, ctx, key := s.inner().Reader()
	id, err := reader.LastID(ctx, key)
	s.inner().Note(err)
	return ID(id)
}

// Range returns up to count entries from start to end, both included. It is
// XRANGE.
func (s *Stream) Range(start, end ID, count int) []Entry {
	return s.entries(streams.RangeQuery{Start: start.core(), End: end.core(), Count: count})
}

// RevRange returns up to count entries from end down to start, both included.
// It is XREVRANGE.
func (s *Stream) RevRange(end, start ID, count int) []Entry {
	return s.entries(streams.RangeQuery{Start: start.core(), End: end.core(), Count: count, Reverse: true})
}

// Read returns up to count entries whose IDs are above after. It is XREAD.
func (s *Stream) Read(after ID, count int) []Entry {
	start, ok := after.Next()
	if !ok {
		return nil
	}
	return s.Range(start, MaxID(), count)
}

func (s *Stream) entries(q streams.RangeQuery) []Entry {
	reader, ctx, key := s.inner().Reader()
	found, err := reader.Range(ctx, key, q)
	s.inner().Note(err)
	return convert(found, entryOf)
}

// ReadWait is [Stream.Read], but waits until there is an entry to return, ctx
// ends or the stream is closed. It is XREAD with BLOCK.
func (s *Stream) ReadWait(ctx context.Context, after ID, count int) ([]Entry, error) {
	if err := s.inner().Writable(); err != nil {
		return nil, err
	}
	reader, _, key := s.inner().Reader()
	entries, err := reader.ReadWait(ctx, key, after.core(), count)
	return convert(entries, entryOf), err
}

// All yields the entries in order, as they were when the loop began. It holds
// no lock meanwhile, and the loop may write to s.
func (s *Stream) All() iter.Seq[Entry] {
	const pageSize = 128
	return func(yield func(Entry) bool) {
		frozen := s.inner().Freeze((*streamcore.Stream).CloneEntries)
		page := frozen.Read(streamcore.ID{}, pageSize)
		for len(page) > 0 {
			for _, e := range page {
				if !yield(entryOf(e)) {
					return
				}
			}
			page = frozen.Read(page[len(page)-1].ID, pageSize)
		}
	}
}
