package zset

import "github.com/google/btree"

// A directory finds the block in which an entry belongs. It is the only user
// of google/btree, which is archived upstream.
type directory struct {
	tree *btree.BTreeG[signpost] // nil when the set is empty
}

// A signpost repeats its block's floor, so that comparing two loads no block.
type signpost struct {
	floor key
	block blockID
}

const treeDegree = 32

func (d *directory) start(first *block) {
	d.tree = btree.NewWithFreeListG(treeDegree,
		func(a, b signpost) bool { return a.floor.less(b.floor) },
		btree.NewFreeListG[signpost](0))
	d.add(first)
}

// clone takes constant time, as the two trees copy their nodes on writing.
func (d *directory) clone() directory {
	if d.tree == nil {
		return directory{}
	}
	return directory{d.tree.Clone()}
}

func (d *directory) add(b *block)    { d.tree.ReplaceOrInsert(signpost{b.floor, b.id}) }
func (d *directory) remove(b *block) { d.tree.Delete(signpost{floor: b.floor}) }

// blockFor returns the last block whose floor is not above k. The set must not be
// empty.
func (d *directory) blockFor(k key) (id blockID) {
	if d.tree.Len() == 1 {
		return firstBlock
	}
	d.tree.DescendLessOrEqual(signpost{floor: k}, func(s signpost) bool {
		id = s.block
		return false
	})
	return id
}
