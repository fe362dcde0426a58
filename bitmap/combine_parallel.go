package bitmap

import (
	"runtime"
	"slices"

	"github.com/footfall/footfall/internal/kernel"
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

// runInParallel shares the steps among workers, and returns their pages in order.
func runInParallel(steps []step, workers int, build bool) []page {
	pages := make([]page, len(steps))
	combiners := slices.Repeat([]combiner{{build: build}}, workers)
	kernel.InParallel(len(steps), workers, func(worker, i int) {
		pages[i] = combiners[worker].combinePages(steps[i])
	})
	return pages
}
