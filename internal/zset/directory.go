package zset

import (
	"math"

	"github.com/google/btree"
)

// A directory finds the block in which an entry belongs. It is the only user
// of google/btree, which is archived upstream.
type directory struct {
	tree *btree.BTreeG[signpost] // nil when the set is empty
}

// A signpost repeats its block's floor, so that comparing two loads no block.
type signpost struct {
	floor key
	block *block
}

const treeDegree = 32

// start makes the first block, whose floor is below every entry.
func (d *directory) start() *block {
	d.tree = btree.NewWithFreeListG(treeDegree,
		func(a, b signpost) bool { return a.floor.less(b.floor) },
		btree.NewFreeListG[signpost](0))
	b := &block{floor: key{score: math.Inf(-1)}}
	d.add(b)
	return b
}

func (d *directory) add(b *block)    { d.tree.ReplaceOrInsert(signpost{b.floor, b}) }
func (d *directory) remove(b *block) { d.tree.Delete(signpost{floor: b.floor}) }

// blockFor returns the last block whose floor is not above the entry, or nil
// if the set is empty.
func (d *directory) blockFor(score float64, member string) (b *block) {
	if d.tree == nil {
		return nil
	}
	d.tree.DescendLessOrEqual(signpost{floor: key{score, member}}, func(s signpost) bool {
		b = s.block
		return false
	})
	return b
}

// last returns the last block, or nil if the set is empty.
func (d *directory) last() *block {
	if d.tree == nil {
		return nil
	}
	s, _ := d.tree.Max()
	return s.block
}
