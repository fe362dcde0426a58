package zset

import "github.com/google/btree"

// A tree orders the blocks by their floors, and finds the one for a key. This is
// the package's only file to use google/btree, which is archived upstream.
//
// It runs from the highest floor down, as the library seeks faster forwards than
// backwards. The first block has no floor, and is left out. So a set of one block needs no tree.
type tree struct{ floors *btree.BTreeG[floor] }

type floor struct {
	key
	block blockID
}

// treeDegree keeps the blocks of a million members within three levels, and a node
// small enough to copy on the first write after a clone.
const treeDegree = 64

// blockFor returns the last block whose floor is not above k.
func (t tree) blockFor(k key) blockID {
	found := firstBlock
	if t.floors != nil {
		t.floors.AscendGreaterOrEqual(floor{key: k}, func(f floor) bool {
			found = f.block
			return false
		})
	}
	return found
}

func (t *tree) insert(b *block) {
	if t.floors == nil {
		t.floors = btree.NewG(treeDegree, func(a, b floor) bool { return b.less(a.key) })
	}
	t.floors.ReplaceOrInsert(floor{b.floor, b.id})
}

func (t tree) remove(b *block) { t.floors.Delete(floor{key: b.floor}) }

// clone shares the nodes until either tree writes. It may run beside blockFor.
func (t tree) clone() tree {
	if t.floors == nil {
		return tree{}
	}
	return tree{t.floors.Clone()}
}
