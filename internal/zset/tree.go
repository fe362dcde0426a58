package zset

import (
	"math"
	"math/rand/v2"
	"slices"
)

// A tree finds a block by score or by rank, in O(log n) steps. It is a binary tree
// with a node for each block, in the blocks' order, and each node knows how many
// entries are under it. Random priorities keep it shallow: it is a treap.
type tree struct {
	nodes []treeNode // by block number; that of noBlock stays zero
	root  blockID
}

type treeNode struct {
	floor    float64 // the score of the block's floor, so that a search loads no block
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

func (t *tree) start() {
	*t = tree{nodes: []treeNode{firstBlock: {floor: math.Inf(-1), priority: rand.Uint32()}}, root: firstBlock}
}

func (t *tree) clone() tree { return tree{slices.Clone(t.nodes), t.root} }

// add records that a block has gained n entries.
func (t *tree) add(id blockID, n int) {
	for ; id != noBlock; id = t.nodes[id].parent {
		t.nodes[id].total += n
	}
}

// blockFor returns the last of blocks whose floor is not above k.
func (t *tree) blockFor(k key, blocks []*block) (found blockID) {
	for id := t.root; id != noBlock; {
		node := &t.nodes[id]
		reached := node.floor <= k.score
		if node.floor == k.score {
			reached = blocks[id].floor.member <= k.member
		}
		if reached {
			found, id = id, node.children[right]
		} else {
			id = node.children[left]
		}
	}
	return found
}

// rankOf returns how many entries are in the blocks before id.
func (t *tree) rankOf(id blockID) int {
	node := &t.nodes[id]
	rank := t.nodes[node.children[left]].total
	for node.parent != noBlock {
		parent := &t.nodes[node.parent]
		if parent.children[right] == id {
			rank += parent.total - node.total
		}
		id, node = node.parent, parent
	}
	return rank
}

// find returns the block that holds a rank, which must exist, and its index there.
func (t *tree) find(rank int) (id blockID, i int) {
	id = t.root
	for {
		node := &t.nodes[id]
		start := t.nodes[node.children[left]].total
		end := node.total - t.nodes[node.children[right]].total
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
func (t *tree) before(id blockID) blockID {
	if below := t.nodes[id].children[left]; below != noBlock {
		return t.outermost(below, right)
	}
	for id != t.root && t.sideOf(id) == left {
		id = t.nodes[id].parent
	}
	return t.nodes[id].parent
}

// insertAfter adds an empty block.
func (t *tree) insertAfter(prev, id blockID, floor float64) {
	if int(id) == len(t.nodes) {
		t.nodes = append(t.nodes, treeNode{})
	}
	t.nodes[id] = treeNode{floor: floor, priority: rand.Uint32()}
	if below := t.nodes[prev].children[right]; below != noBlock {
		t.link(t.outermost(below, left), left, id)
	} else {
		t.link(prev, right, id)
	}
	for id != t.root && t.nodes[id].priority > t.nodes[t.nodes[id].parent].priority {
		t.raise(id)
	}
}

// remove takes out an empty block, once it has sunk to where it has a free side.
func (t *tree) remove(id blockID) {
	for {
		a, b := t.nodes[id].children[left], t.nodes[id].children[right]
		switch {
		case a == noBlock:
			t.replace(id, b)
			return
		case b == noBlock:
			t.replace(id, a)
			return
		case t.nodes[a].priority > t.nodes[b].priority:
			t.raise(a)
		default:
			t.raise(b)
		}
	}
}

// raise rotates a node above its parent, which keeps the order.
func (t *tree) raise(id blockID) {
	parent, side := t.nodes[id].parent, t.sideOf(id)
	inner := t.nodes[id].children[1-side]

	whole := t.nodes[parent].total
	t.nodes[parent].total += t.nodes[inner].total - t.nodes[id].total
	t.nodes[id].total = whole

	t.replace(parent, id)
	t.link(parent, side, inner)
	t.link(id, 1-side, parent)
}

// replace hangs id, which may be noBlock, where old hangs.
func (t *tree) replace(old, id blockID) {
	if old == t.root {
		t.root = id
		t.nodes[id].parent = noBlock
		return
	}
	t.link(t.nodes[old].parent, t.sideOf(old), id)
}

func (t *tree) link(parent blockID, side int, child blockID) {
	t.nodes[parent].children[side] = child
	if child != noBlock {
		t.nodes[child].parent = parent
	}
}

// sideOf returns which child of its parent a node is.
func (t *tree) sideOf(id blockID) int {
	if t.nodes[t.nodes[id].parent].children[left] == id {
		return left
	}
	return right
}

// outermost returns the last node on one side under id.
func (t *tree) outermost(id blockID, side int) blockID {
	for t.nodes[id].children[side] != noBlock {
		id = t.nodes[id].children[side]
	}
	return id
}
