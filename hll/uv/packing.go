package uv

// A tally that is being written takes several times the memory of a packed one.
// So the store notes which pages it has unpacked, and packs them when the day
// turns, a few with each visit.
//
//	a visit unpacks a page ──▶ recent ── the day turns ──▶ due ──▶ packed
//
// Packing changes no count, so it does no harm if a page turns out to be in use.

import (
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/footfall/footfall/civil"
)

const (
	// packBatch is the most pages that one visit packs.
	packBatch = 32

	// longestDay ends a day even if no later date is written, as happens after a
	// visit with a date far in the future.
	longestDay = 24 * time.Hour
)

type pageSet map[string]struct{}

// A packingQueue holds the names of the pages that may have unpacked tallies.
type packingQueue struct {
	today  atomic.Pointer[currentDay] // nil before the first visit
	anyDue atomic.Bool

	mu     sync.Mutex // taken after a page's lock
	recent pageSet    // unpacked today
	due    []pageSet  // unpacked on earlier days, oldest first
}

// A currentDay is the latest date written, and when that began.
type currentDay struct {
	date  civil.Date
	began time.Time
}

// isOver reports whether a visit shows that the day has turned.
func (d *currentDay) isOver(date civil.Date, now time.Time) bool {
	return d == nil || date.Compare(d.date) > 0 || now.Sub(d.began) >= longestDay
}

// add notes that a page has been unpacked.
func (q *packingQueue) add(page string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.recent == nil {
		q.recent = pageSet{}
	}
	q.recent[strings.Clone(page)] = struct{}{} // the name may be part of something large
}

// forget drops a page's name.
func (q *packingQueue) forget(page string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	delete(q.recent, page)
	for _, pages := range q.due {
		delete(pages, page)
	}
}

// take returns the pages that a visit should pack. Nearly always there are none,
// and it takes no lock.
func (q *packingQueue) take(date civil.Date, now time.Time) []string {
	if !q.anyDue.Load() && !q.today.Load().isOver(date, now) {
		return nil
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.today.Load().isOver(date, now) {
		q.today.Store(&currentDay{date, now})
		q.due = append(q.due, q.recent)
		q.recent = nil
	}
	var batch []string
	for len(q.due) > 0 && len(batch) < packBatch {
		batch = q.takeOldest(batch)
	}
	q.anyDue.Store(len(q.due) > 0)
	return batch
}

// takeOldest fills batch from the oldest set that is due, and drops the set once
// it is empty.
func (q *packingQueue) takeOldest(batch []string) []string {
	oldest := q.due[0]
	for page := range oldest {
		if len(batch) == packBatch {
			return batch
		}
		batch = append(batch, page)
		delete(oldest, page)
	}
	q.due[0] = nil
	q.due = q.due[1:]
	return batch
}

// pack packs all the tallies of a page.
func (s *MemoryStore) pack(name string) {
	page := s.pages.Edit(name, time.Time{})
	defer page.Close()
	days := page.Value.All()
	for i := range days {
		days[i].Value.Settle()
	}
}
