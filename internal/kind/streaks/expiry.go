package streaks

import "github.com/footfall/footfall/internal/engine"

// The table, each lane and each page know a time before which nothing in them expires. So a
// sweep reads only the pages in which something is due, and a page is small.

func (t *table) NextExpiry() engine.Deadline {
	return engine.Deadline(t.earliest.Load()) ^ engine.Never
}

// noteExpiry says that something in a page expires at some time. Its lane is locked.
func (t *table) noteExpiry(l *lane, p *page, at engine.Deadline) {
	p.earliest = min(p.earliest, at)
	l.earliest = min(l.earliest, at)
	for next := t.NextExpiry(); at < next; next = t.NextExpiry() {
		t.earliest.CompareAndSwap(int64(next^engine.Never), int64(at^engine.Never))
	}
}

// sweepPages is how many pages one sweep reads, while the table's other calls wait.
const sweepPages = 2

// A sweep frees the buckets of some users that have expired by some time.
type sweep struct {
	engine.Head
	upTo  engine.Deadline
	users []string
	bytes int // of users
}

// Apply implements [engine.Op].
func (op *sweep) Apply(v engine.Value) error {
	for _, user := range op.users {
		c := v.(*table).edit(user)
		c.expire(op.upTo)
		c.close()
	}
	return nil
}

// Expired reads a page again after its sweep, and only then moves its deadline on, since the
// sweep may fail. No write runs beside it.
func (t *table) Expired(now engine.Deadline) engine.Op {
	if t.NextExpiry() > now || t.NextExpiry() == engine.Never {
		return nil
	}
	op := &sweep{upTo: now}
	budget := sweepPages
	earliest := engine.Never
	for i := range t.lanes {
		if l := t.lanes[i].Load(); l != nil {
			budget = op.gather(l, budget)
			earliest = min(earliest, l.earliest)
		}
	}
	t.earliest.Store(int64(earliest ^ engine.Never))
	if earliest > now {
		return nil
	}
	return op
}

// gather reads up to budget of a lane's pages that are due, and returns how many more may be read.
func (op *sweep) gather(l *lane, budget int) int {
	if l.earliest > op.upTo || budget == 0 {
		return budget
	}
	l.earliest = engine.Never
	for _, p := range l.pages {
		if budget > 0 && hasExpired(p.earliest, op.upTo) {
			budget--
			op.gatherPage(p)
		}
		l.earliest = min(l.earliest, p.earliest)
	}
	return budget
}

func (op *sweep) gatherPage(p *page) {
	p.earliest = engine.Never
	for e := range p.all {
		at := e.earliest()
		p.earliest = min(p.earliest, at)
		if hasExpired(at, op.upTo) && op.bytes < engine.SweepBytes {
			op.users = append(op.users, string(e.name()))
			op.bytes += 1 + len(e.name())
			op.Freed += e.freedBy(op.upTo)
		}
	}
}

func hasExpired(at, now engine.Deadline) bool { return at <= now && at != engine.Never }

// freedBy returns about how many saved bytes have expired by some time.
func (e entry) freedBy(now engine.Deadline) int64 {
	var freed, kept int64
	for i := range e.len() {
		y := e.year(i)
		for month := range y.inUse().all {
			if e.page.expiry(y, month) <= now {
				freed += daysSize
			} else {
				kept += daysSize
			}
		}
	}
	if kept == 0 {
		return e.tally().bytes
	}
	return freed
}
