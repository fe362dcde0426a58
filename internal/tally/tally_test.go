package tally

import (
	"bytes"
	"context"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/axiomhq/hyperloglog"

	"github.com/footfall/footfall/hll"
	"github.com/footfall/footfall/internal/hllcore"
	"github.com/footfall/footfall/internal/testkit/heap"
	"github.com/footfall/footfall/internal/testkit/realredis"
)

// sizes lie on both sides of each change of form.
var sizes = []int{0, 1, 11, 12, 200, 1700, maxKeys, maxKeys + 1, maxKeys + checkEvery, 20_000}

func visitors(prefix string, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = prefix + strconv.Itoa(i+1)
	}
	return names
}

func filledWith(visitors ...string) *Tally {
	t := new(Tally)
	t.addAll(visitors...)
	return t
}

// spread has each visitor come twice, on any of the days.
func spread(rng *rand.Rand, names []string, days int) []*Tally {
	ts := make([]*Tally, days)
	for i := range ts {
		ts[i] = new(Tally)
	}
	for range 2 {
		for _, i := range rng.Perm(len(names)) {
			ts[rng.IntN(days)].addAll(names[i])
		}
	}
	return ts
}

func TestSmallCountsAreAllButExact(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for _, c := range []struct{ visitors, trials, slack, misses int }{{300, 500, 0, 5}, {2000, 100, 2, 0}} {
		misses := 0
		for trial := range c.trials {
			names := visitors(strconv.Itoa(trial)+":", c.visitors)
			got := count(filledWith(names...))
			if week := count(spread(rng, names, 7)...); week != got {
				t.Fatalf("%d visitors, trial %d: %d in one tally and %d over seven", c.visitors, trial, got, week)
			}
			if got > int64(c.visitors) || got < int64(c.visitors-c.slack) {
				misses++
			}
		}
		t.Logf("%d visitors: %d of %d trials are off by more than %d", c.visitors, misses, c.trials, c.slack)
		if misses > c.misses {
			t.Errorf("want at most %d", c.misses)
		}
	}
}

func TestLargeCountsEqualRedis(t *testing.T) {
	c, rng := realredis.Redis(t), rand.New(rand.NewPCG(2, 0))
	for _, n := range []int{maxKeys + 5, maxKeys + checkEvery + 5, 10_000, 100_000} {
		names := visitors("u", n)
		c.PFAdd(t.Context(), "k", names)
		want := c.PFCount(t.Context(), "k").Val()
		for _, days := range []int{1, 2, 30} {
			if got := count(spread(rng, names, days)...); got != want {
				t.Errorf("%d visitors over %d days: got %d, want %d", n, days, got, want)
			}
		}
	}
}

func TestUnionOfAnyForms(t *testing.T) {
	for _, m := range sizes {
		for _, n := range sizes {
			a, b := visitors("a", m), visitors("b", n)
			prefixes := map[uint64]bool{}
			for _, name := range slices.Concat(a, b) {
				prefixes[hllcore.Hash(name)%(1<<prefixBits)] = true
			}
			want := int64(len(prefixes))
			if want > maxKeys {
				var s hll.Sketch
				s.Add(slices.Concat(a, b)...)
				want = s.Count()
			}
			if ta := filledWith(a...); count(ta, new(Tally), filledWith(b...), ta) != want {
				t.Errorf("%d and %d visitors: got %d, want %d", m, n, count(ta, filledWith(b...)), want)
			}
		}
	}
	if count() != 0 || count(new(Tally)) != 0 {
		t.Error("no tally has visitors")
	}
}

// A year of a town's shops is many buckets with a visitor or two in each.
func TestManySmallTalliesCostWhatTheyHold(t *testing.T) {
	for _, n := range []int{300, maxKeys - 1, maxKeys + 1, 2 * maxKeys} {
		names := visitors("u", n)
		ts := append(spread(rand.New(rand.NewPCG(3, 0)), names, n), filledWith(names[:40]...))
		var got int64
		copied := heap.Allocated(func() { got = count(ts...) })
		if want := count(filledWith(names...)); got != want {
			t.Errorf("%d visitors: got %d, want %d", n, got, want)
		}
		if copied > int64(20_000+100*n) {
			t.Errorf("%d visitors: counting allocated %d bytes", n, copied)
		}
	}
}

func TestSketchLosesNothing(t *testing.T) {
	for _, n := range sizes {
		names := visitors("u", n)
		var want hll.Sketch
		want.Add(names...)
		tally := filledWith(names...)
		before, s := tally.Append(nil), tally.asSketch()
		got, _ := s.MarshalBinary()
		if want, _ := want.MarshalBinary(); !bytes.Equal(got, want) {
			t.Errorf("%d visitors: the sketch differs from one that was given them", n)
		}
		s.Add(visitors("more", 100)...)
		if !bytes.Equal(tally.Append(nil), before) {
			t.Errorf("%d visitors: the tally changed with its sketch", n)
		}
	}
}

// Random visitors seldom rank high enough to reach the second kind of key.
func TestKeysKeepEveryRank(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 0))
	sk := hyperloglog.New14()
	var want []key
	for i := range 20 * hllcore.MaxRank {
		hash := (rng.Uint64()|1)<<(hllcore.IndexBits+i%hllcore.MaxRank) | rng.Uint64N(1<<hllcore.IndexBits)*uint64(i%2)
		k := keyOf(hash)
		index, rank := hllcore.Locate(hash)
		if gotIndex, gotRank := hllcore.Locate(k.hash()); gotIndex != index || gotRank != rank || k == 0 {
			t.Fatalf("hash %#x: key %#x has register %d, rank %d; want %d, %d", hash, k, gotIndex, gotRank, index, rank)
		}
		insert(sk, hash)
		want = append(want, k)
	}
	slices.Sort(want)
	if !slices.Equal(keysIn(sk), slices.Compact(want)) {
		t.Error("the sparse sketch gives back other keys than it was given")
	}
}

func TestTurnsFullInTime(t *testing.T) {
	if filledWith(visitors("u", maxKeys)...).form != small || filledWith(visitors("u", maxKeys+checkEvery)...).form != full {
		t.Errorf("a tally must turn full between %d and %d visitors", maxKeys, maxKeys+checkEvery)
	}
}

// The race detector is the judge of this one.
func TestReadsDoNotWrite(t *testing.T) {
	for _, n := range sizes {
		tally, other := filledWith(visitors("u", n)...), filledWith("other")
		want := count(filledWith(visitors("u", n)...))
		var wg sync.WaitGroup
		for range 3 {
			wg.Go(func() {
				count(tally, other)
				tally.asSketch()
				tally.Append(nil)
				if got := count(tally); got != want {
					t.Errorf("%d visitors: got %d, want %d", n, got, want)
				}
			})
		}
		wg.Wait()
	}
}

func (t *Tally) addAll(visitors ...string) {
	for _, v := range visitors {
		t.Add(hllcore.Hash(v))
	}
}

func (t *Tally) asSketch() *hll.Sketch {
	s := new(hll.Sketch)
	if err := s.UnmarshalBinary(t.AppendRedis(nil)); err != nil {
		panic(err)
	}
	return s
}

func count(ts ...*Tally) int64 {
	n, err := Count(context.Background(), ts...)
	if err != nil {
		panic(err)
	}
	return n
}
