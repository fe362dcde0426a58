package attendance

import (
	"encoding/binary"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/snapshot"
)

// Mark is SETBIT … 1 on a scope's day. A day that has expired by Head.Now starts afresh. The
// day keeps the later of its own expiry and Expires.
type Mark struct {
	engine.Head
	Scope   string
	User    int64 // from 0 to MaxUser
	Date    civil.Date
	Expires engine.Deadline // after Head.Now; may be Never

	Was bool // the bit was set already
}

// Repeats implements [engine.Op].
func (op *Mark) Repeats(value engine.Value) bool {
	was, expires := value.(*Value).has(op.Scope, op.User, op.Date, op.Now)
	op.Was = was
	return was && expires >= op.Expires
}

// AppendRecord implements [engine.Op].
func (op *Mark) AppendRecord(b []byte) []byte {
	b = buckets.AppendDate(appendUser(append(b, opMark), op.Scope, op.User), op.Date)
	return binary.AppendVarint(buckets.AppendExpiry(b, op.Expires), int64(op.Now))
}

// Apply implements [engine.Op].
func (op *Mark) Apply(value engine.Value) error {
	s := value.(*Value).shards.Lock(op.Scope)
	defer s.Unlock()
	day, _ := s.Content.Ensure(s.Content.Edit(op.Scope, op.Now), buckets.DateKey(op.Date), op.Expires)
	was, grown := day.set(op.User, true)
	s.Content.Grow(grown)
	op.Was = was
	return nil
}

// Unmark clears a user's bit in a scope's day, if it is set and the day has not expired by
// Head.Now. It never makes or lengthens a day, and leaves its expiry as it is.
type Unmark struct {
	engine.Head
	Scope string
	User  int64 // from 0 to MaxUser
	Date  civil.Date

	Was bool // the bit was set
}

// Repeats implements [engine.Op].
func (op *Unmark) Repeats(value engine.Value) bool {
	op.Was, _ = value.(*Value).has(op.Scope, op.User, op.Date, op.Now)
	return !op.Was
}

// Prepare implements [engine.Op].
func (op *Unmark) Prepare(tx engine.Tx) error {
	op.Freed = 0
	if !op.Repeats(tx.Safe()) {
		op.Freed = markSize
	}
	return nil
}

// AppendRecord implements [engine.Op].
func (op *Unmark) AppendRecord(b []byte) []byte {
	b = buckets.AppendDate(appendUser(append(b, opUnmark), op.Scope, op.User), op.Date)
	return binary.AppendVarint(b, int64(op.Now))
}

// Apply implements [engine.Op].
func (op *Unmark) Apply(value engine.Value) error {
	op.Was = false
	s := value.(*Value).shards.Find(op.Scope)
	if s == nil {
		return nil
	}
	defer s.Unlock()
	day := s.Content.Change(op.Scope).Find(buckets.DateKey(op.Date), op.Now)
	op.Was = day != nil && unset(&s.Content, &day.Value, op.User)
	return nil
}

// unset clears a user's bit in one of a table's days, and reports whether it was set.
func unset(t *table, day *users, user int64) (was bool) {
	if !day.has(user) {
		return false
	}
	_, grown := day.set(user, false)
	t.Grow(grown)
	return true
}

// Forget is [Unmark] for every day of a scope. It is never in a batch.
type Forget struct {
	engine.Head
	Scope string
	User  int64 // from 0 to MaxUser
}

// marks returns how many bits op would clear.
func (op *Forget) marks(value engine.Value) (n int64) {
	s := value.(*Value).shards.Find(op.Scope)
	if s == nil {
		return 0
	}
	defer s.Unlock()
	for _, day := range s.Content.Get(op.Scope) {
		if day.Value.has(op.User) {
			n++
		}
	}
	return n
}

// Repeats implements [engine.Op].
func (op *Forget) Repeats(value engine.Value) bool { return op.marks(value) == 0 }

// Prepare implements [engine.Op].
func (op *Forget) Prepare(tx engine.Tx) error {
	op.Freed = markSize * op.marks(tx.Safe())
	return nil
}

// AppendRecord implements [engine.Op].
func (op *Forget) AppendRecord(b []byte) []byte {
	return appendUser(append(b, opForget), op.Scope, op.User)
}

// Apply implements [engine.Op].
func (op *Forget) Apply(value engine.Value) error {
	s := value.(*Value).shards.Find(op.Scope)
	if s == nil {
		return nil
	}
	defer s.Unlock()
	days := s.Content.Change(op.Scope)
	for i := range days {
		unset(&s.Content, &days[i].Value, op.User)
	}
	return nil
}

// An Item is one day of one scope.
type Item struct {
	Scope   string
	Date    civil.Date // valid
	Users   *bitmap.Bitmap
	Expires engine.Deadline
}

// Import merges days as BITOP OR does, so doing it again changes nothing. A day keeps the
// later of the two expiries. An item is skipped if it has expired by Head.Now, or its bitmap
// has no length. Import leaves the items as they are, and is never in a batch.
type Import struct {
	engine.Head
	Items []Item
}

// AppendRecord implements [engine.Op].
func (op *Import) AppendRecord(b []byte) []byte {
	var w bitmapWriter
	b = binary.AppendVarint(append(b, opImport), int64(op.Now))
	for _, item := range op.Items {
		b = buckets.AppendDate(snapshot.AppendText(b, item.Scope), item.Date)
		b = w.append(buckets.AppendExpiry(b, item.Expires), item.Users)
	}
	return b
}

// Apply implements [engine.Op].
func (op *Import) Apply(value engine.Value) error {
	for _, item := range op.Items {
		if item.Expires > op.Now && item.Users.Len() > 0 {
			value.(*Value).merge(item, op.Now)
		}
	}
	return nil
}

func (v *Value) merge(item Item, now engine.Deadline) {
	incoming := split(item.Users)
	s := v.shards.Lock(item.Scope)
	defer s.Unlock()
	day, _ := s.Content.Ensure(s.Content.Edit(item.Scope, now), buckets.DateKey(item.Date), item.Expires)
	before := day.Size()
	day.merge(incoming)
	s.Content.Grow(day.Size() - before)
}

// free drops the days of some scopes that expire by a time.
type free struct {
	engine.Head
	until  engine.Deadline
	scopes []string
}

func (op *free) AppendRecord(b []byte) []byte {
	return buckets.AppendNames(binary.AppendVarint(append(b, opFree), int64(op.until)), op.scopes)
}

func (op *free) Apply(value engine.Value) error {
	for _, scope := range op.scopes {
		if s := value.(*Value).shards.Find(scope); s != nil {
			s.Content.Free(scope, op.until)
			s.Unlock()
		}
	}
	return nil
}
