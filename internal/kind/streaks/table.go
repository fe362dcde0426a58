package streaks

// A table is flat: its users are bytes in pages, so the garbage collector has next to nothing
// to follow, and a save or a ranking reads memory in order.
//
//	table ── lanes[top bits of the place] ─┬─ lock
//	                                       └─ pages, in order of place ─┬─ slots
//	                                                                    ├─ entries
//	                                                                    └─ labels
//
// A user's place is a hash of their name. A page that grows too large is split, so no write
// moves or copies much, however many users there are.
//
// A view fixes the table by keeping each lane's list of pages. While a lane has a view, a
// write first copies the page that it changes.

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/footfall/footfall/internal/engine"
)

const (
	laneBits  = 5
	laneCount = 1 << laneBits

	// maxPageSize is the size of its entries at which a page is split.
	maxPageSize = 32 << 10
)

type table struct {
	engine.Plain
	lanes [laneCount]atomic.Pointer[lane] // each is made for its first user

	months, bytes atomic.Int64 // the tally of all users
	earliest      atomic.Int64 // [table.NextExpiry] XOR Never, so that zero is never
}

type lane struct {
	mu    sync.Mutex
	pages []*page
	lows  []uint64 // where each page but the first starts

	views     int
	epoch     uint64 // counts the views that it has had
	listEpoch uint64 // a page's epoch, for the list of pages

	earliest engine.Deadline // nothing in it expires before this
	loadedTo uint64          // the highest place of the pieces so far
}

// scratches holds buffers in which to put a page together.
var scratches = sync.Pool{New: func() any { return new([]byte) }}

func (t *table) Empty() bool { return t.bytes.Load() == 0 }
func (t *table) Size() int64 { return t.bytes.Load() }

// Len returns, in constant time, how many months have a check-in in a value of this kind.
// Those that have expired count until they are freed.
func Len(v engine.Value) int64 { return v.(*table).months.Load() }

func (t *table) count(change tally) {
	t.months.Add(change.months)
	t.bytes.Add(change.bytes)
}

// laneOf returns the lane of a place, or nil if that has had no user.
func (t *table) laneOf(place uint64) *lane { return t.lanes[place>>(64-laneBits)].Load() }

func (t *table) ensureLane(place uint64) *lane {
	if t.laneOf(place) == nil {
		t.lanes[place>>(64-laneBits)].CompareAndSwap(nil, &lane{earliest: engine.Never})
	}
	return t.laneOf(place)
}

// pageIndex returns which page a place belongs to.
func (l *lane) pageIndex(place uint64) int {
	i, startsThere := slices.BinarySearch(l.lows, place)
	if startsThere {
		i++
	}
	return i
}

// ownList makes the list of pages one that no view has.
func (l *lane) ownList() {
	if l.views > 0 && l.listEpoch != l.epoch {
		l.pages, l.listEpoch = slices.Clone(l.pages), l.epoch
	}
}

// own makes a page one that no view has, and reports whether that took a copy.
func (l *lane) own(i int) (copied bool) {
	if l.views == 0 || l.pages[i].epoch == l.epoch {
		return false
	}
	l.ownList()
	l.pages[i] = l.pages[i].clone()
	l.pages[i].epoch = l.epoch
	return true
}

// tidy removes, splits or repacks a page that has changed shape, if that is due. The lane
// owns the page, and so the list too.
func (l *lane) tidy(i int, oldSize int) {
	p := l.pages[i]
	switch {
	case p.users == 0:
		l.pages = slices.Delete(l.pages, i, i+1)
		if len(l.lows) > 0 {
			boundary := max(i-1, 0)
			l.lows = slices.Delete(l.lows, boundary, boundary+1)
		}
	case len(p.entries)/maxPageSize > oldSize/maxPageSize:
		l.split(i)
	case p.isWasteful():
		l.pages[i] = p.part(0, math.MaxUint64)
	}
}

// split halves a page's range, unless all of its users have one place.
func (l *lane) split(i int) {
	p := l.pages[i]
	low, high := p.span()
	if low == high {
		return
	}
	middle := low + (high-low)/2
	l.pages[i] = p.part(low, middle)
	l.pages = slices.Insert(l.pages, i+1, p.part(middle+1, high))
	l.lows = slices.Insert(l.lows, i, middle+1)

	// A very long name can leave one half as large as ever.
	for _, half := range []int{i + 1, i} {
		if len(l.pages[half].entries) >= maxPageSize {
			l.split(half)
		}
	}
}

// A view is a table as it was at one moment, to read with no lock. It must be closed.
type view []laneView

type laneView struct {
	lane  *lane
	pages []*page
}

func (t *table) view() (v view) {
	for i := range t.lanes {
		if l := t.lanes[i].Load(); l != nil {
			l.mu.Lock()
			l.views++
			l.epoch++
			v = append(v, laneView{l, l.pages})
			l.mu.Unlock()
		}
	}
	return v
}

// viewOf returns a view of an engine's table.
func viewOf(ctx context.Context, ref engine.Ref) (v view, err error) {
	err = engine.View(ctx, ref, func(t *table) error {
		v = t.view()
		return nil
	})
	return v, err
}

// pages yields the pages in order of place. It lets go of each lane that it has finished, so
// that writes there need copy nothing.
func (v view) pages(yield func(*page) bool) {
	for i := range v {
		for _, p := range v[i].pages {
			if !yield(p) {
				return
			}
		}
		v[i].close()
	}
}

func (v view) close() {
	for i := range v {
		v[i].close()
	}
}

func (v *laneView) close() {
	if l := v.lane; l != nil {
		l.mu.Lock()
		l.views--
		l.mu.Unlock()
		*v = laneView{}
	}
}
