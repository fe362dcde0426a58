package streaks

import (
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
)

// To each operation here, a bucket that has expired by Head.Now does not exist.

// Set is SETBIT on one day.
//
// Setting a day makes its bucket if need be, and keeps the bucket until Expires or its own
// expiry, whichever is later. Clearing one makes no bucket and changes no expiry, and
// removes a bucket that it leaves with no day.
type Set struct {
	engine.Head
	User    string
	Date    civil.Date
	Frozen  bool // the day is a frozen one, not a check-in
	Value   bool
	Expires engine.Deadline // after Now

	Was bool // the result: the day's old value
}

func (op *Set) bucket() Bucket {
	return Bucket{op.User, buckets.MonthOf(op.Date), op.Frozen, OneDay(op.Date.Day), op.Expires}
}

// Repeats implements [engine.Op].
func (op *Set) Repeats(v engine.Value) bool {
	c := v.(*table).read(op.User)
	defer c.close()
	return op.repeatsAt(&c)
}

func (op *Set) repeatsAt(c *cursor) bool {
	b := op.bucket()
	days, expires := c.entry().bucket(b.Month, b.Frozen, op.Now)
	op.Was = days&b.Days != 0
	if !op.Value {
		return !op.Was
	}
	return op.Was && expires >= op.Expires
}

// Apply implements [engine.Op].
func (op *Set) Apply(v engine.Value) error {
	c := v.(*table).edit(op.User)
	defer c.close()
	op.applyAt(&c)
	return nil
}

func (op *Set) applyAt(c *cursor) {
	b := op.bucket()
	if op.Value {
		op.Was = c.add(&b, op.Now)&b.Days != 0
	} else {
		op.Was = c.clear(&b, op.Now)&b.Days != 0
	}
}

// Record is a [Set] of a check-in, and a read of the same user's months in one atomic step.
type Record struct {
	Set
	From, To buckets.Month // From is not after To

	// History is the result, from just before the write or just after it. It ends with To.
	// It starts with From, or with any month before To that has no day of either sort, since
	// no streak crosses such a month.
	History History

	window window
	room   [2][firstLook + 1]Days // for most histories
}

// Repeats implements [engine.Op].
func (op *Record) Repeats(v engine.Value) bool {
	c := v.(*table).read(op.User)
	defer c.close()
	if !op.repeatsAt(&c) {
		return false
	}
	op.readAt(&c)
	return true
}

// Apply implements [engine.Op].
func (op *Record) Apply(v engine.Value) error {
	c := v.(*table).edit(op.User)
	defer c.close()
	op.applyAt(&c)
	op.readAt(&c)
	return nil
}

func (op *Record) readAt(c *cursor) {
	op.History = History{op.room[0][:0], op.room[1][:0]}
	c.entry().recent(&op.History, op.To-1, op.To, op.Now)
}

// Forget removes all of a user's buckets, even those that have expired.
type Forget struct {
	engine.Head
	User string
}

// size returns about how many saved bytes the user takes, which is zero if they are not in v.
func (op *Forget) size(v engine.Value) int64 {
	c := v.(*table).read(op.User)
	defer c.close()
	return c.entry().tally().bytes
}

// Repeats implements [engine.Op].
func (op *Forget) Repeats(v engine.Value) bool { return op.size(v) == 0 }

// Prepare implements [engine.Op].
func (op *Forget) Prepare(tx engine.Tx) error {
	op.Freed = op.size(tx.Safe())
	return nil
}

// Apply implements [engine.Op].
func (op *Forget) Apply(v engine.Value) error {
	c := v.(*table).edit(op.User)
	defer c.close()
	c.expire(engine.Never)
	return nil
}

// A Bucket is one month of a user's check-ins, or of their frozen days.
type Bucket struct {
	User    string
	Month   buckets.Month // of a valid date
	Frozen  bool
	Days    Days
	Expires engine.Deadline
}

// isLive reports whether the bucket exists at some time.
func (b *Bucket) isLive(now engine.Deadline) bool { return b.Days != 0 && b.Expires > now }

// Import merges buckets in, so doing it again changes nothing. Days are ORed, and a bucket
// keeps the later of its two expiries. One that has no day or has expired is skipped.
type Import struct {
	engine.Head
	Buckets []Bucket
}

// Repeats implements [engine.Op].
func (op *Import) Repeats(v engine.Value) bool {
	for i := range op.Buckets {
		b := &op.Buckets[i]
		c := v.(*table).read(b.User)
		days, expires := c.entry().bucket(b.Month, b.Frozen, op.Now)
		c.close()
		if b.isLive(op.Now) && (b.Days&^days != 0 || expires < b.Expires) {
			return false
		}
	}
	return true
}

// Apply implements [engine.Op].
func (op *Import) Apply(v engine.Value) error {
	for i := range op.Buckets {
		v.(*table).merge(&op.Buckets[i], op.Now)
	}
	return nil
}

// merge imports one bucket.
func (t *table) merge(b *Bucket, now engine.Deadline) {
	if b.isLive(now) {
		c := t.edit(b.User)
		c.add(b, now)
		c.close()
	}
}
