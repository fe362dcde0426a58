package kernel

import (
	"sync"
	"sync/atomic"
)

// InParallel shares the tasks from 0 to n − 1 among workers, and returns when all are
// done. The caller is worker 0, so one task starts no goroutine. Each worker takes
// the next task when it is free, so one that starts late takes fewer.
func InParallel(n, workers int, do func(worker, task int)) {
	var taken atomic.Int64
	work := func(worker int) {
		for {
			task := int(taken.Add(1)) - 1
			if task >= n {
				return
			}
			do(worker, task)
		}
	}

	var others sync.WaitGroup
	for worker := 1; worker < min(workers, n); worker++ {
		others.Go(func() { work(worker) })
	}
	work(0)
	others.Wait()
}
