package streamcore

import (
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
						if old, existed = tr.put(idOf(k), k); !present {
							model = slices.Insert(model, at, k)
						}
					} else if old, existed = tr.delete(idOf(k)); present {
						model = slices.Delete(model, at, at+1)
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
