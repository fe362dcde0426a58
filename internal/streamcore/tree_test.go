package streamcore

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

func (p *page[V]) countLeaves() int {
	if p.leaf() {
		return 1
	}
	n := 0
	for _, kid := range p.kids {
		n += kid.countLeaves()
	}
	return n
}

func TestTreeMatchesSortedSlice(t *testing.T) {
	const span = 8000 // three levels
	patterns := map[string]func(rng *rand.Rand, i int) int{
		"random":     func(rng *rand.Rand, _ int) int { return rng.IntN(span) },
		"ascending":  func(_ *rand.Rand, i int) int { return i },
		"descending": func(_ *rand.Rand, i int) int { return span - 1 - i },
	}
	idOf := func(k int) ID { return ID{uint64(k / 3), uint64(k % 3)} }
	for name, key := range patterns {
		t.Run(name, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(1, 2))
			var tr tree[int]
			var model []int
			for _, putPercent := range []int{95, 2, 50, 0, 0} {
				for i := range span {
					k := key(rng, i)
					at, present := slices.BinarySearch(model, k)
					var old int
					var existed bool
					if rng.IntN(100) < putPercent {
						old, existed = tr.put(idOf(k), k)
						if !present {
							model = slices.Insert(model, at, k)
						}
					} else {
						old, existed = tr.delete(idOf(k))
						if present {
							model = slices.Delete(model, at, at+1)
						}
					}
					if existed != present || existed && old != k || tr.len != len(model) {
						t.Fatalf("key %d: had %d, %v, length %d; want %v, length %d", k, old, existed, tr.len, present, len(model))
					}

					k = rng.IntN(span)
					at, present = slices.BinarySearch(model, k)
					if v := tr.get(idOf(k)); (v != nil) != present || present && *v != k {
						t.Fatalf("get(%d) = %v, want presence %v", k, v, present)
					}
					if _, v, ok := tr.ceil(idOf(k)); ok != (at < len(model)) || ok && v != model[at] {
						t.Fatalf("ceil(%d) = %d, %v", k, v, ok)
					}
					if !present {
						at--
					}
					if _, v, ok := tr.floor(idOf(k)); ok != (at >= 0) || ok && v != model[at] {
						t.Fatalf("floor(%d) = %d, %v", k, v, ok)
					}
				}
				var all []int
				for _, v := range tr.ascend(ID{}) {
					all = append(all, v)
				}
				if !slices.Equal(all, model) {
					t.Fatal("ascend differs from the model")
				}
			}
		})
	}
}

func TestStragglersShareLeaves(t *testing.T) {
	const n, oneIn = 100_000, 100
	var tr tree[struct{}]
	for i := range uint64(n) {
		tr.put(ID{Ms: i}, struct{}{})
	}
	if got, want := tr.root.countLeaves(), (n+fanout-1)/fanout; got != want {
		t.Errorf("keys in order fill %d leaves, want %d", got, want)
	}
	for i := range uint64(n) {
		if i%oneIn != 0 {
			tr.delete(ID{Ms: i})
		}
	}
	if got, most := tr.root.countLeaves(), n/oneIn/(fanout/8); got > most {
		t.Errorf("%d stragglers hold %d leaves, want at most %d", tr.len, got, most)
	}
}

// A key put into the gap that an inner page's first kids left is below that
// page's keys[0], and must still be found once the page has been merged.
func TestMergeKeepsKeyBelowFirstSeparator(t *testing.T) {
	const inner = fanout * fanout
	var tr tree[struct{}]
	for i := range uint64(2 * inner) {
		tr.put(ID{Ms: i}, struct{}{})
	}
	for i := range uint64(2 * fanout) {
		tr.delete(ID{Ms: inner + i})
	}
	late := ID{inner, 1}
	tr.put(late, struct{}{})
	for i := range uint64(2 * inner) {
		if i%fanout != 0 {
			tr.delete(ID{Ms: i})
		}
	}
	if tr.get(late) == nil {
		t.Errorf("%v is lost", late)
	}
}

// A tree and its clone each lose most of their keys, so that pages merge with
// ones that the other still uses, and each gains some of its own.
func TestTreeClonesAreIndependent(t *testing.T) {
	const span = 6000 // three levels
	type version struct {
		tree  tree[int]
		model map[ID]int
	}
	rng := rand.New(rand.NewPCG(3, 4))
	versions := []*version{{model: map[ID]int{}}}
	for i := range uint64(span) {
		versions[0].tree.put(ID{Ms: i}, 0)
		versions[0].model[ID{Ms: i}] = 0
	}
	for step := 1; step <= 8*span; step++ {
		v := versions[max(len(versions)-1-rng.IntN(2), 0)]
		id := ID{Ms: rng.Uint64N(span)}
		switch {
		case step%500 == 0:
			versions = append(versions, &version{v.tree.clone(), maps.Clone(v.model)})
		case rng.IntN(10) == 0:
			v.tree.put(id, step)
			v.model[id] = step
		default:
			v.tree.delete(id)
			delete(v.model, id)
		}
	}
	for i, v := range versions {
		count := 0
		for id, got := range v.tree.ascend(ID{}) {
			count++
			if want, ok := v.model[id]; !ok || got != want {
				t.Fatalf("version %d has %d at %v, want %d, %v", i, got, id, want, ok)
			}
		}
		if count != len(v.model) {
			t.Fatalf("version %d has %d keys, want %d", i, count, len(v.model))
		}
	}
}
