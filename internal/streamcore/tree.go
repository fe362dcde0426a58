package streamcore

import "iter"

// A tree is a B+ tree keyed by ID. It is shaped for a queue: keys that arrive
// in order fill their pages, and the first key of a page leaves without moving
// the rest. A group read and its acknowledgement make four tree updates an
// entry, too many to compare keys through a function as a general tree does.
//
// Clones share their pages. A tree changes a page in place only if the two
// have the same epoch, and otherwise copies it first. Cloning moves both trees
// on to a new epoch, so every page that existed until then is left alone:
//
//	tree, epoch 1      clone, epoch 1
//	  root (1)           root (0)       A put under b has copied
//	  /      \           /      \       the root and b. Both trees
//	b' (1)    `- a (0) -'       b (0)   still use a.
//
// The zero tree is empty. A tree must not change while it is ranged over.
type tree[V any] struct {
	root  page[V]
	len   int
	epoch uint64
}

const fanout = 64

// A page is a leaf, with a value for each key, or has a kid for each key. Then
// keys[i] is at most every key under kids[i], and above every key under the
// kids before it; keys[0] means nothing. Only the root can be empty.
type page[V any] struct {
	keys  []ID
	vals  []V
	kids  []*page[V]
	epoch uint64
}

func (p *page[V]) leaf() bool { return p.kids == nil }

// upTo returns how many of keys are at most id. It tries the ends first, since
// that is where a queue is busy.
func upTo(keys []ID, id ID) int {
	lo, hi := 0, len(keys)
	if hi == 0 || !id.Less(keys[hi-1]) {
		return hi
	}
	if hi > 1 && id.Less(keys[1]) {
		hi = 1
	}
	for lo < hi {
		if mid := int(uint(lo+hi) / 2); id.Less(keys[mid]) {
			hi = mid
		} else {
			lo = mid + 1
		}
	}
	return lo
}

// route returns the index of the kid that id belongs under.
func (p *page[V]) route(id ID) int { return upTo(p.keys[1:], id) }

// find returns where id is in a leaf, or where it would go.
func (p *page[V]) find(id ID) (int, bool) {
	i := upTo(p.keys, id)
	if i > 0 && p.keys[i-1] == id {
		return i - 1, true
	}
	return i, false
}

// get returns id's value, or nil. The value must not be changed, and is valid
// until the tree is.
func (t *tree[V]) get(id ID) *V {
	p := &t.root
	for !p.leaf() {
		p = p.kids[p.route(id)]
	}
	if i, ok := p.find(id); ok {
		return &p.vals[i]
	}
	return nil
}

// put sets id's value, and returns the one it had.
func (t *tree[V]) put(id ID, v V) (old V, existed bool) {
	t.ownRoot()
	old, existed, right := t.root.put(id, v, true)
	if right != nil {
		left := t.root
		t.root = page[V]{keys: []ID{{}, right.keys[0]}, kids: []*page[V]{&left, right}, epoch: t.epoch}
	}
	if !existed {
		t.len++
	}
	return old, existed
}

// put also returns the page that p split off, if it overflowed. Rightmost says
// that no page lies to the right of p.
func (p *page[V]) put(id ID, v V, rightmost bool) (old V, existed bool, right *page[V]) {
	var i int
	if p.leaf() {
		i, existed = p.find(id)
		if existed {
			old, p.vals[i] = p.vals[i], v
			return old, true, nil
		}
		into, at, right := p.makeRoom(i, rightmost)
		into.keys, into.vals = insert(into.keys, at, id), insert(into.vals, at, v)
		return old, false, right
	}
	i = p.route(id)
	old, existed, kid := p.ownKid(i).put(id, v, rightmost && i == len(p.kids)-1)
	if kid == nil {
		return old, existed, nil
	}
	into, at, right := p.makeRoom(i+1, rightmost)
	into.keys, into.kids = insert(into.keys, at, kid.keys[0]), insert(into.kids, at, kid)
	return old, false, right
}

// makeRoom splits p if it is full, and says where its index i now is.
func (p *page[V]) makeRoom(i int, rightmost bool) (into *page[V], at int, right *page[V]) {
	if len(p.keys) < fanout {
		return p, i, nil
	}
	keep := fanout / 2
	if rightmost && i == fanout {
		keep = fanout
	}
	right = &page[V]{epoch: p.epoch}
	p.keys, right.keys = split(p.keys, keep)
	if p.leaf() {
		p.vals, right.vals = split(p.vals, keep)
	} else {
		p.kids, right.kids = split(p.kids, keep)
	}
	if i < keep || i == keep && keep < fanout {
		return p, i, right
	}
	return right, i - keep, right
}

// delete removes id, and returns the value it had.
func (t *tree[V]) delete(id ID) (old V, existed bool) {
	t.ownRoot()
	old, existed = t.root.delete(id)
	if existed {
		t.len--
		for len(t.root.kids) == 1 {
			t.root = *t.root.kids[0]
		}
	}
	return old, existed
}

func (p *page[V]) delete(id ID) (old V, existed bool) {
	if p.leaf() {
		i, ok := p.find(id)
		if ok {
			old = p.vals[i]
			p.keys, p.vals = remove(p.keys, i), remove(p.vals, i)
		}
		return old, ok
	}
	i := p.route(id)
	kid := p.ownKid(i)
	old, existed = kid.delete(id)
	n := len(kid.keys)
	switch {
	case n == 0:
	case i > 0 && n+len(p.kids[i-1].keys) <= fanout/2:
		// Without merging, every straggler would hold on to a whole page.
		if !kid.leaf() {
			kid.keys[0] = p.keys[i]
		}
		left := p.ownKid(i - 1)
		left.keys = append(left.keys, kid.keys...)
		left.vals = append(left.vals, kid.vals...)
		left.kids = append(left.kids, kid.kids...)
	default:
		return old, existed
	}
	p.keys, p.kids = remove(p.keys, i), remove(p.kids, i)
	return old, existed
}

// ascend yields the keys from id upwards, with their values.
func (t *tree[V]) ascend(id ID) iter.Seq2[ID, V] {
	return func(yield func(ID, V) bool) { t.root.ascend(id, yield) }
}

func (p *page[V]) ascend(id ID, yield func(ID, V) bool) bool {
	if p.leaf() {
		for i, _ := p.find(id); i < len(p.keys); i++ {
			if !yield(p.keys[i], p.vals[i]) {
				return false
			}
		}
		return true
	}
	for _, kid := range p.kids[p.route(id):] {
		if !kid.ascend(id, yield) {
			return false
		}
	}
	return true
}

// ceil returns the least key that is at least id, with its value.
func (t *tree[V]) ceil(id ID) (key ID, v V, ok bool) {
	for key, v := range t.ascend(id) {
		return key, v, true
	}
	return key, v, false
}

// floor returns the greatest key that is at most id, with its value.
func (t *tree[V]) floor(id ID) (key ID, v V, ok bool) { return t.root.floor(id) }

func (p *page[V]) floor(id ID) (key ID, v V, ok bool) {
	if p.leaf() {
		if i := upTo(p.keys, id); i > 0 {
			return p.keys[i-1], p.vals[i-1], true
		}
		return key, v, false
	}
	for i := p.route(id); i >= 0 && !ok; i-- {
		key, v, ok = p.kids[i].floor(id)
	}
	return key, v, ok
}
