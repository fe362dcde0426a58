package zset

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

// checkAgainst compares every way of reading s with a plain map.
func checkAgainst(t *testing.T, s *Set, model map[string]float64) {
	t.Helper()
	var want []key
	for member, score := range model {
		want = append(want, key{score, member})
	}
	slices.SortFunc(want, func(a, b key) int {
		return cmp.Or(cmp.Compare(a.score, b.score), cmp.Compare(a.member, b.member))
	})
	if s.Len() != len(want) {
		t.Fatalf("Len = %d, want %d", s.Len(), len(want))
	}
	p, prev := s.First(), Pos{}
	for rank, k := range want {
		if !p.Valid() || (key{p.Score(), p.Member()}) != k {
			t.Fatalf("entry %d is not %v", rank, k)
		}
		if s.Find(k.member) != p || s.Seek(k.score, k.member) != p || s.At(rank) != p || s.Rank(p) != rank ||
			p.Prev() != prev || p.Skip(-rank) != s.First() || s.SeekNear(prev, k.score) != s.Seek(k.score, "") {
			t.Fatalf("lookups disagree on entry %d, %v", rank, k)
		}
		p, prev = p.Next(), p
	}
	if p.Valid() || s.Last() != prev || s.At(len(want)).Valid() || s.Find("absent").Valid() {
		t.Fatal("found an entry past the last")
	}
}

func TestSetMatchesMap(t *testing.T) {
	scores := map[string]func(*rand.Rand) float64{
		"spread": (*rand.Rand).NormFloat64,
		"tied":   func(r *rand.Rand) float64 { return []float64{math.Inf(-1), 0, 7, math.Inf(1)}[r.IntN(4)] },
	}
	for name, score := range scores {
		t.Run(name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(1, 2))
			var s Set
			model := map[string]float64{}
			for _, writes := range []float64{0.9, 0.5, 0.1, 0, 0.7, 0} {
				for i := range 20_000 {
					member := strconv.Itoa(r.IntN(1500))
					wantOld, had := model[member]
					if r.Float64() < writes {
						model[member] = score(r)
						if old, existed := s.Put(member, model[member]); existed != had || old != wantOld {
							t.Fatalf("Put(%q) = %v, %v; want %v, %v", member, old, existed, wantOld, had)
						}
					} else if delete(model, member); s.Remove(member) != had {
						t.Fatalf("Remove(%q) = %v", member, !had)
					}
					if i%2000 == 0 {
						checkAgainst(t, &s, model)
					}
				}
				checkAgainst(t, s.Clone(), model)
			}
		})
	}
}

// With 31 bits of hash, this many members include several pairs that collide.
func TestCollidingHashes(t *testing.T) {
	const n = 200_000
	var s Set
	for i := range n {
		s.Put(strconv.Itoa(i), float64(i%2))
	}
	for i := range n {
		if score, ok := s.Score(strconv.Itoa(i)); !ok || score != float64(i%2) || !s.Remove(strconv.Itoa(i)) {
			t.Fatalf("member %d has score %v, %v", i, score, ok)
		}
	}
}

func TestManyTables(t *testing.T) {
	var s Set
	model := map[string]float64{}
	put := func(i int, score float64) {
		s.Put(strconv.Itoa(i), score)
		model[strconv.Itoa(i)] = score
	}
	const n = largeSet + 100
	for i := range n {
		put(i, float64(i))
		put(i/2, float64(-i)) // moves, on both sides of the split
	}
	for i := range n {
		if member := strconv.Itoa(i); i%64 != 0 {
			s.Remove(member)
			delete(model, member)
		}
	}
	checkAgainst(t, &s, model)

	slots := len(s.tables.only.hashes)
	for _, table := range s.tables.many {
		slots += len(table.hashes)
	}
	if slots > 5*s.Len()+numShards*5*minSlots {
		t.Errorf("%d members take %d slots", s.Len(), slots)
	}
}

func TestSpaceFollowsMembers(t *testing.T) {
	var s Set
	check := func(when string) {
		t.Helper()
		blocks, room := 0, 0
		for b := s.First().block; b != nil; b = b.next {
			blocks, room = blocks+1, room+cap(b.scores)
		}
		if n := s.Len(); blocks > n/32+1 || room > 2*n || len(s.tables.only.hashes) > 5*n || s.dir.tree.Len() != blocks {
			t.Errorf("%s: %d members take %d blocks, room for %d and %d slots", when, n, blocks, room, len(s.tables.only.hashes))
		}
	}
	r := rand.New(rand.NewPCG(3, 4))
	for i := range 200_000 {
		s.Put(strconv.Itoa(r.IntN(5000)), float64(i)+r.Float64()*1000)
	}
	check("after drifting")
	for i := range 4900 {
		s.Remove(strconv.Itoa(i))
	}
	check("after removal")
}
