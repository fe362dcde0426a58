package stream

import (
	"context"
	"iter"

	"github.com/footfall/footfall/internal/streamcore"
)

// Len returns the number of entries. It is XLEN.
func (s *Stream) Len() int { return view(s, (*streamcore.Stream).Len) }

// LastID returns the ID that the next entry will be above. It is XREAD's "$".
func (s *Stream) LastID() ID { return ID(view(s, (*streamcore.Stream).LastID)) }

// Range returns up to count entries from start to end, both included. It is
// XRANGE.
func (s *Stream) Range(start, end ID, count int) []Entry {
	return s.entries(func(c *streamcore.Stream) []streamcore.Entry { return c.Range(start.core(), end.core(), count) })
}

// RevRange returns up to count entries from end down to start, both included.
// It is XREVRANGE.
func (s *Stream) RevRange(end, start ID, count int) []Entry {
	return s.entries(func(c *streamcore.Stream) []streamcore.Entry { return c.RevRange(end.core(), start.core(), count) })
}

// Read returns up to count entries whose IDs are above after. It is XREAD.
func (s *Stream) Read(after ID, count int) []Entry {
	return s.entries(func(c *streamcore.Stream) []streamcore.Entry { return c.Read(after.core(), count) })
}

func (s *Stream) entries(read func(*streamcore.Stream) []streamcore.Entry) []Entry {
	return convert(view(s, read), entryOf)
}

// ReadWait is [Stream.Read], but waits until there is an entry to return, ctx
// ends or the stream is closed. It is XREAD with BLOCK.
func (s *Stream) ReadWait(ctx context.Context, after ID, count int) ([]Entry, error) {
	entries, err := s.await(ctx, func(int64) ([]streamcore.Entry, error) {
		return s.core.Read(after.core(), count), nil
	})
	return convert(entries, entryOf), err
}

// All yields the entries in order, up to the last ID as it was when the loop
// began. The loop may write to s. An entry removed meanwhile may still appear.
func (s *Stream) All() iter.Seq[Entry] {
	const pageSize = 128
	return func(yield func(Entry) bool) {
		end := s.LastID()
		for start, more := (ID{}), true; more; {
			page := s.Range(start, end, pageSize)
			for _, e := range page {
				if !yield(e) {
					return
				}
			}
			if len(page) < pageSize {
				return
			}
			start, more = page[pageSize-1].ID.Next()
		}
	}
}
