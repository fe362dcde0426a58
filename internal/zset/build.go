package zset

import (
	"cmp"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/footfall/footfall/internal/attrs"
)

// An Entry is a member and its score, outside any set.
type Entry struct {
	Member string
	Score  float64
}

// Build returns the set that putting the entries one by one would give. Unless a
// member repeats, it fills each block in turn, with no search and no split.
func Build(entries []Entry) *Set {
	s := new(Set)
	s.tables.reserve(len(entries))
	for run := range slices.Chunk(sorted(entries), roomyBlock) {
		if !s.appendBlock(run) {
			return putEach(entries)
		}
	}
	return s
}

// A Loader builds a set from entries that come in order, and holds only one
// block's worth of them at a time.
type Loader struct {
	set    *Set
	run    []Entry
	attrs  []attrs.Packed // beside the run
	draft  attrs.Table    // where each table grows, so that the set gets a copy with no slack
	last   key
	failed bool
}

// NewLoader returns a Loader that expects n entries.
func NewLoader(n int) *Loader {
	l := &Loader{set: new(Set), last: key{score: math.Inf(-1)}}
	l.set.tables.reserve(n)
	return l
}

// Add takes the next entry, whose score must be finite. The finished set keeps a,
// but no reference to the member.
func (l *Loader) Add(e Entry, a attrs.Packed) {
	k := key{e.Score, e.Member}
	l.failed = l.failed || !l.last.less(k)
	l.last, l.run, l.attrs = k, append(l.run, e), append(l.attrs, a)
	if len(l.run) == roomyBlock {
		l.flush()
	}
}

func (l *Loader) flush() {
	l.failed = l.failed || len(l.run) > 0 && !l.set.appendBlock(l.run)
	if !l.failed && slices.ContainsFunc(l.attrs, func(a attrs.Packed) bool { return a != "" }) {
		l.draft.Fill(l.attrs)
		l.set.blocks[l.set.last].attrs = l.draft.Clone()
	}
	l.run, l.attrs = l.run[:0], l.attrs[:0]
}

// Detach copies the members that l still refers to, so the caller can reuse their memory.
func (l *Loader) Detach() {
	for i := range l.run {
		l.run[i].Member = strings.Clone(l.run[i].Member)
	}
	l.last.member = strings.Clone(l.last.member)
}

// Finish returns the set. It is not ok if a member came twice or out of order.
func (l *Loader) Finish() (set *Set, ok bool) {
	l.flush()
	return l.set, !l.failed
}

func putEach(entries []Entry) *Set {
	s := new(Set)
	for _, e := range entries {
		s.Put(e.Member, e.Score)
	}
	return s
}

// appendBlock adds a block of sorted entries that are above all the others. If a
// member repeats it returns false, and leaves s of no use.
func (s *Set) appendBlock(run []Entry) bool {
	prefetchMembers(run)
	var hashes [roomyBlock]hash
	size := 0
	for i, e := range run {
		hashes[i] = hashOf(e.Member)
		size += sizeOf(e.Member)
	}
	s.tables.prefetch(hashes[:len(run)])

	if s.len == 0 {
		s.start()
	} else {
		s.addBlock(s.blocks[s.last], key{run[0].Score, run[0].Member})
	}
	b := s.blocks[s.last]
	b.reserve(len(run))
	b.repack(size)
	for i, e := range run {
		if s.find(hashes[i], e.Member).Valid() {
			return false
		}
		b.append(hashes[i], key{e.Score, e.Member}, "")
		s.tables.insert(hashes[i], b.id)
	}
	s.len += len(run)
	s.ranks.add(b.id, len(run))
	return true
}

// prefetchMembers loads the members of a run, which sorting has scattered, as
// [shards.prefetch] loads slots.
func prefetchMembers(run []Entry) {
	var sum byte
	for _, e := range run {
		if e.Member != "" {
			sum += e.Member[0]
		}
	}
	runtime.KeepAlive(sum)
}

// sorted returns the entries by score and then member, and leaves its argument as
// it is.
func sorted(entries []Entry) []Entry {
	inOrder := slices.IsSortedFunc(entries, func(a, b Entry) int {
		if a.Score != b.Score {
			return cmp.Compare(a.Score, b.Score)
		}
		return cmp.Compare(a.Member, b.Member)
	})
	if inOrder {
		return entries
	}
	result := make([]Entry, len(entries))
	for i, item := range sortedOrder(entries) {
		result[i] = entries[item.index]
	}
	return result
}

// A sortItem stands for an entry while it is sorted.
type sortItem struct {
	bits  uint64 // in the same order as the scores
	index int
}

// sortedOrder sorts entries by score and then member. It is a radix sort, which is
// several times as quick as comparing them.
func sortedOrder(entries []Entry) []sortItem {
	items, spare := make([]sortItem, len(entries)), make([]sortItem, len(entries))
	var differing uint64
	for i, e := range entries {
		items[i] = sortItem{orderedBits(e.Score), i}
		differing |= items[i].bits ^ items[0].bits
	}
	for shift := 0; differing>>shift != 0; shift += digitBits {
		dealByDigit(spare, items, shift)
		items, spare = spare, items
	}

	byMember := func(a, b sortItem) int { return cmp.Compare(entries[a.index].Member, entries[b.index].Member) }
	for rest := items; len(rest) > 0; {
		tied := 1
		for tied < len(rest) && rest[tied].bits == rest[0].bits {
			tied++
		}
		if tied > 1 {
			slices.SortFunc(rest[:tied], byMember)
		}
		rest = rest[tied:]
	}
	return items
}

// orderedBits returns an integer that is larger for a larger score.
func orderedBits(score float64) uint64 {
	const sign = 1 << 63
	if score < 0 {
		return ^math.Float64bits(score)
	}
	return math.Float64bits(score) | sign
}

const digitBits = 10

// dealByDigit copies src to dst in the order of one digit. Equal digits keep their order.
func dealByDigit(dst, src []sortItem, shift int) {
	var next [1 << digitBits]int
	digit := func(item sortItem) uint64 { return item.bits >> shift % uint64(len(next)) }
	for _, item := range src {
		next[digit(item)]++
	}
	start := 0
	for d, count := range next {
		next[d] = start
		start += count
	}
	for _, item := range src {
		d := digit(item)
		dst[next[d]] = item
		next[d]++
	}
}
