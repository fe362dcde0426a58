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
	return s.entries(count, func(c *streamcore.Stream, count int) []streamcore.Entry {
		return c.Range(start.core(), end.core(), count)
	})
}

// RevRange returns up to count entries from end down to start, both included.
// It is XREVRANGE.
func (s *Stream) RevRange(end, start ID, count int) []Entry {
	return s.entries(count, func(c *streamcore.Stream, count int) []streamcore.Entry {
		return c.RevRange(end.core(), start.core(), count)
	})
}

// Read returns up to count entries whose IDs are above after. It is XREAD.
func (s *Stream) Read(after ID, count int) []Entry {
	return s.entries(count, func(c *streamcore.Stream, count int) []streamcore.Entry {
		return c.Read(after.core(), count)
	})
}

// longRead is the most entries that a plain read takes under the lock.
const longRead = 1024

// entries calls read for up to count entries. A read that turns out to be long
// starts again on a clone, so that writers need not wait for it.
func (s *Stream) entries(count int, read func(c *streamcore.Stream, count int) []streamcore.Entry) []Entry {
	first := count
	if count <= 0 || count > longRead {
		first = longRead
	}
	found := view(s, func(c *streamcore.Stream) []streamcore.Entry { return read(c, first) })
	if len(found) == longRead && count != longRead {
		found = read(s.freeze((*streamcore.Stream).CloneEntries), count)
	}
	return convert(found, entryOf)
}

// ReadWait is [Stream.Read], but waits until there is an entry to return, ctx
// ends or the stream is closed. It is XREAD with BLOCK.
func (s *Stream) ReadWait(ctx context.Context, after ID, count int) ([]Entry, error) {
	w := waiter{stream: s, after: after.core(), timeout: forever}
	entries, err := w.await(ctx, func(c *streamcore.Stream, _ int64) ([]streamcore.Entry, error) {
		return c.Read(after.core(), count), nil
	})
	return convert(entries, entryOf), err
}

// All yields the entries in order, as they were when the loop began. It holds
// no lock meanwhile, and the loop may write to s.
func (s *Stream) All() iter.Seq[Entry] {
	const pageSize = 128
	return func(yield func(Entry) bool) {
		frozen := s.freeze((*streamcore.Stream).CloneEntries)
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
