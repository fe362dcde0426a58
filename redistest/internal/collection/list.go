package collection

import (
	"iter"
	"slices"

	"github.com/footfall/footfall/redistest/internal/keyspace"
)

// A List is a sequence of strings. The zero List is empty.
//
// The items lie in a ring, so both ends and any index are one step away:
//
//	ring  │ d │ e │   │   │   │ a │ b │ c │   len 5
//	                            ▲ head
type List struct {
	ring []string // its length is zero or a power of two
	head int
	len  int

	packed int  // the bytes that the items would take in a listpack
	large  bool // Redis would hold it as a quicklist
}

// An End is one end of a list.
type End int

// The ends of a list. Index 0 is on the left.
const (
	Left End = iota
	Right
)

// minRing is the length of the smallest ring.
const minRing = 4

// Type returns the name that TYPE gives.
func (*List) Type() string { return "list" }

// Empty reports whether there are no entries.
func (l *List) Empty() bool { return l.Len() == 0 }

// Len returns the number of items.
func (l *List) Len() int { return l.len }

func (l *List) slot(i int) *string { return &l.ring[(l.head+i)&(len(l.ring)-1)] }

// At returns the item at an index from 0 to Len()-1.
func (l *List) At(i int) string { return *l.slot(i) }

// Set replaces the item at an index from 0 to Len()-1.
func (l *List) Set(i int, item string) {
	l.packed += packedSize(item) - packedSize(l.At(i))
	*l.slot(i) = item
}

// index returns the index of the item that is n steps from an end.
func (l *List) index(from End, n int) int {
	if from == Right {
		return l.len - 1 - n
	}
	return n
}

// From yields the items and their indexes, starting at an end.
func (l *List) From(end End) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for n := range l.len {
			i := l.index(end, n)
			if !yield(i, l.At(i)) {
				return
			}
		}
	}
}

// Push adds an item at an end.
func (l *List) Push(end End, item string) {
	if end == Left {
		l.Insert(0, item)
	} else {
		l.Insert(l.len, item)
	}
}

// Insert adds an item at an index from 0 to Len(). It moves the items on
// whichever side has fewer.
func (l *List) Insert(at int, item string) {
	if l.len == len(l.ring) {
		l.resize(max(2*l.len, minRing))
	}
	if at < l.len-at {
		l.head--
		for i := range at {
			*l.slot(i) = l.At(i + 1)
		}
	} else {
		for i := l.len; i > at; i-- {
			*l.slot(i) = l.At(i - 1)
		}
	}
	*l.slot(at) = item
	l.len++
	l.packed += packedSize(item)
}

// Pop removes the item at an end of a list that is not empty, and returns it.
func (l *List) Pop(end End) string {
	item := l.At(l.index(end, 0))
	l.Drop(end, 1)
	return item
}

// Drop removes n items, at most Len(), from an end.
func (l *List) Drop(end End, n int) {
	for i := range n {
		l.packed -= packedSize(l.At(l.index(end, i)))
	}
	l.release(end, n)
}

// Remove removes up to limit items that equal item, those nearest to an end, and
// returns how many. It looks no further than the last of them.
func (l *List) Remove(from End, item string, limit int) (removed int) {
	seen := 0
	for ; seen < l.len && removed < limit; seen++ {
		if l.At(l.index(from, seen)) == item {
			removed++
		}
	}
	if removed == 0 {
		return 0
	}
	// Close the gaps by moving the other items that were seen away from the end.
	free := seen - 1
	for n := seen - 1; n >= 0; n-- {
		if other := l.At(l.index(from, n)); other != item {
			*l.slot(l.index(from, free)) = other
			free--
		}
	}
	l.packed -= removed * packedSize(item)
	l.release(from, removed)
	return removed
}

// release gives up n slots at an end.
func (l *List) release(end End, n int) {
	for i := range n {
		*l.slot(l.index(end, i)) = ""
	}
	if end == Left {
		l.head += n
	}
	l.len -= n

	size := len(l.ring)
	for size > minRing && l.len <= size/4 {
		size /= 2
	}
	if size < len(l.ring) {
		l.resize(size)
	}
}

func (l *List) resize(size int) {
	ring := make([]string, size)
	for i := range l.len {
		ring[i] = l.At(i)
	}
	l.ring, l.head = ring, 0
}

// Clone returns an independent copy of l.
func (l *List) Clone() keyspace.Value {
	c := *l
	c.ring = slices.Clone(l.ring)
	return &c
}
