package streamcore

import "slices"

// clone returns an independent copy of t, in constant time. It writes to t.
func (t *tree[V]) clone() tree[V] {
	t.epoch++
	return *t
}

// ownRoot makes the root safe to change.
func (t *tree[V]) ownRoot() {
	if t.root.epoch != t.epoch {
		t.root = *t.root.copyFor(t.epoch)
	}
}

// ownKid returns kid i, safe to change. So must p be.
func (p *page[V]) ownKid(i int) *page[V] {
	if p.kids[i].epoch != p.epoch {
		p.kids[i] = p.kids[i].copyFor(p.epoch)
	}
	return p.kids[i]
}

func (p *page[V]) copyFor(epoch uint64) *page[V] {
	return &page[V]{slices.Clone(p.keys), slices.Clone(p.vals), slices.Clone(p.kids), epoch}
}

// insert is [slices.Insert], with a shortcut for the end of a queue.
func insert[T any](s []T, i int, v T) []T {
	if i == len(s) {
		return append(s, v)
	}
	return slices.Insert(s, i, v)
}

// remove is [slices.Delete], but takes the front of a queue without moving the rest.
func remove[T any](s []T, i int) []T {
	if i == 0 && len(s) > 1 {
		var zero T
		s[0] = zero
		return s[1:]
	}
	return slices.Delete(s, i, i+1)
}

// split moves all but the first keep items to a slice with room for a full page.
func split[T any](s []T, keep int) (left, right []T) {
	right = append(make([]T, 0, fanout), s[keep:]...)
	clear(s[keep:])
	return s[:keep], right
}
