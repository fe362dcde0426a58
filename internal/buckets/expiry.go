package buckets

import (
	"container/heap"
	"slices"

	"github.com/footfall/footfall/internal/engine"
)

// An expiryHeap holds the rows that have a bucket that will expire, the earliest first.
type expiryHeap[T any] []*Row[T]

func (h expiryHeap[T]) Len() int           { return len(h) }
func (h expiryHeap[T]) Less(i, j int) bool { return h[i].earliest < h[j].earliest }

func (h expiryHeap[T]) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].rank, h[j].rank = int32(i), int32(j)
}

func (h *expiryHeap[T]) Push(x any) {
	row := x.(*Row[T])
	row.rank = int32(len(*h))
	*h = append(*h, row)
}

func (h *expiryHeap[T]) Pop() any {
	last := len(*h) - 1
	row := (*h)[last]
	*h = slices.Delete(*h, last, last+1)
	return row
}

// schedule notes when the first of a row's buckets expires.
func (t *Table[T]) schedule(row *Row[T], earliest engine.Deadline) {
	old := row.earliest
	row.earliest = earliest
	switch {
	case earliest == old:
	case old == engine.Never:
		heap.Push(&t.expiring, row)
	case earliest == engine.Never:
		heap.Remove(&t.expiring, int(row.rank))
	default:
		heap.Fix(&t.expiring, int(row.rank))
	}
}

// NextExpiry returns when the first bucket expires.
func (t *Table[T]) NextExpiry() engine.Deadline {
	if len(t.expiring) == 0 {
		return engine.Never
	}
	return t.expiring[0].earliest
}

// Expired returns a batch of the names that have expired buckets, and about how many bytes
// of a file those buckets take.
func (t *Table[T]) Expired(now engine.Deadline) (names []string, bytes int64) {
	nameBytes := 0
	// The rows that are due form a tree at the top of the heap.
	for ranks := []int{0}; len(ranks) > 0 && nameBytes < engine.SweepBytes; ranks = ranks[1:] {
		if i := ranks[0]; i < len(t.expiring) && t.expiring[i].earliest <= now {
			row := t.expiring[i]
			names = append(names, row.name)
			nameBytes += 1 + len(row.name)
			bytes += t.sizeExpired(row, now)
			ranks = append(ranks, 2*i+1, 2*i+2)
		}
	}
	return names, bytes
}

// sizeExpired estimates how many bytes [Table.Free] would take out of a file. Row may be nil.
func (t *Table[T]) sizeExpired(row *Row[T], now engine.Deadline) (bytes int64) {
	if row == nil {
		return 0
	}
	nameBytes := len(row.name)
	for i := range row.List {
		if b := &row.List[i]; b.Expires <= now {
			bytes += bucketSize + b.Value.Size()
		} else {
			nameBytes = 0
		}
	}
	return bytes + int64(nameBytes)
}

// Free drops the buckets of a name that have expired.
func (t *Table[T]) Free(name string, now engine.Deadline) {
	row := t.byName[name]
	if row == nil || row.earliest > now {
		return
	}
	t.own(row)
	t.dropExpired(row, now)
	if len(row.List) == 0 {
		t.remove(row)
	}
}

// FreeAll drops every bucket that has expired.
func (t *Table[T]) FreeAll(now engine.Deadline) {
	for len(t.expiring) > 0 && t.expiring[0].earliest <= now {
		t.Free(t.expiring[0].name, now)
	}
}

func (t *Table[T]) dropExpired(row *Row[T], now engine.Deadline) {
	row.List = slices.DeleteFunc(row.List, func(b Bucket[T]) bool {
		if b.Expires > now {
			return false
		}
		t.buckets--
		t.bytes -= b.Value.Size()
		return true
	})
	if len(row.List) < cap(row.List)/2 {
		row.List = append(List[T](nil), row.List...)
	}
	t.schedule(row, row.List.earliest())
}
