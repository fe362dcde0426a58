package fleet

import (
	"fmt"
	"testing"
	"time"
)

// As under a clock that stands still, or is coarse.
func TestASweepDoesNotSortAWholeTie(t *testing.T) {
	const members = 5 * maxTied
	deadline := time.Unix(1e9, 0)
	var s MemoryStore
	for i := range members {
		name := fmt.Sprintf("%05d", members-1-i)
		if _, _, err := s.Swap(t.Context(), State{Member: name, Deadline: deadline}); err != nil {
			t.Fatal(err)
		}
	}
	for i := range members {
		before := s.deadlines.sorted.Len()
		swept, err := s.Sweep(t.Context(), SweepRequest{Now: deadline, Limit: 1})
		if err != nil || len(swept) != 1 || swept[0].Member != fmt.Sprintf("%05d", i) {
			t.Fatalf("sweep %d gave %v, %v", i, swept, err)
		}
		if moved := s.deadlines.sorted.Len() - before; moved > maxTied {
			t.Fatalf("sweeping one member sorted %d", moved)
		}
	}
}
