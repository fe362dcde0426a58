package fleet

import (
	"time"

	"github.com/google/btree"
)

// deadlines orders the members that have a deadline, by that and then by name.
//
// A report nearly always brings the latest deadline so far, so it joins the back
// of a queue, at no cost. Those that come out of order, as after loading, go in a
// B-tree. This is the only file to use google/btree, which is archived upstream.
type deadlines struct {
	front, back *entry // of the queue, where equal deadlines are in any order
	sorted      *btree.BTreeG[*entry]
}

const (
	treeDegree = 16

	// maxTied is the most equal deadlines in the queue. A sweep sorts them all at
	// once, under the store's lock.
	maxTied = 1024
)

func newDeadlines() deadlines { return deadlines{sorted: btree.NewG(treeDegree, dueBefore)} }

func dueBefore(a, b *entry) bool {
	if a.Deadline.Equal(b.Deadline) {
		return a.Member < b.Member
	}
	return a.Deadline.Before(b.Deadline)
}

// add takes in e, whose deadline must not change until it is removed.
func (d *deadlines) add(e *entry) {
	if e.Deadline.IsZero() {
		return // it never goes silent
	}
	e.tied = 0
	if d.back != nil && e.Deadline.Equal(d.back.Deadline) {
		e.tied = d.back.tied + 1
	}
	switch {
	case d.back == nil:
		e.queued = true
		d.front, d.back = e, e
	case e.Deadline.Before(d.back.Deadline) || e.tied == maxTied:
		d.sorted.ReplaceOrInsert(e)
	default:
		e.queued = true
		e.earlier, d.back.later = d.back, e
		d.back = e
	}
}

func (d *deadlines) remove(e *entry) {
	if !e.queued {
		d.sorted.Delete(e)
		return
	}
	if e == d.front {
		d.front = e.later
	} else {
		e.earlier.later = e.later
	}
	if e == d.back {
		d.back = e.earlier
	} else {
		e.later.earlier = e.earlier
	}
	e.earlier, e.later, e.queued = nil, nil, false
}

// earliest returns one of the members with the first deadline, or nil.
func (d *deadlines) earliest() *entry {
	if d.sorted == nil {
		return nil // the store has never had a member
	}
	least, ok := d.sorted.Min()
	if !ok || d.front != nil && dueBefore(d.front, least) {
		return d.front
	}
	return least
}

// anyCome reports whether any deadline has come.
func (d *deadlines) anyCome(now time.Time) bool {
	e := d.earliest()
	return e != nil && e.IsSilent(now)
}

// nextToSweep is earliest, with a tie settled by name. There must be a member. It
// moves those that may tie from the queue to the tree.
func (d *deadlines) nextToSweep() *entry {
	due := d.earliest().Deadline
	for d.front != nil && d.front.Deadline.Equal(due) {
		e := d.front
		d.remove(e)
		d.sorted.ReplaceOrInsert(e)
	}
	return d.earliest()
}
