package footfall

import (
	"fmt"
	"iter"
	"slices"

	"github.com/footfall/footfall/internal/journal"
)

// A DB is a map of values, kept by one journal. A key is a kind's byte and then
// a name. A value comes into being with its first write, so a name that is only
// read costs nothing.
//
//	Index("shops") ─ "ishops" ─┐
//	Streaks()      ─ "s"      ─┼─ value ─ records and checkpoints ─ journal.Log
//	Stream("jobs") ─ "xjobs"  ─┘
//
// Each kind has a file of its own, and a line in newValue. Most are a [logged].

// A kind is the first byte of a key. Files hold it, so it never changes.
type kind byte

const (
	kindAttendance kind = 'a'
	kindFleet      kind = 'f'
	kindIndex      kind = 'i'
	kindRoster     kind = 'r'
	kindStreaks    kind = 's'
	kindVisitors   kind = 'v'
	kindStream     kind = 'x'
)

func keyOf(k kind, name string) string { return string(rune(k)) + name }

// A value is what a DB holds under one key.
type value interface {
	// load fills a new value from a file.
	load(journal.Value) error

	// save writes the value as of one moment, while writes go on.
	save(s *journal.Saver, key string) error

	// count adds the value to the figures.
	count(*Stats)

	// close ends any call that is waiting on the value.
	close()
}

// newValue returns an empty value for a key, or nil if its kind is unknown.
func (db *DB) newValue(key string) value {
	switch kind(key[0]) {
	case kindStream:
		return db.newKeptStream(key)
	case kindStreaks:
		return &logged{contents: new(streaks)}
	case kindAttendance:
		return &logged{contents: new(attendance)}
	case kindRoster:
		return &logged{contents: new(roster)}
	case kindVisitors:
		return &logged{contents: new(visitors)}
	case kindFleet:
		return &logged{contents: new(members)}
	case kindIndex:
		return &logged{contents: new(points)}
	}
	return nil
}

// find returns the value of a key, or nil if it has none.
func (db *DB) find(key string) value {
	found, _ := db.values.Load(key)
	v, _ := found.(value)
	return v
}

// ensure returns the value of a key, which it makes if need be.
func (db *DB) ensure(key string) value {
	if v := db.find(key); v != nil {
		return v
	}
	v, _ := db.values.LoadOrStore(key, db.newValue(key))
	return v.(value)
}

// all yields each key once, with its value, and holds no call up. It may miss a
// value that is made meanwhile.
func (db *DB) all() iter.Seq2[string, value] {
	return func(yield func(string, value) bool) {
		db.values.Range(func(key, v any) bool { return yield(key.(string), v.(value)) })
	}
}

// names returns those of one kind's values, in order.
func (db *DB) names(k kind) []string {
	var names []string
	for key := range db.all() {
		if kind(key[0]) == k {
			names = append(names, key[1:])
		}
	}
	slices.Sort(names)
	return names
}

// A state is a DB as its journal sees it.
type state struct{ db *DB }

func (s state) Load(saved journal.Value) error {
	if saved.Key == "" {
		return fmt.Errorf("%w: a value has no key", ErrCorrupt)
	}
	v := s.db.newValue(saved.Key)
	if v == nil {
		return fmt.Errorf("%w: its kind is unknown", ErrVersion)
	}
	if err := v.load(saved); err != nil {
		return err
	}
	s.db.values.Store(saved.Key, v)
	s.db.dropIfEmpty(saved.Key, v)
	return nil
}

func (s state) Save(saver *journal.Saver) error {
	for key, v := range s.db.all() {
		if err := v.save(saver, key); err != nil {
			return err
		}
	}
	return nil
}
