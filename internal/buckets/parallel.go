package buckets

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// InParallel calls do with each number below n, on as many cores as there are, and
// returns when all are done. The caller works too, so one call starts no goroutine.
func InParallel(n int, do func(i int)) {
	var taken atomic.Int64
	work := func() {
		for {
			i := int(taken.Add(1)) - 1
			if i >= n {
				return
			}
			do(i)
		}
	}

	var others sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
}
