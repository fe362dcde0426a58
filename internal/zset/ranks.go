package zset

import (
	"math/bits"
	"slices"
)

// ranks counts the entries before each block, which the B-tree cannot. It keeps
// neighbouring blocks in groups, and counts at two levels:
//
//	totals   a Fenwick tree of the groups' sizes, in their order
//	groups   [ 0  90  161  280 ]  [ 0  75  170 ]   entries before each block, within its group
//
// A write updates one group and a few totals. Only when a group comes or goes, once
// in a thousand adds, are the totals worked out afresh.
//
// The zero ranks is that of a set that has never had a second block.
type ranks struct {
	seats  []seat    // by block number
	groups []group   // by group number
	order  []groupID // the groups, lowest scores first
	totals []int     // totals[i] sums the i&-i groups that end with order[i-1]
}

type groupID uint32

// A seat is where a block is among the groups.
type seat struct {
	group groupID
	slot  uint32
}

const maxGroup = 32

type group struct {
	place  uint32 // its index in the order
	len    uint32
	blocks [maxGroup]blockID
	starts [maxGroup + 1]int32 // and after the last block's, the group's size
}

func (g *group) size() int { return int(g.starts[g.len]) }

func (r *ranks) started() bool { return r.seats != nil }

// start counts the first block, which has n entries.
func (r *ranks) start(n int) {
	only := group{len: 1}
	only.blocks[0], only.starts[1] = firstBlock, int32(n)
	*r = ranks{seats: make([]seat, firstBlock+1), groups: []group{only}, order: []groupID{0}}
	r.recount()
}

func (r *ranks) clone() ranks {
	return ranks{slices.Clone(r.seats), slices.Clone(r.groups), slices.Clone(r.order), slices.Clone(r.totals)}
}

// add records that a block has gained n entries.
func (r *ranks) add(id blockID, n int) {
	if !r.started() {
		return
	}
	at := r.seats[id]
	g := &r.groups[at.group]
	later := g.starts[at.slot+1 : g.len+1]
	for i := range later {
		later[i] += int32(n)
	}
	totals := r.totals
	for i := uint(g.place) + 1; i < uint(len(totals)); i += i & -i {
		totals[i] += n
	}
}

// rankOf returns how many entries are in the blocks before id.
func (r *ranks) rankOf(id blockID) int {
	if !r.started() {
		return 0
	}
	at := r.seats[id]
	g := &r.groups[at.group]
	rank := int(g.starts[at.slot])
	for i := g.place; i > 0; i &= i - 1 {
		rank += r.totals[i]
	}
	return rank
}

// find returns the block that holds a rank, which must exist, and its index there.
func (r *ranks) find(rank int) (id blockID, i int) {
	if !r.started() {
		return firstBlock, rank
	}
	place := 0
	for step := 1 << (bits.Len(uint(len(r.order))) - 1); step > 0; step >>= 1 {
		if next := place + step; next < len(r.totals) && r.totals[next] <= rank {
			place, rank = next, rank-r.totals[next]
		}
	}
	g := &r.groups[r.order[place]]
	slot := 0
	for int(g.starts[slot+1]) <= rank {
		slot++
	}
	return g.blocks[slot], rank - int(g.starts[slot])
}

// before returns the block before id, or noBlock.
func (r *ranks) before(id blockID) blockID {
	if id == firstBlock {
		return noBlock
	}
	at := r.seats[id]
	g := &r.groups[at.group]
	if at.slot > 0 {
		return g.blocks[at.slot-1]
	}
	g = &r.groups[r.order[g.place-1]]
	return g.blocks[g.len-1]
}

// insertAfter adds an empty block.
func (r *ranks) insertAfter(prev, id blockID) {
	if int(id) == len(r.seats) {
		r.seats = append(r.seats, seat{})
	}
	if full := r.seats[prev].group; r.groups[full].len == maxGroup {
		r.split(full)
	}
	at := r.seats[prev]
	g, slot := &r.groups[at.group], at.slot+1
	copy(g.blocks[slot+1:], g.blocks[slot:])
	copy(g.starts[slot+1:], g.starts[slot:])
	g.blocks[slot] = id
	g.len++
	r.reseat(at.group)
}

// remove takes out an empty block.
func (r *ranks) remove(id blockID) {
	at := r.seats[id]
	g := &r.groups[at.group]
	copy(g.blocks[at.slot:], g.blocks[at.slot+1:])
	copy(g.starts[at.slot:], g.starts[at.slot+1:])
	g.len--
	r.reseat(at.group)
	if g.len == 0 {
		r.drop(at.group)
	}
}

// split moves the upper half of a full group to a new one.
func (r *ranks) split(id groupID) {
	const half = maxGroup / 2
	added := groupID(len(r.groups))
	r.groups = append(r.groups, group{len: half})
	lower, upper := &r.groups[id], &r.groups[added]
	copy(upper.blocks[:], lower.blocks[half:])
	for i, start := range lower.starts[half:] {
		upper.starts[i] = start - lower.starts[half]
	}
	lower.len = half
	r.order = slices.Insert(r.order, int(lower.place)+1, added)
	r.reseat(added)
	r.recount()
}

// drop does away with an empty group. The group with the highest number takes its number.
func (r *ranks) drop(id groupID) {
	place, highest := int(r.groups[id].place), len(r.groups)-1
	r.groups[id] = r.groups[highest]
	r.order[r.groups[id].place] = id
	r.reseat(id)
	r.groups = r.groups[:highest]
	r.order = slices.Delete(r.order, place, place+1)
	r.recount()
}

// reseat records where the blocks of a group are.
func (r *ranks) reseat(id groupID) {
	g := &r.groups[id]
	for slot, block := range g.blocks[:g.len] {
		r.seats[block] = seat{id, uint32(slot)}
	}
}

// recount works out the groups' places and the totals from the order.
func (r *ranks) recount() {
	r.totals = append(r.totals[:0], 0)
	for place, id := range r.order {
		g := &r.groups[id]
		g.place = uint32(place)
		r.totals = append(r.totals, g.size())
	}
	for i := 1; i < len(r.totals); i++ {
		if above := i + i&-i; above < len(r.totals) {
			r.totals[above] += r.totals[i]
		}
	}
}
