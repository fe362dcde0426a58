package zset

import "slices"

const (
	// maxBlock weighs the cost of shifting entries on a write against the
	// number of blocks that a search must find.
	maxBlock = 128

	// growth is the room that a full block gains. Doubling would leave a
	// quarter of the set's memory empty.
	growth = 32
)

// A block is a sorted run of entries. Blocks are never empty.
type block struct {
	floor      key // no entry is below it, and every entry of prev is
	scores     []float64
	members    []string
	prev, next *block
}

// A key is a place in the order of the set.
type key struct {
	score  float64
	member string
}

func (k key) less(l key) bool {
	return k.score < l.score || k.score == l.score && k.member < l.member
}

func (b *block) len() int { return len(b.scores) }

// search returns the index of the first entry that is not below the given one.
func (b *block) search(score float64, member string) int {
	i := countBelow(b.scores, score)
	if member == "" || i == b.len() || b.scores[i] != score {
		return i
	}
	end := i + 1
	for end < b.len() && b.scores[end] == score {
		end++
	}
	j, _ := slices.BinarySearch(b.members[i:end], member)
	return i + j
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

func (b *block) insert(i int, score float64, member string) {
	if b.len() == cap(b.scores) {
		b.resize(min(b.len()+1, growth))
	}
	insertWithin(&b.scores, i, score)
	insertWithin(&b.members, i, member)
}

// insertWithin is slices.Insert, less its checks, for a slice that has room.
func insertWithin[T any](s *[]T, i int, v T) {
	*s = (*s)[:len(*s)+1]
	copy((*s)[i+1:], (*s)[i:])
	(*s)[i] = v
}

func (b *block) delete(i int) {
	b.scores = slices.Delete(b.scores, i, i+1)
	b.members = slices.Delete(b.members, i, i+1)
	if cap(b.scores)-b.len() > 2*growth {
		b.resize(growth)
	}
}

// resize moves the entries to new arrays that have room for spare more.
func (b *block) resize(spare int) {
	b.scores = append(make([]float64, 0, b.len()+spare), b.scores...)
	b.members = append(make([]string, 0, b.len()+spare), b.members...)
}

// split moves the upper half of b to a new block, linked in after it.
func (b *block) split() *block {
	half := b.len() / 2
	upper := &block{
		floor:   key{b.scores[half], b.members[half]},
		scores:  b.scores[half:],
		members: b.members[half:],
		prev:    b,
		next:    b.next,
	}
	if b.next != nil {
		b.next.prev = upper
	}
	b.scores, b.members, b.next = b.scores[:half], b.members[:half], upper
	b.resize(growth)
	upper.resize(growth)
	return upper
}

// mergeable reports whether two neighbours should become one block. The result
// is far enough from splitting that a write cannot undo the next one's work.
func mergeable(left, right *block) bool {
	return left.len() == 0 || right.len() == 0 || left.len()+right.len() <= maxBlock*3/4
}

// absorb takes over the entries of the next block, and unlinks it.
func (b *block) absorb(next *block) {
	b.resize(next.len())
	b.scores = append(b.scores, next.scores...)
	b.members = append(b.members, next.members...)
	if b.next = next.next; b.next != nil {
		b.next.prev = b
	}
}
