package visitors

// A tally that is being written takes several times the memory of a packed one.
// So a Value notes which pages it has opened, and packs them when the day turns,
// a few with each visit.
//
//	a visit opens a page ──▶ recent ── the day turns ──▶ due ──▶ packed
//
// Packing changes no count, so it does no harm if a page turns out to be in use.

import (
	"strings"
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

// A packingQueue holds the names of the pages that may have open tallies.
type packingQueue struct {
	today buckets.Key // the latest date written
	began time.Time   // when that was first written, by the real time

	recent pageSet   // opened today
	due    []pageSet // opened on earlier days, oldest first
}

// add notes that a page has been opened.
func (q *packingQueue) add(page string) {
	if _, noted := q.recent[page]; noted {
		return
	}
	if q.recent == nil {
		q.recent = pageSet{}
	}
	q.recent[strings.Clone(page)] = struct{}{} // the name may be part of something large
	if time.Since(q.began) >= longestDay {
		q.today = 0 // so the next visit turns the day
	}
}

// forget drops a page's name.
func (q *packingQueue) forget(page string) {
	delete(q.recent, page)
	for _, pages := range q.due {
		delete(pages, page)
	}
}

// packSome does one visit's share of the packing. Nearly always there is none.
func (v *Value) packSome(date buckets.Key) {
	q := &v.opened
	if date > q.today {
		q.today, q.began = date, time.Now()
		q.due, q.recent = append(q.due, q.recent), nil
	}
	for packed := 0; len(q.due) > 0; q.due = q.due[1:] {
		for page := range q.due[0] {
			if packed == packBatch {
				return
			}
			pack(&v.days, v.days.Change(page))
			pack(&v.hours, v.hours.Change(page))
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
