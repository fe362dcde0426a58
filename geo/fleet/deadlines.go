package fleet

import (
	"time"

	"github.com/google/btree"
)

// deadlines orders the members that have a deadline, by that and then by name.
//
// A report nearly always brings the latest deadline so far, so it joins the back
// of a queue, at no cost. The few that come out of order go in a B-tree. This is
// the only file to use google/btree, which is archived upstream.
type deadlines struct {
	front, back *entry // of the queue, where equal deadlines are in any order
	sorted      *btree.BTreeG[*entry]
}

const treeDegree = 16

func newDeadlines() deadlines { return deadlines{sorted: btree.NewG(treeDegree, dueBefore)} }

func dueBefore(a, b *entry) bool {
	if a.Deadline.Equal(b.Deadline) {
		return a.Member < b.Member
	}
	return a.Deadline.Before(b.Deadline)
}

// add takes in e, whose deadline must not change until it is removed.
func (d *deadlines) add(e *entry) {
	switch {
	case e.Deadline.IsZero():
	case d.back == nil:
		e.queued = true
		d.front, d.back = e, e
	case e.Deadline.Before(d.back.Deadline):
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

// first returns the first member, of which there must be one. Those in the queue
// that may tie with it move to the tree, which orders them by name.
func (d *deadlines) first() *entry {
	due := d.earliest().Deadline
	for d.front != nil && d.front.Deadline.Equal(due) {
		e := d.front
		d.remove(e)
		d.sorted.ReplaceOrInsert(e)
	}
	return d.earliest()
}
