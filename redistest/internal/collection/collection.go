// Package collection has the fake's hashes, sets, lists and sorted sets.
//
// Redis keeps a small collection in one flat array (a listpack, or an intset for
// integers) and moves it to a larger structure once it outgrows a limit. A
// client can tell: OBJECT ENCODING names the form, a small collection has an
// order, and a scan returns a small one whole. So each type here changes form
// when Redis's does. The limits are settings, which come with each write.
//
// Nothing here knows of keys, replies or locks.
package collection

import (
	"iter"
	"math/rand/v2"

	"github.com/footfall/footfall/redistest/internal/resp"
	"github.com/footfall/footfall/redistest/internal/scanmap"
)

// Limits say how large a collection may grow as a listpack.
type Limits struct {
	Entries int // fields or members
	Value   int // bytes in any one string
}

// holds reports whether a listpack may hold n entries, with text among them.
func (l Limits) holds(n int, text string) bool {
	return n <= l.Entries && len(text) <= l.Value
}

// asInt returns the integer that Redis would store in place of text.
func asInt(text string) (int64, bool) {
	for i := range len(text) {
		if isDigit := text[i]-'0' <= 9; !isDigit && text[i] != '-' {
			return 0, false // a failed parse would allocate its error
		}
	}
	return resp.ParseInt(text)
}

// keys yields the first of each pair.
func keys[V any](pairs iter.Seq2[string, V]) iter.Seq[string] {
	return func(yield func(string) bool) {
		for key := range pairs {
			if !yield(key) {
				return
			}
		}
	}
}

// randomKey returns any key of a map that is not empty.
func randomKey[V any](m *scanmap.Map[V], r *rand.Rand) string {
	key, _ := m.At(r.IntN(m.Len()))
	return key
}
