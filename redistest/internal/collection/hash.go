package collection

import (
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/footfall/footfall/internal/zset"
	"github.com/footfall/footfall/redistest/internal/keyspace"
	"github.com/footfall/footfall/redistest/internal/scanmap"
)

// A Hash maps names to values, each of which may expire. The zero Hash is empty.
type Hash struct {
	// A small hash has the fields that expire first, soonest first, and then the
	// others in the order they came.
	small []Field
	timed bool // a command has dealt with its expiry, which changes its encoding

	large    *scanmap.Map[string] // nil while it is small
	expiries *zset.Set            // the fields of a large hash that expire
}

// A Field is one entry of a Hash.
type Field struct {
	Name, Value string
	Expires     int64 // Unix milliseconds up to MaxExpiry, or Never
}

const (
	// Never is the expiry of a field that has none.
	Never = keyspace.Never
	// MaxExpiry is the latest time at which Redis lets a field expire.
	MaxExpiry int64 = 1<<46 - 1
)

// Type returns the name that TYPE gives.
func (*Hash) Type() string { return "hash" }

// Empty reports whether there are no entries.
func (h *Hash) Empty() bool { return h.Len() == 0 }

// Encoding returns the name that OBJECT ENCODING gives.
func (h *Hash) Encoding() string {
	switch {
	case h.large != nil:
		return "hashtable"
	case h.timed:
		return "listpackex"
	}
	return "listpack"
}

// Len returns the number of fields.
func (h *Hash) Len() int {
	if h.large != nil {
		return h.large.Len()
	}
	return len(h.small)
}

// find returns the index of a field in a small hash, or -1.
func (h *Hash) find(name string) int {
	for i := range h.small {
		if h.small[i].Name == name {
			return i
		}
	}
	return -1
}

// Get returns the value of a field.
func (h *Hash) Get(name string) (value string, ok bool) {
	if h.large != nil {
		return h.large.Get(name)
	}
	i := h.find(name)
	if i < 0 {
		return "", false
	}
	return h.small[i].Value, true
}

// All yields the names and values. The hash must not change meanwhile.
func (h *Hash) All() iter.Seq2[string, string] {
	if h.large != nil {
		return h.large.All()
	}
	return func(yield func(name, value string) bool) {
		for _, f := range h.small {
			if !yield(f.Name, f.Value) {
				return
			}
		}
	}
}

// Members yields the names.
func (h *Hash) Members() iter.Seq[string] { return keys(h.All()) }

// Expect settles the encoding for names and values, in turn, that are about to
// be written. Like Redis, it takes every name for a new one.
func (h *Hash) Expect(pairs []string, limits Limits) {
	for _, text := range pairs {
		if !limits.holds(len(pairs)/2, text) {
			h.enlarge()
		}
	}
}

// Set writes a field that never expires, and reports whether it is new.
func (h *Hash) Set(name, value string, limits Limits) (added bool) {
	added = h.Update(name, value, limits)
	if !added && h.NextExpiry() != Never {
		h.SetExpiry(name, Never)
	}
	return added
}

// Update is Set, except that a field keeps the expiry that it has.
func (h *Hash) Update(name, value string, limits Limits) (added bool) {
	if len(name) > limits.Value || len(value) > limits.Value {
		h.enlarge()
	}
	if h.large != nil {
		return h.large.Put(name, value)
	}
	i := h.find(name)
	if i >= 0 {
		h.small[i].Value = value
	} else {
		h.small = append(h.small, Field{name, value, Never})
	}
	if len(h.small) > limits.Entries {
		h.enlarge()
	}
	return i < 0
}

// Delete removes a field, and reports whether it was there.
func (h *Hash) Delete(name string) bool {
	if h.large != nil {
		h.expiries.Remove(name)
		return h.large.Delete(name)
	}
	i := h.find(name)
	if i >= 0 {
		h.small = slices.Delete(h.small, i, i+1)
	}
	return i >= 0
}

func (h *Hash) enlarge() {
	if h.large != nil {
		return
	}
	h.large, h.expiries = new(scanmap.Map[string]), new(zset.Set)
	for _, f := range h.small {
		h.large.Put(f.Name, f.Value)
		h.SetExpiry(f.Name, f.Expires)
	}
	h.small = nil
}

// AllowExpiry changes the encoding as a command that might set an expiry does,
// even if it then sets none.
func (h *Hash) AllowExpiry() { h.timed = true }

// Expiry returns when a field expires, and whether there is such a field.
func (h *Hash) Expiry(name string) (expires int64, ok bool) {
	if h.large == nil {
		i := h.find(name)
		if i < 0 {
			return Never, false
		}
		return h.small[i].Expires, true
	}
	if at, ok := h.expiries.Score(name); ok {
		return int64(at), true
	}
	_, ok = h.large.Get(name)
	return Never, ok
}

// SetExpiry sets when a field, which must exist, expires.
func (h *Hash) SetExpiry(name string, expires int64) {
	h.timed = h.timed || expires != Never
	switch {
	case h.large == nil:
		h.reorder(h.find(name), expires)
	case expires == Never:
		h.expiries.Remove(name)
	default:
		h.expiries.Put(name, float64(expires))
	}
}

// reorder gives field i of a small hash a new expiry, and moves it ahead of all
// that expire no sooner, or to the very end if it no longer expires.
func (h *Hash) reorder(i int, expires int64) {
	f := h.small[i]
	if f.Expires == Never && expires == Never {
		return
	}
	f.Expires = expires
	h.small = slices.Delete(h.small, i, i+1)
	at := slices.IndexFunc(h.small, func(other Field) bool { return other.Expires >= expires })
	if at < 0 || expires == Never {
		at = len(h.small)
	}
	h.small = slices.Insert(h.small, at, f)
}

// soonest returns the field that expires first. Its time is Never if none does.
func (h *Hash) soonest() (name string, expires int64) {
	switch {
	case len(h.small) > 0:
		return h.small[0].Name, h.small[0].Expires
	case h.large != nil && h.expiries.Len() > 0:
		first := h.expiries.First()
		return first.Member(), int64(first.Score())
	}
	return "", Never
}

// NextExpiry returns the earliest expiry of any field, or Never.
func (h *Hash) NextExpiry() int64 {
	_, expires := h.soonest()
	return expires
}

// Expire removes the fields whose time is before now, and returns their names.
func (h *Hash) Expire(now int64) (names []string) {
	for {
		name, expires := h.soonest()
		if expires >= now {
			return names
		}
		h.Delete(name)
		names = append(names, name)
	}
}

// Clone returns an independent copy of h.
func (h *Hash) Clone() keyspace.Value {
	if h.large != nil {
		return &Hash{timed: h.timed, large: new(h.large.Clone()), expiries: h.expiries.Clone()}
	}
	return &Hash{timed: h.timed, small: slices.Clone(h.small)}
}

// Random returns the name of any field of a hash that is not empty.
func (h *Hash) Random(r *rand.Rand) string {
	if h.large != nil {
		return randomKey(h.large, r)
	}
	return h.small[r.IntN(len(h.small))].Name
}
