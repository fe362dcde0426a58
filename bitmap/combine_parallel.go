package bitmap

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// wordsPerWorker is the least that a goroutine must have to read, 1 MiB, for it
// to repay the time that another core takes to wake. BenchmarkWorkers finds it.
// It is a variable so that tests can spread small operations too.
var wordsPerWorker = 1 << 17

// workersFor returns how many goroutines should share the operands.
func workersFor(operands []operand) int {
	words := 0
	for _, p := range operands {
		if p.sparse == nil {
			words += p.span
		}
	}
	if words < 2*wordsPerWorker {
		return 1
	}
	return min(words/wordsPerWorker, runtime.GOMAXPROCS(0))
}

// runInParallel shares the steps among workers, of which the caller is one, and
// returns their pages in order. Each worker takes the next step when it is free,
// so one that starts late holds nobody up.
func runInParallel(steps []step, workers int, build bool) []page {
	pages := make([]page, len(steps))
	var taken atomic.Int32
	work := func() {
		c := combiner{build: build}
		for {
			i := int(taken.Add(1)) - 1
			if i >= len(steps) {
				return
			}
			pages[i] = c.combinePages(steps[i])
		}
	}

	var others sync.WaitGroup
	for range min(workers, len(steps)) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	return pages
}
