package fleet

import (
	"math"
	"time"

	"github.com/footfall/footfall/internal/zset"
)

// due returns the deadline in Unix milliseconds.
func (e *entry) due() float64 { return float64(e.Deadline.UnixMilli()) }

// deadlines orders the members that have a deadline, by that and then by name.
//
// A report nearly always brings the latest deadline so far, so it joins the back
// of a queue, at no cost. The few that come out of order go in a sorted set.
type deadlines struct {
	front, back *entry   // of the queue, where equal deadlines are in any order
	sorted      zset.Set // the rest
}

func (d *deadlines) add(e *entry) {
	switch {
	case e.Deadline.IsZero():
	case d.back == nil:
		e.queued = true
		d.front, d.back = e, e
	case e.due() >= d.back.due():
		e.queued = true
		e.earlier, d.back.later = d.back, e
		d.back = e
	default:
		d.sorted.Put(e.Member, e.due())
	}
}

func (d *deadlines) remove(e *entry) {
	if !e.queued {
		d.sorted.Remove(e.Member)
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

// earliest returns the first deadline in Unix milliseconds, or +Inf.
func (d *deadlines) earliest() float64 {
	due := math.Inf(1)
	if d.front != nil {
		due = d.front.due()
	}
	if first := d.sorted.First(); first.Valid() {
		due = min(due, first.Score())
	}
	return due
}

// anyCome reports whether any deadline has come.
func (d *deadlines) anyCome(now time.Time) bool { return d.earliest() <= float64(now.UnixMilli()) }

// first returns the first member, of which there must be one. Those in the queue
// that may tie with it move to the sorted set, which orders them by name.
func (d *deadlines) first() string {
	due := d.earliest()
	for d.front != nil && d.front.due() == due {
		e := d.front
		d.remove(e)
		d.sorted.Put(e.Member, due)
	}
	return d.sorted.First().Member()
}
