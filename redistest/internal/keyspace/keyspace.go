// Package keyspace holds the fake's keys: their values, when they expire, and
// the one way in which a change to them becomes known.
//
//	a command edits:   Put, SetExpiry, Remove, or a value in place
//	and then says so:  Changed(key, event)
//	                     ├─ tells the Observer: WATCH, tracking, blocked clients, events
//	                     └─ drops the value, if it is a container and now empty
//
// Keys expire in [Space.Tick], before a command runs, so no command meets one
// that has. Nothing here is safe for concurrent use.
package keyspace

import "math"

const (
	// Databases is how many databases a Space has.
	Databases = 16
	// NoExpiry is the expiry of a key that has none.
	NoExpiry = -1
	// Never is later than any time. Times are in Unix milliseconds.
	Never int64 = math.MaxInt64
)

// A Value is what a key holds.
type Value interface {
	Type() string     // as TYPE gives it
	Encoding() string // as OBJECT ENCODING gives it
	Clone() Value
}

// A Container is a value whose key goes with its last item.
type Container interface {
	Value
	Empty() bool
}

// An Expirer is a value whose fields expire by themselves.
type Expirer interface {
	Value
	NextExpiry() int64         // the last millisecond in which every field is alive, or Never
	Expire(now int64) []string // drops the fields whose last millisecond is before now, and names them
}

// A Key is a name in one database.
type Key struct {
	DB   *DB
	Name string
}

// An Observer hears of every change to a Space.
type Observer interface {
	// KeyChanged reports an event on one key.
	KeyChanged(Key, Event)
	// KeysReplaced reports that all of db's keys were flushed or swapped.
	// Affected tells the names that it had before, or has now.
	KeysReplaced(db *DB, affected func(name string) bool)
}

// A Space is the databases of one server.
type Space struct {
	// NoTouch keeps reads from counting as uses of a key, for its idle time.
	NoTouch bool
	// ExpiredKeys counts the keys that have expired.
	ExpiredKeys int64

	dbs      [Databases]DB
	observer Observer
	now      int64
	ttlNow   int64 // the time that expiries are compared with
	soonest  int64 // nothing expires before this millisecond is over
}

// New returns an empty Space.
func New(o Observer) *Space {
	s := &Space{observer: o, soonest: Never}
	for i := range s.dbs {
		s.dbs[i].space, s.dbs[i].index = s, i
	}
	return s
}

// DB returns database i.
func (s *Space) DB(i int) *DB { return &s.dbs[i] }

// Now returns the time of the latest Tick.
func (s *Space) Now() int64 { return s.now }

// TTLNow returns the time of the latest Tick on the clock that TTLs follow.
func (s *Space) TTLNow() int64 { return s.ttlNow }

// NextExpiry returns a time up to and including which nothing expires, or Never.
func (s *Space) NextExpiry() int64 { return s.soonest }

// Tick sets the time, and deletes the keys and fields that have expired.
func (s *Space) Tick(now, ttlNow int64) {
	s.now, s.ttlNow = now, ttlNow
	s.expireBefore(ttlNow)
}

// EndMillisecond deletes the keys and fields that are in their last millisecond.
func (s *Space) EndMillisecond() { s.expireBefore(s.ttlNow + 1) }

func (s *Space) expireBefore(now int64) {
	if now <= s.soonest {
		return
	}
	s.soonest = Never
	for i := range s.dbs {
		next := s.dbs[i].expireDue(now)
		s.soonest = min(s.soonest, next)
	}
}

// Swap exchanges the contents of two databases.
func (s *Space) Swap(a, b *DB) {
	if a == b {
		return
	}
	a.contents, b.contents = b.contents, a.contents
	inEither := func(name string) bool { return a.Has(name) || b.Has(name) }
	s.observer.KeysReplaced(a, inEither)
	s.observer.KeysReplaced(b, inEither)
}
