package zset

import (
	"bytes"
	"slices"
	"sort"

	"github.com/footfall/footfall/internal/attrs"
)

// A blockID is the number of a block within its set.
type blockID uint32

const (
	noBlock    blockID = iota
	firstBlock         // a merge keeps the left block, so the first never changes
)

// growth is the room that a full block gains. Doubling would leave a quarter of
// the set's memory empty.
const growth = 24

// A block is a sorted run of entries. Between calls, none is empty.
type block struct {
	scores  []float64
	ceiling float64 // the score of the next block's floor, or +Inf
	id      blockID
	next    blockID
	attrs   *attrs.Table // a row for each entry; nil if none has attributes
	floor   key          // no entry is below it, and every entry of the block before is

	refs  []nameRef // beside each score, where its member is
	marks []byte    // and a byte of the member's hash, to find it by
	names names

	era uint64 // of the set, when it made this block
}

// A key is a place in the order of the set.
type key struct {
	score  float64
	member string
}

func (k key) less(l key) bool {
	return k.score < l.score || k.score == l.score && k.member < l.member
}

func (b *block) len() int            { return len(b.scores) }
func (b *block) member(i int) string { return b.names.get(b.refs[i]) }
func (b *block) key(i int) key       { return key{b.scores[i], b.member(i)} }

// surrounds reports whether every entry with this score belongs in b.
func (b *block) surrounds(score float64) bool { return b.floor.score < score && score < b.ceiling }

// indexOf returns the index of member, or -1.
func (b *block) indexOf(h hash, member string) int {
	for i := 0; ; i++ {
		skipped := bytes.IndexByte(b.marks[i:], h.mark())
		if skipped < 0 {
			return -1
		}
		i += skipped
		if b.member(i) == member {
			return i
		}
	}
}

// search returns the index of the first entry that is not below k.
func (b *block) search(k key) int {
	i := countBelow(b.scores, k.score)
	if k.member == "" || i == b.len() || b.scores[i] != k.score {
		return i
	}
	tied := sort.Search(b.len()-i, func(j int) bool { return !b.key(i + j).less(k) })
	return i + tied
}

// countBelow returns how many of the sorted scores are below limit. It strides
// and then steps, which mispredicts twice where bisection would seven times.
func countBelow(scores []float64, limit float64) int {
	const stride = 12
	i := 0
	for i+stride <= len(scores) && scores[i+stride-1] < limit {
		i += stride
	}
	for i < len(scores) && scores[i] < limit {
		i++
	}
	return i
}

// append adds an entry at the end, whether or not it belongs there.
func (b *block) append(h hash, k key, a attrs.Packed) {
	if b.len() == cap(b.scores) {
		b.reserve(min(b.len()+1, growth))
	}
	if !b.names.hasRoom(k.member) {
		b.repack(sizeOf(k.member))
	}
	b.scores = append(b.scores, k.score)
	b.refs = append(b.refs, b.names.add(k.member))
	b.marks = append(b.marks, h.mark())
	if b.attrs != nil {
		b.attrs.Append()
	}
	if a != "" {
		b.setAttrs(b.len()-1, a)
	}
}

func (b *block) insert(i int, h hash, k key, a attrs.Packed) {
	b.append(h, k, a)
	b.shift(b.len()-1, i)
}

// move gives entry i the score of k, which still belongs in b.
func (b *block) move(i int, k key) {
	to := b.search(k)
	if to > i {
		to-- // it counted the entry itself
	}
	b.scores[i] = k.score
	b.shift(i, to)
}

func (b *block) delete(i int) {
	b.names.release(b.refs[i])
	b.scores = slices.Delete(b.scores, i, i+1)
	b.refs = slices.Delete(b.refs, i, i+1)
	b.marks = slices.Delete(b.marks, i, i+1)
	if b.attrs != nil {
		b.attrs.Delete(i)
		b.dropEmptyTable()
	}
	if cap(b.scores)-b.len() > 2*growth {
		b.truncate(b.len())
	}
}

// shift moves an entry to another index, and those in between make way.
func (b *block) shift(from, to int) {
	if from == to {
		return
	}
	shiftItem(b.scores, from, to)
	shiftItem(b.refs, from, to)
	shiftItem(b.marks, from, to)
	if b.attrs != nil {
		b.attrs.Move(from, to)
	}
}

func shiftItem[T any](s []T, from, to int) {
	item := s[from]
	if from < to {
		copy(s[from:to], s[from+1:])
	} else {
		copy(s[to+1:], s[to:from])
	}
	s[to] = item
}

// truncate keeps the first n entries, and gives back the memory that they do not need.
func (b *block) truncate(n int) {
	b.scores, b.refs, b.marks = b.scores[:n], b.refs[:n], b.marks[:n]
	b.reserve(growth)
	b.repack(0)
	if b.attrs != nil {
		b.attrs.Truncate(n)
		b.dropEmptyTable()
	}
}

// clone returns a copy of b that shares nothing which can change.
func (b *block) clone(era uint64) *block {
	c := *b
	c.era = era
	c.reserve(cap(b.scores) - b.len())
	c.repack(0)
	if b.attrs != nil {
		c.attrs = b.attrs.Clone()
	}
	return &c
}

// reserve moves the entries to new arrays that have room for spare more.
func (b *block) reserve(spare int) {
	b.scores = append(make([]float64, 0, len(b.scores)+spare), b.scores...)
	b.refs = append(make([]nameRef, 0, len(b.refs)+spare), b.refs...)
	b.marks = append(make([]byte, 0, len(b.marks)+spare), b.marks...)
}

// repack moves the members to new storage, which leaves out those that have gone.
// It has room for extra more bytes, and half as many again as it holds.
func (b *block) repack(extra int) {
	old := b.names
	size := b.packedSize(0)
	b.names.reset(size + size/2 + extra)
	if size == old.packed.Len() { // none has gone, so each keeps its place
		b.names.copyAll(&old)
		return
	}
	for i, ref := range b.refs {
		b.refs[i] = b.names.carryOver(&old, ref)
	}
}

// packedSize returns how many bytes of storage the members from an index on take.
func (b *block) packedSize(from int) (size int) {
	for _, ref := range b.refs[from:] {
		size += ref.size()
	}
	return size
}
