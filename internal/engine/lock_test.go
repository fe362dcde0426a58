package engine

import (
	"runtime"
	"sync"
	"testing"
)

func TestLockWaitsForEveryLane(t *testing.T) {
	const writers, writes = 4, 2000
	var lock stripeLock
	var counts [writers]int // even, but for the middle of a write
	var wg sync.WaitGroup
	for i := range writers {
		wg.Go(func() {
			for range writes {
				own := lock.enter(new(Head))
				counts[i]++
				runtime.Gosched()
				counts[i]++
				own.leave()
				runtime.Gosched() // or Lock might find no lane free until the end
			}
		})
	}
	for sum := 0; sum < 2*writers*writes; runtime.Gosched() {
		lock.Lock()
		before := counts
		runtime.Gosched()
		after := counts
		lock.Unlock()
		sum = 0
		for _, n := range after {
			if sum += n; n%2 != 0 || before != after {
				t.Fatalf("under Lock, the counts were %v and then %v", before, after)
			}
		}
	}
	wg.Wait()
}
