package lockorder

import (
	"sync"
	"testing"
)

func TestOppositeOrdersAndRepeats(t *testing.T) {
	const rounds = 5000
	var a, b Mutex
	total := 0 // each writer shuts the other out, as it reads what the other writes
	var wg sync.WaitGroup
	for _, pair := range [][2]*Mutex{{&a, &b}, {&b, &a}} {
		wg.Go(func() {
			for range rounds {
				held := Lock(pair[0], []*Mutex{pair[1], pair[0], pair[1]})
				total++
				held.Unlock()
			}
		})
	}
	wg.Wait()
	if total != 2*rounds {
		t.Errorf("total = %d, want %d", total, 2*rounds)
	}
	if !a.TryLock() || !b.TryLock() {
		t.Error("a mutex is still held")
	}
}
