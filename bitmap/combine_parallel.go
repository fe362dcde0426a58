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

// buildFactor is how many times as much a goroutine must have if it stores its
// result. Until the sources outgrow the cache, handing the result's memory from
// core to core can cost more than the second core saves.
const buildFactor = 8

// workersFor returns how many goroutines should share the operands.
func workersFor(operands []operand, build bool) int {
	words := 0
	for _, p := range operands {
		if p.sparse == nil {
			words += p.span
		}
	}
	shares := words / wordsPerWorker
	if build {
		shares /= buildFactor
	}
	if shares < 2 {
		return 1
	}
	return min(shares, runtime.GOMAXPROCS(0))
}

// runInParallel shares the steps among workers, of which the caller is one, and
// returns their pages in order. Each worker takes the next step when it is free,
// so one that starts late takes fewer.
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
