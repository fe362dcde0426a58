package engine

import (
	"encoding/binary"
	"iter"
	"slices"

	"github.com/footfall/footfall/internal/snapshot"
)

// A packedTable holds small named values as bytes. A slot and its value take several
// hundred bytes; an entry here takes its own, and about five more.
//
// It is a hash table whose buckets are strings, each a few entries one after another:
//
//	kind's number │ space │ name │ expiry │ value
//
// A write makes its bucket anew, so a copy of the list of buckets is a snapshot.
type packedTable struct {
	buckets []string // a power of two of them
	kinds   []*Kind  // by number
	counts  []int64  // of each kind's entries
	len     int
}

// perBucket is the most entries that a bucket has on average.
const perBucket = 6

type packedEntry struct {
	kind    *Kind
	space   Space
	name    string
	expires Deadline
	value   string
}

func (e packedEntry) key() Key { return e.kind.Key(e.space, e.name) }

// bucketOf leaves out the bits of the hash that chose the stripe.
func (t *packedTable) bucketOf(hash uint64) *string {
	return &t.buckets[hash/nameStripes&uint64(len(t.buckets)-1)]
}

// cut returns the first entry of a bucket, and the rest.
func (t *packedTable) cut(bucket string) (e packedEntry, rest string) {
	e.kind, rest = t.kinds[bucket[0]], bucket[1:]
	space, rest := cutText(rest)
	e.space = Space(space)
	e.name, rest = cutText(rest)
	expires, rest := cutUvarint(rest)
	e.expires = longExpiry(expires)
	e.value, rest = cutText(rest)
	return e, rest
}

func cutUvarint(s string) (n uint64, rest string) {
	if s[0] < 0x80 {
		return uint64(s[0]), s[1:]
	}
	n, size := binary.Uvarint([]byte(s[:min(len(s), binary.MaxVarintLen64)]))
	return n, s[size:]
}

func cutText(s string) (text, rest string) {
	n, rest := cutUvarint(s)
	return rest[:n], rest[n:]
}

// locate returns a key's entry, and the parts of its bucket either side of it.
func (t *packedTable) locate(key *Key) (e packedEntry, before, after string, found bool) {
	if t.len == 0 || !key.Kind.Named {
		return e, "", "", false
	}
	bucket := *t.bucketOf(key.hash)
	for rest := bucket; rest != ""; rest = after {
		e, after = t.cut(rest)
		if e.name == key.Name && e.space == key.Space {
			return e, bucket[:len(bucket)-len(rest)], after, true
		}
	}
	return e, "", "", false
}

func (t *packedTable) get(key *Key) (packedEntry, bool) {
	e, _, _, found := t.locate(key)
	return e, found
}

// take is get, but removes the entry.
func (t *packedTable) take(key *Key) (packedEntry, bool) {
	e, before, after, found := t.locate(key)
	if !found {
		return e, false
	}
	*t.bucketOf(key.hash) = before + after
	t.counts[slices.Index(t.kinds, e.kind)]--
	t.len--
	if len(t.buckets) > 1 && t.len < len(t.buckets) {
		t.resize(len(t.buckets) / 2)
	}
	return e, true
}

// put adds an entry whose name is not in the table.
func (t *packedTable) put(e packedEntry, hash uint64) {
	if t.len >= perBucket*len(t.buckets) {
		t.resize(max(1, 2*len(t.buckets)))
	}
	number := slices.Index(t.kinds, e.kind)
	if number < 0 {
		number = len(t.kinds)
		t.kinds, t.counts = append(t.kinds, e.kind), append(t.counts, 0)
	}
	const typical = 128
	b := append(make([]byte, 0, typical), byte(number))
	b = snapshot.AppendText(b, string(e.space))
	b = snapshot.AppendText(b, e.name)
	b = binary.AppendUvarint(b, shortExpiry(e.expires))
	b = snapshot.AppendText(b, e.value)
	*t.bucketOf(hash) += string(b)
	t.counts[number]++
	t.len++
}

// shortExpiry gives Never, the usual expiry, the number that takes one byte.
func shortExpiry(d Deadline) uint64 {
	switch d {
	case Never:
		return 0
	case 0:
		return uint64(Never)
	}
	return uint64(d)
}

// longExpiry undoes shortExpiry.
func longExpiry(n uint64) Deadline { return Deadline(shortExpiry(Deadline(n))) }

func (t *packedTable) resize(buckets int) {
	old := t.buckets
	t.buckets = make([]string, buckets)
	for _, rest := range old {
		for rest != "" {
			e, after := t.cut(rest)
			*t.bucketOf(e.key().hash) += rest[:len(rest)-len(after)]
			rest = after
		}
	}
}

// entriesIn yields the entries of some buckets.
func (t *packedTable) entriesIn(buckets ...string) iter.Seq[packedEntry] {
	return func(yield func(packedEntry) bool) {
		for _, rest := range buckets {
			for rest != "" {
				var e packedEntry
				if e, rest = t.cut(rest); !yield(e) {
					return
				}
			}
		}
	}
}

// frozen returns the entries as they are now, to be read with no lock.
func (t *packedTable) frozen() iter.Seq[packedEntry] {
	copied := packedTable{kinds: slices.Clone(t.kinds)}
	return copied.entriesIn(slices.Clone(t.buckets)...)
}
