package visitors

// A tally that is being written takes several times the memory of a packed one.
// So a Value notes which pages it has opened, and packs them when the day turns,
// a few with each visit.
//
//	a visit opens a page ──▶ opened ── the day turns ──▶ due ──▶ packed
//
// Each shard notes its own pages, but any visit packs those that are due, since a shard may
// get no more. Packing changes no count, so it does no harm if a page turns out to be in use.

import (
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/tally"
)

const (
	// packBatch is the most pages that one visit packs.
	packBatch = 32

	// longestDay ends a day even if no later date is written, as happens after a
	// visit with a date far in the future.
	longestDay = 24 * time.Hour
)

type pageSet map[string]struct{}

// A packingQueue holds the names of the pages that were opened on earlier days.
type packingQueue struct {
	// Every visit reads these, and few change them.
	today  atomic.Int64 // the key of the latest date written
	ends   atomic.Int64 // longestDay after that was first written, in Unix seconds of the real time
	hasDue atomic.Bool

	mu  sync.Mutex // taken before a shard's lock
	due []pageSet  // oldest first
}

// noteOpened notes that a page of a locked shard has been opened.
func (v *Value) noteOpened(t *tables, page string) {
	if _, noted := t.opened[page]; noted {
		return
	}
	if t.opened == nil {
		t.opened = pageSet{}
	}
	t.opened[strings.Clone(page)] = struct{}{} // the name may be part of something large
	if time.Now().Unix() >= v.packing.ends.Load() {
		v.packing.today.Store(0) // so the next visit turns the day
	}
}

// packSome does one visit's share of the packing. Nearly always there is none.
func (v *Value) packSome(date buckets.Key) {
	q := &v.packing
	if int64(date) <= q.today.Load() && !q.hasDue.Load() {
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if int64(date) > q.today.Load() {
		v.turnDay(date)
	}
	v.packDue()
	q.hasDue.Store(len(q.due) > 0)
}

// turnDay makes due every page that has been opened.
func (v *Value) turnDay(date buckets.Key) {
	q := &v.packing
	q.ends.Store(time.Now().Add(longestDay).Unix())
	q.today.Store(int64(date))
	for t := range v.shards.Each {
		if t.opened != nil {
			q.due, t.opened = append(q.due, t.opened), nil
		}
	}
}

// packDue packs a batch of the pages that are due.
func (v *Value) packDue() {
	q := &v.packing
	for packed := 0; len(q.due) > 0; q.due = q.due[1:] {
		for page := range q.due[0] {
			if packed == packBatch {
				return
			}
			s := v.shards.Lock(page)
			pack(&s.Content.days, s.Content.days.Change(page))
			pack(&s.Content.hours, s.Content.hours.Change(page))
			s.Unlock()
			delete(q.due[0], page)
			packed++
		}
		q.due[0] = nil
	}
}

// pack packs some tallies of a table.
func pack(table *tallies, list buckets.List[tally.Tally]) {
	for i := range list {
		if t := &list[i].Value; t.IsOpen() {
			before := t.Size()
			t.Settle()
			table.Grow(t.Size() - before)
		}
	}
}
