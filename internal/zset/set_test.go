package zset

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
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
	if s.First().Skip(math.MaxInt).Valid() || s.Last().Skip(math.MinInt).Valid() || s.First().Skip(len(want)-1) != s.Last() {
		t.Fatal("a long skip went wrong")
	}
}

// nameOf gives members of all lengths, either side of the longest that is packed.
func nameOf(i int) string {
	if i == 0 {
		return ""
	}
	name := strconv.Itoa(i)
	if i%50 == 0 {
		name += strings.Repeat("x", longName-8+i/50%10)
	}
	return name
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
					change(t, &s, model, nameOf(r.IntN(1500)), score(r), r.Float64() < writes)
					if i%2000 == 0 {
						checkAgainst(t, &s, model)
					}
				}
			}
		})
	}
}

// change puts or removes a member, in both a set and its model.
func change(t *testing.T, s *Set, model map[string]float64, member string, score float64, put bool) {
	t.Helper()
	wantOld, had := model[member]
	if !put {
		delete(model, member)
		if s.Remove(member) != had {
			t.Fatalf("Remove(%q) = %v", member, !had)
		}
		return
	}
	model[member] = score
	old, existed := s.Put(member, score)
	if existed != had || old != wantOld {
		t.Fatalf("Put(%q) = %v, %v; want %v, %v", member, old, existed, wantOld, had)
	}
}

// Clones of clones are written in turn. What was frozen or handed out must not change.
func TestCopiesAreIndependent(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	sets, models := []*Set{{}}, []map[string]float64{{}}
	for range 30 {
		i := r.IntN(len(sets))
		s, model := sets[i], models[i]
		frozen, then := s.Freeze(), maps.Clone(model)
		handedOut := maps.Collect(frozen.All())
		if r.IntN(2) == 0 {
			sets, models = append(sets, s.Clone()), append(models, maps.Clone(model))
		}
		writes := r.Float64()
		for range 3000 {
			change(t, s, model, nameOf(r.IntN(1500)), float64(r.IntN(1000)), r.Float64() < writes)
		}
		if frozen.Len() != len(then) || !maps.Equal(maps.Collect(frozen.All()), then) || !maps.Equal(handedOut, then) {
			t.Fatal("a write changed what was frozen before it")
		}
	}
	for i, s := range sets {
		checkAgainst(t, s, models[i])
	}
}

func TestBuildMatchesPuts(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	odd := []float64{math.Inf(-1), -1, math.Copysign(0, -1), 0, 1e-300, math.Inf(1)}
	for round, n := range []int{0, 1, 96, 97, 2000, 2000, 2000, 2000} {
		entries, model := make([]Entry, n), map[string]float64{}
		for i := range entries {
			e := Entry{nameOf(i), r.NormFloat64()}
			if round%2 == 1 {
				e.Member = nameOf(r.IntN(n))
			}
			if round%4 >= 2 {
				e.Score = odd[r.IntN(len(odd))]
			}
			entries[i], model[e.Member] = e, e.Score
		}
		order := sortedOrder(entries)
		keyAt := func(i int) key { return key{entries[order[i].index].Score, entries[order[i].index].Member} }
		for i := 1; i < n; i++ {
			if keyAt(i).less(keyAt(i - 1)) {
				t.Fatalf("%v is sorted after %v", keyAt(i), keyAt(i-1))
			}
		}
		s := Build(entries)
		checkAgainst(t, s, model)
		for range n {
			change(t, s, model, nameOf(r.IntN(2*n)), r.NormFloat64(), r.IntN(2) == 0)
		}
		checkAgainst(t, s, model)
	}
}

// Enough blocks come and go to split groups and empty them, in a set and its clone.
func TestRanksAcrossGroups(t *testing.T) {
	const n = 12_000
	r := rand.New(rand.NewPCG(9, 10))
	s, model := new(Set), map[string]float64{}
	for round := range 4 {
		for range n {
			change(t, s, model, strconv.Itoa(r.IntN(n)), r.Float64(), true)
		}
		clone, then, groups := s.Clone(), maps.Clone(model), len(s.ranks.groups)
		from := float64(round) / 6
		for member, score := range then {
			if from <= score && score <= from+0.6 {
				change(t, s, model, member, 0, false)
			}
		}
		if len(s.ranks.groups) >= groups {
			t.Errorf("none of %d groups was dropped", groups)
		}
		checkAgainst(t, s, model)
		checkAgainst(t, clone, then)
	}
}

// With 32 bits of hash, this many members include several pairs that collide.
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
	full := s.Clone()
	for i := range n {
		if i%64 != 0 {
			member := strconv.Itoa(i)
			s.Remove(member)
			delete(model, member)
		}
	}
	checkAgainst(t, &s, model)
	if _, ok := full.Score("1"); !ok || full.Len() != n {
		t.Error("a clone lost a member")
	}

	slots := len(s.tables.only.slots)
	for _, table := range s.tables.many {
		slots += len(table.slots)
	}
	if slots > 5*s.Len()+numShards*5*spareSlots {
		t.Errorf("%d members take %d slots", s.Len(), slots)
	}
}

func TestSpaceFollowsMembers(t *testing.T) {
	var s Set
	check := func(when string) {
		t.Helper()
		blocks, room := 0, 0
		for b := s.First().block; b != nil; b = s.blocks[b.next] {
			blocks, room = blocks+1, room+cap(b.scores)
		}
		if n := s.Len(); blocks > n/32+1 || room > 2*n || len(s.tables.only.slots) > 5*n || len(s.blocks)-len(s.unused) != blocks+1 {
			t.Errorf("%s: %d members take %d blocks, room for %d and %d slots", when, n, blocks, room, len(s.tables.only.slots))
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
