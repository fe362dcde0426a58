package zset

import (
	"math/rand/v2"
	"slices"
)

// ranks counts the entries before each block, in O(log n) steps. It is a binary
// tree with a node for each block, in the blocks' order, and each node knows how
// many entries are under it. Random priorities keep it shallow: it is a treap.
type ranks struct {
	nodes []rankNode // by block number; that of noBlock stays zero
	root  blockID
}

type rankNode struct {
	children [2]blockID
	parent   blockID
	priority uint32 // no higher than the parent's
	total    int    // entries in this block and all below it
}

// The sides of a node, as indexes of its children.
const (
	left  = 0
	right = 1
)

func (r *ranks) start() {
	*r = ranks{nodes: []rankNode{firstBlock: {priority: rand.Uint32()}}, root: firstBlock}
}

func (r *ranks) clone() ranks { return ranks{slices.Clone(r.nodes), r.root} }

// add records that a block has gained n entries.
func (r *ranks) add(id blockID, n int) {
	for ; id != noBlock; id = r.nodes[id].parent {
		r.nodes[id].total += n
	}
}

// rankOf returns how many entries are in the blocks before id.
func (r *ranks) rankOf(id blockID) int {
	node := &r.nodes[id]
	rank := r.nodes[node.children[left]].total
	for node.parent != noBlock {
		parent := &r.nodes[node.parent]
		if parent.children[right] == id {
			rank += parent.total - node.total
		}
		id, node = node.parent, parent
	}
	return rank
}

// find returns the block that holds a rank, which must exist, and its index there.
func (r *ranks) find(rank int) (id blockID, i int) {
	id = r.root
	for {
		node := &r.nodes[id]
		start := r.nodes[node.children[left]].total
		end := node.total - r.nodes[node.children[right]].total
		switch {
		case rank < start:
			id = node.children[left]
		case rank >= end:
			id, rank = node.children[right], rank-end
		default:
			return id, rank - start
		}
	}
}

// before returns the block before id, or noBlock.
func (r *ranks) before(id blockID) blockID {
	if below := r.nodes[id].children[left]; below != noBlock {
		return r.outermost(below, right)
	}
	for id != r.root && r.sideOf(id) == left {
		id = r.nodes[id].parent
	}
	return r.nodes[id].parent
}

// insertAfter adds an empty block.
func (r *ranks) insertAfter(prev, id blockID) {
	if int(id) == len(r.nodes) {
		r.nodes = append(r.nodes, rankNode{})
	}
	r.nodes[id] = rankNode{priority: rand.Uint32()}
	if below := r.nodes[prev].children[right]; below != noBlock {
		r.link(r.outermost(below, left), left, id)
	} else {
		r.link(prev, right, id)
	}
	for id != r.root && r.nodes[id].priority > r.nodes[r.nodes[id].parent].priority {
		r.raise(id)
	}
}

// remove takes out an empty block, once it has sunk to where it has a free side.
func (r *ranks) remove(id blockID) {
	for {
		a, b := r.nodes[id].children[left], r.nodes[id].children[right]
		switch {
		case a == noBlock:
			r.replace(id, b)
			return
		case b == noBlock:
			r.replace(id, a)
			return
		case r.nodes[a].priority > r.nodes[b].priority:
			r.raise(a)
		default:
			r.raise(b)
		}
	}
}

// raise rotates a node above its parent, which keeps the order.
func (r *ranks) raise(id blockID) {
	parent, side := r.nodes[id].parent, r.sideOf(id)
	inner := r.nodes[id].children[1-side]

	whole := r.nodes[parent].total
	r.nodes[parent].total += r.nodes[inner].total - r.nodes[id].total
	r.nodes[id].total = whole

	r.replace(parent, id)
	r.link(parent, side, inner)
	r.link(id, 1-side, parent)
}

// replace hangs id, which may be noBlock, where old hangs.
func (r *ranks) replace(old, id blockID) {
	if old == r.root {
		r.root = id
		r.nodes[id].parent = noBlock
		return
	}
	r.link(r.nodes[old].parent, r.sideOf(old), id)
}

func (r *ranks) link(parent blockID, side int, child blockID) {
	r.nodes[parent].children[side] = child
	if child != noBlock {
		r.nodes[child].parent = parent
	}
}

// sideOf returns which child of its parent a node is.
func (r *ranks) sideOf(id blockID) int {
	if r.nodes[r.nodes[id].parent].children[left] == id {
		return left
	}
	return right
}

// outermost returns the last node on one side under id.
func (r *ranks) outermost(id blockID, side int) blockID {
	for r.nodes[id].children[side] != noBlock {
		id = r.nodes[id].children[side]
	}
	return id
}
