package fleet

import (
	"fmt"
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/testkit/snapshottest"
)

// sample is in order of name.
var sample = []State{
	State{Member: "", Point: geo.Point{Lon: 180, Lat: -85}}.asStored(),
	State{Member: "ann", Point: geo.Point{Lon: 120.155, Lat: 30.274}, Zones: []string{"depot", "老城"}, Deadline: time.UnixMilli(1732035900123)}.asStored(),
}

func storeOf(t testing.TB, states ...State) *MemoryStore {
	t.Helper()
	s := new(MemoryStore)
	for _, state := range states {
		if _, _, err := s.Swap(t.Context(), state); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func statesOf(entries []*entry) (states []State) {
	for _, e := range entries {
		states = append(states, e.State)
	}
	return states
}

func TestGoldens(t *testing.T) {
	var store MemoryStore
	var state State
	for name, load := range map[string]func([]byte) error{"store-v1": store.UnmarshalBinary, "state-v1": state.UnmarshalBinary} {
		data, err := os.ReadFile("testdata/" + name + ".golden")
		if err != nil {
			t.Fatal(err)
		}
		if err := load(data); err != nil {
			t.Fatal(err)
		}
	}
	if got := statesOf(store.finish(store.beginWalk())); !reflect.DeepEqual(got, sample) || !reflect.DeepEqual(state, sample[1]) {
		t.Errorf("loaded %v and %v, want %v", got, state, sample)
	}
}

func TestDamageIsRefused(t *testing.T) {
	snapshottest.RefusesDamage(t, storeFormat, storeOf(t, sample...), storeOf(t, sample[0]))
	snapshottest.RefusesDamage(t, stateFormat, new(sample[1]), new(sample[0]))
}

func TestAWalkSeesOneMoment(t *testing.T) {
	var want []State
	for i := range 3 * walkBatch {
		want = append(want, State{Member: fmt.Sprintf("%05d", i)}.asStored())
	}
	s := storeOf(t, want...)
	w := s.beginWalk()
	change := func(from int) {
		for i := from; i < len(want); i += 4 {
			_, _, _ = s.Swap(t.Context(), State{Member: want[i].Member, Point: geo.Point{Lon: 1}})
			_, _, _ = s.Swap(t.Context(), State{Member: fmt.Sprint("new", i)})
			_, _, _ = s.Remove(t.Context(), want[i+1].Member)
		}
	}
	change(0)
	done := make(chan struct{})
	go func() {
		defer close(done)
		change(2)
	}()
	got := statesOf(s.finish(w))
	<-done
	if !reflect.DeepEqual(got, want) || len(s.walks) > 0 {
		t.Errorf("the walk gave %d members of %d, or changed ones", len(got), len(want))
	}
}

func FuzzMemoryStore(f *testing.F) {
	snapshottest.Fuzz(f, storeFormat, func() *MemoryStore { return new(MemoryStore) }, func(t *testing.T, s *MemoryStore) {
		before := s.Len()
		swept, err := s.Sweep(t.Context(), SweepRequest{Now: time.UnixMilli(2e12), Limit: before})
		if err != nil || s.Len()+len(swept) != before {
			t.Errorf("swept %d of %d and left %d, %v", len(swept), before, s.Len(), err)
		}
	}, storeOf(f, sample...))
}

func FuzzState(f *testing.F) {
	snapshottest.Fuzz(f, stateFormat, func() *State { return new(State) }, func(t *testing.T, s *State) { storeOf(t, *s) }, new(sample[1]))
}
