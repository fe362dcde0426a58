package fleets

import (
	"cmp"
	"slices"

	"github.com/google/btree"

	"github.com/footfall/footfall/internal/engine"
)

// deadlines orders the members that have a deadline, by that and then by name.
//
// A report nearly always brings the latest deadline so far, so it joins the back
// of a queue, at no cost. Those that come out of order, as after loading, go in a
// B-tree. This is the package's only file to use google/btree, which is archived upstream.
type deadlines struct {
	front, back *entry                // of the queue, where equal deadlines are in any order
	sorted      *btree.BTreeG[*entry] // nil until it is needed
}

const (
	treeDegree = 16

	// maxTied is the most equal deadlines in the queue. A sweep sorts them all at
	// once, under the fleet's lock.
	maxTied = 1024
)

func byDeadline(a, b *entry) int {
	if a.deadline != b.deadline {
		return cmp.Compare(a.deadline, b.deadline)
	}
	return cmp.Compare(a.member, b.member)
}

// add takes in e, whose deadline must not change until it is removed.
func (d *deadlines) add(e *entry) {
	if e.deadline == engine.Never {
		return // it never goes silent
	}
	e.tied = 0
	if d.back != nil && e.deadline == d.back.deadline {
		e.tied = d.back.tied + 1
	}
	switch {
	case d.back == nil:
		e.queued = true
		d.front, d.back = e, e
	case e.deadline < d.back.deadline || e.tied == maxTied:
		if d.sorted == nil {
			d.sorted = btree.NewG(treeDegree, func(a, b *entry) bool { return byDeadline(a, b) < 0 })
		}
		d.sorted.ReplaceOrInsert(e)
	default:
		e.queued = true
		e.earlier, d.back.later = d.back, e
		d.back = e
	}
}

func (d *deadlines) remove(e *entry) {
	if !e.queued {
		if d.sorted != nil {
			d.sorted.Delete(e)
		}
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

// anyCome reports whether any deadline has come.
func (d *deadlines) anyCome(now engine.Deadline) bool {
	if d.front != nil && d.front.deadline <= now {
		return true
	}
	if d.sorted == nil {
		return false
	}
	least, ok := d.sorted.Min()
	return ok && least.deadline <= now
}

// due returns the first members whose deadlines have come and that wanted accepts, up to a
// limit above zero.
func (d *deadlines) due(now engine.Deadline, limit int, wanted func(*entry) bool) []*entry {
	var found []*entry
	for e := d.front; e != nil && e.deadline <= now; e = e.later {
		if len(found) >= limit && e.deadline > found[limit-1].deadline {
			break // one that ties may still come first by name
		}
		if wanted(e) {
			found = append(found, e)
		}
	}
	if d.sorted != nil {
		left := limit
		d.sorted.Ascend(func(e *entry) bool {
			if e.deadline <= now && wanted(e) {
				found = append(found, e)
				left--
			}
			return e.deadline <= now && left > 0
		})
	}
	slices.SortFunc(found, byDeadline)
	return found[:min(len(found), limit)]
}
