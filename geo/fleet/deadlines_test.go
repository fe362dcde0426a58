package fleet_test

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/footfall/footfall/geo/fleet"
	"github.com/footfall/footfall/internal/bridge"
)

// Deadlines mostly rise, but some tie, come out of order or are absent.
func TestSweepsGoByDeadlineAndThenByName(t *testing.T) {
	ctx, r := t.Context(), rand.New(rand.NewPCG(1, 1))
	store := new(fleet.MemoryStore)
	model := map[string]time.Time{}
	now := time.Unix(1e9, 0)
	swept := 0
	for step := range 20_000 {
		now = now.Add(time.Duration(r.IntN(400)) * time.Microsecond)
		member := strconv.Itoa(r.IntN(100))
		var err error
		switch choice := r.IntN(20); choice {
		case 0:
			delete(model, member)
			_, _, err = store.Remove(ctx, member)
		case 1:
			delete(model, member)
			_, _, err = store.Swap(ctx, fleet.State{Member: member})
		case 2:
			swept += checkSweep(t, store, model, fleet.SweepRequest{Now: now, Limit: r.IntN(12)})
		default:
			silence := 20 * time.Millisecond
			if choice == 3 {
				silence = time.Duration(r.IntN(22)) * time.Millisecond
			}
			model[member] = now.Add(silence).Truncate(time.Millisecond)
			_, _, err = store.Swap(ctx, fleet.State{Member: member, Deadline: model[member]})
		}
		if err != nil {
			t.Fatalf("step %d: %v", step, err)
		}
	}
	if swept < 1000 {
		t.Errorf("only %d members were swept", swept)
	}
}

// checkSweep sweeps the store and a map of deadlines alike, and returns how many went.
func checkSweep(t *testing.T, store *fleet.MemoryStore, model map[string]time.Time, r fleet.SweepRequest) int {
	t.Helper()
	want := slices.SortedFunc(maps.Keys(model), func(a, b string) int {
		return cmp.Or(model[a].Compare(model[b]), cmp.Compare(a, b))
	})
	want = slices.DeleteFunc(want, func(member string) bool { return model[member].After(r.Now) })
	if got := bridge.Into[*fleet.MemoryStore]().HasSilent(store, r.Now); got != (len(want) > 0) {
		t.Fatalf("HasSilent is %v, with %v silent", got, want)
	}
	want = want[:min(len(want), r.Limit)]

	states, err := store.Sweep(t.Context(), r)
	var got []string
	for _, state := range states {
		got = append(got, state.Member)
		delete(model, state.Member)
	}
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("swept %v, %v; want %v", got, err, want)
	}
	return len(got)
}
