package streaks

import (
	"hash/maphash"

	"github.com/footfall/footfall/internal/engine"
)

// A cursor is the sole use of one user, until it is closed.
type cursor struct {
	table *table
	lane  *lane // locked; nil if it has had no user, and is only being read
	name  string
	tag   uint32

	pageIndex int
	slotIndex int
	found     entry // zero if the user has no bucket

	reshaped bool
	oldSize  int // of the page's entries, before it was reshaped
}

// read returns a cursor that must change nothing.
func (t *table) read(user string) (c cursor) {
	c.open(t, user, false)
	return c
}

func (t *table) edit(user string) (c cursor) {
	c.open(t, user, true)
	return c
}

func (c *cursor) open(t *table, user string, mayChange bool) {
	place := placeOf(user)
	l := t.laneOf(place)
	if l == nil {
		if !mayChange {
			return
		}
		l = t.ensureLane(place)
	}
	c.table, c.lane, c.name, c.tag = t, l, user, tagOf(maphash.String(tagSeed, user))
	l.mu.Lock()
	if len(l.pages) > 0 {
		c.pageIndex = l.pageIndex(place)
		c.found, c.slotIndex = c.page().find(user, c.tag)
	}
}

func (c *cursor) close() {
	if c.reshaped {
		c.lane.tidy(c.pageIndex, c.oldSize)
	}
	if c.lane != nil {
		c.lane.mu.Unlock()
	}
}

func (c *cursor) entry() entry { return c.found }
func (c *cursor) page() *page  { return c.lane.pages[c.pageIndex] }

// refresh finds the entry again, after its bytes have moved.
func (c *cursor) refresh() {
	p := c.page()
	c.found = p.entryAt(int(p.slots[c.slotIndex].at))
}

// own must come before any change to the page.
func (c *cursor) own() {
	if c.lane.own(c.pageIndex) && c.found.page != nil {
		c.refresh()
	}
}

// reshape must come before a change to the page's size or labels.
func (c *cursor) reshape() *page {
	c.own()
	if !c.reshaped {
		c.reshaped, c.oldSize = true, len(c.page().entries)
	}
	return c.page()
}

// add adds the days of b, keeps their bucket at least as long as b asks, and returns the days
// that the bucket had.
func (c *cursor) add(b *Bucket, now engine.Deadline) (old Days) {
	yearNumber, month := splitMonth(b.Month)
	key := keyOf(yearNumber, b.Frozen)
	i, y := c.found.search(key)
	if y == nil {
		c.addYear(i, key)
	} else if c.lane.views > 0 {
		c.own()
	}
	p, y := c.found.page, c.found.year(i)
	old = p.liveDays(y, month, now)
	if y.days(month) == 0 {
		var added tally
		added.addMonths(key, 1)
		c.table.count(added)
	}
	y.setDays(month, old|b.Days)
	if old == 0 || p.expiry(y, month) < b.Expires {
		c.setExpiry(y, month, b.Expires)
	}
	return old
}

func (c *cursor) setExpiry(y *year, month int, expires engine.Deadline) {
	if y.label() == noLabel && expires == engine.Never {
		return
	}
	p := c.reshape()
	p.setExpiry(y, month, expires)
	c.table.noteExpiry(c.lane, p, expires)
}

// addYear adds an empty year at index i, and the user too if they are new.
func (c *cursor) addYear(i int, key yearKey) {
	l := c.lane
	if len(l.pages) == 0 {
		l.pages, l.listEpoch = []*page{{epoch: l.epoch, earliest: engine.Never}}, l.epoch
	}
	p := c.reshape()
	added := tally{bytes: savedYearSize}
	if c.found.page == nil {
		c.slotIndex = p.addUser(c.name, c.tag, key)
		added.bytes += int64(len(c.name) + savedUserSize)
	} else {
		p.addYear(c.slotIndex, i, key)
	}
	c.refresh()
	c.table.bytes.Add(added.bytes)
}

// clear takes away the days of b, and returns the days that their bucket had.
func (c *cursor) clear(b *Bucket, now engine.Deadline) (old Days) {
	yearNumber, month := splitMonth(b.Month)
	i, y := c.found.search(keyOf(yearNumber, b.Frozen))
	old = c.found.page.liveDays(y, month, now)
	if old&b.Days == 0 {
		return old
	}
	c.own()
	before := c.found.tally()
	c.found.year(i).setDays(month, old&^b.Days)
	c.prune(before)
	return old
}

// expire removes the buckets that have expired by some time, which for Never is all of them.
func (c *cursor) expire(upTo engine.Deadline) {
	if c.found.page == nil || c.found.earliest() > upTo {
		return
	}
	c.own()
	before := c.found.tally()
	for i := range c.found.len() {
		y := c.found.year(i)
		for month := range y.inUse().all {
			y.setDays(month, c.found.page.liveDays(y, month, upTo))
		}
	}
	c.prune(before)
}

// prune follows the removal of days. It removes the years that are left with none, and the user
// if that is all of them.
func (c *cursor) prune(before tally) {
	if c.found.tally().bytes == before.bytes {
		return // every month still has a day
	}
	p := c.reshape()
	if c.found.isEmpty() {
		p.removeUser(c.slotIndex)
		c.found = entry{}
	}
	for i := c.found.len() - 1; i >= 0; i-- {
		if c.found.year(i).inUse() == 0 {
			p.removeYear(c.slotIndex, i)
			c.refresh()
		}
	}
	after := c.found.tally()
	c.table.count(tally{after.months - before.months, after.bytes - before.bytes})
}

func (e entry) isEmpty() bool {
	for i := range e.len() {
		if e.year(i).inUse() != 0 {
			return false
		}
	}
	return true
}
