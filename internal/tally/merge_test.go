package tally

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/footfall/footfall/internal/hllcore"
	"github.com/footfall/footfall/internal/testkit/race"
)

func TestMergingIsAddingOneByOne(t *testing.T) {
	for _, m := range sizes {
		for _, n := range sizes {
			a, b := visitors("u", m), slices.Concat(visitors("u", n/2), visitors("b", n-n/2))
			want := filledWith(slices.Concat(a, b)...)
			original := filledWith(a...)
			before := original.Append(nil)
			got := original.Share()
			for range 2 {
				got.Merge(filledWith(b...))
				if got.Count() != want.Count() || !bytes.Equal(registersOf(&got), registersOf(want)) {
					t.Errorf("%d and %d visitors: got %d, want %d and the same registers", m, n, got.Count(), want.Count())
				}
			}
			if !bytes.Equal(original.Append(nil), before) {
				t.Errorf("%d and %d visitors: the tally that was shared has changed", m, n)
			}
		}
	}
}

// Through every form, Holds must say just when the saved bytes would stay as they are.
func TestHoldsKnowsARepeat(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 0))
	names := visitors("u", 7500)
	var tally Tally
	for i := range 7500 {
		if i%1000 == 999 {
			tally.Settle()
		}
		hash := hllcore.Hash(names[rng.IntN(min(i+1, len(names)))])
		if i%7 != 0 {
			tally.Add(hash)
			continue
		}
		before, held := tally.Append(nil), tally.Holds(hash)
		tally.Count()
		tally.Add(hash)
		after := tally.Append(nil)
		if held != bytes.Equal(before, after) || !tally.Holds(hash) {
			t.Fatalf("step %d, form %d: Holds was %v, and is now %v", i, tally.form, held, tally.Holds(hash))
		}
		if loaded, _ := load(after); tally.Count() != loaded.Count() || AtMost(&tally) < loaded.Count() {
			t.Fatalf("step %d: the kept count is %d, at most %d; want %d", i, tally.Count(), AtMost(&tally), loaded.Count())
		}
	}
	if tally.form != full {
		t.Error("the tally never became full")
	}
}

func TestCountingPastDaysAllocatesNothing(t *testing.T) {
	if race.Enabled {
		t.Skip("the race detector empties pools")
	}
	days := spread(rand.New(rand.NewPCG(6, 0)), visitors("u", 7000), 7)
	for _, day := range days {
		day.Settle()
	}
	if n := testing.AllocsPerRun(10, func() { count(days...) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestALongCountHeedsItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, countErr := Count(ctx, filledWith("a"), filledWith("b"))
	_, appendErr := AppendRedis(ctx, nil, filledWith("a"))
	if !errors.Is(countErr, context.Canceled) || !errors.Is(appendErr, context.Canceled) {
		t.Errorf("got %v and %v", countErr, appendErr)
	}
}

func registersOf(t *Tally) []byte {
	var s hllcore.Sketch
	if err := s.Load(t.AppendRedis(nil)); err != nil {
		panic(err)
	}
	return s.AppendDense(nil)
}
