package buckets

import (
	"iter"
	"slices"
	"strings"
)

// A view is a table as it was at one moment. It copies nothing at first: a
// writer hands it the old value of a name just before changing that name, for as
// long as the view needs the name's shard.
type view[V Value[V]] struct {
	table  *Table[V]
	shards [shardCount]shardView[V]
}

// A shardView is guarded by its shard's lock.
type shardView[V Value[V]] struct {
	live map[string]V // the shard's map at the moment, which writers go on changing
	old  map[string]V // of the names changed since; nil for a name that is new

	behind bool     // at the moment, the shard had yet to be swept
	until  Deadline // up to this time
}

// An entry is a name and its value.
type entry[V any] struct {
	name  string
	value V
}

// preserve gives each view the value v of a name that is about to change.
func (s *shard[V]) preserve(name string, v V) {
	for _, view := range s.views {
		if _, kept := view.old[name]; kept {
			continue
		}
		if view.old == nil {
			view.old = map[string]V{}
		}
		view.old[strings.Clone(name)] = share(v)
	}
}

func (t *Table[V]) lockAll() {
	for i := range t.shards {
		t.shards[i].mu.Lock()
	}
}

func (t *Table[V]) unlockAll() {
	for i := range t.shards {
		t.shards[i].mu.Unlock()
	}
}

// view fixes the moment. The caller must close the result.
func (t *Table[V]) view() *view[V] {
	v := &view[V]{table: t}
	t.lockAll()
	defer t.unlockAll()
	for i := range t.shards {
		s := &t.shards[i]
		v.shards[i].live = s.values
		if s.behind.Load() {
			v.shards[i].behind = true
			v.shards[i].until = t.backlog.time()
		}
		s.views = append(s.views, &v.shards[i])
	}
	return v
}

// namesPerTurn is how many names a view reads before it lets writers in.
const namesPerTurn = 256

// gather returns what take makes of each value of shard i, in no order, in buf if
// that has room. It calls take under the shard's lock.
func gather[V Value[V], T any](v *view[V], i int, buf []entry[T], take func(V) T) []entry[T] {
	s, part := &v.table.shards[i], &v.shards[i]
	entries := buf[:0]
	add := func(name string, value V) {
		if value, ok := part.unexpired(value); ok {
			entries = append(entries, entry[T]{name, take(value)})
		}
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	read := 0
	for name, value := range part.live {
		if !part.changed(name) {
			add(name, value)
		}
		read++
		if read%namesPerTurn == 0 {
			s.mu.Unlock() // a writer that has waited a millisecond is handed the lock
			s.mu.Lock()
		}
	}
	// A name that changed after it was read is among the old ones too.
	entries = slices.DeleteFunc(entries, func(e entry[T]) bool { return part.changed(e.name) })
	for name, value := range part.old {
		add(name, value)
	}
	return entries
}

func (part *shardView[V]) changed(name string) bool {
	_, changed := part.old[name]
	return changed
}

// unexpired returns what had not expired of value at the moment, if there is any.
func (part *shardView[V]) unexpired(value V) (rest V, ok bool) {
	var none V
	if part.behind && value != none && value.Earliest() <= part.until {
		value = value.Share().Sweep(part.until)
	}
	return value, value != none
}

// release frees shard i's writers from keeping old values.
func (v *view[V]) release(i int) {
	s, part := &v.table.shards[i], &v.shards[i]
	s.mu.Lock()
	defer s.mu.Unlock()
	s.views = slices.DeleteFunc(s.views, func(other *shardView[V]) bool { return other == part })
	*part = shardView[V]{}
}

func (v *view[V]) close() {
	for i := range v.shards {
		v.release(i)
	}
}

// All yields the names and values that t has when the loop starts. The values
// are for reading only. The loop body may use t.
func (t *Table[V]) All() iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		v := t.view()
		defer v.close()
		var entries []entry[V]
		for i := range shardCount {
			entries = gather(v, i, entries, V.Share)
			v.release(i)
			for _, e := range entries {
				if !yield(e.name, e.value) {
					return
				}
			}
		}
	}
}

// Len returns the number of buckets at one moment.
func (t *Table[V]) Len() int {
	v := t.view()
	n := 0
	var lengths []entry[int]
	for i := range shardCount {
		lengths = gather(v, i, lengths, V.Len)
		v.release(i)
		for _, e := range lengths {
			n += e.value
		}
	}
	return n
}

// replace gives t the contents of from, which must not be used again.
func (t *Table[V]) replace(from *Table[V]) {
	t.lockAll()
	defer t.unlockAll()
	for i := range t.shards {
		s := &t.shards[i]
		s.values = from.shards[i].values
		s.views = nil // they keep the old map, which nobody writes again
		s.behind.Store(false)
		s.alarm.reset(from.shards[i].alarm.at())
		t.alarm.set(s.alarm.at())
	}
}
