package bitmap

import (
	"bytes"
	"fmt"
	"math"
	"runtime"
	"testing"
)

// spreadFrom sets wordsPerWorker until restore is called.
func spreadFrom(words int) (restore func()) {
	old := wordsPerWorker
	wordsPerWorker = words
	return func() { wordsPerWorker = old }
}

const neverSpread = math.MaxInt / 2

func TestWorkersGiveWhatOneGoroutineDoes(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	srcs := []*Bitmap{dense(1, 5*pageBits+800), scattered(7*pageBits, 3000), dense(2, 4*pageBits-4000), dense(3, 6*pageBits)}
	for _, o := range operators {
		restore := spreadFrom(neverSpread)
		want := o.build(srcs...)
		restore()

		restore = spreadFrom(1)
		equal(t, workersFor(operandsOf([]*content{srcs[0].large}), true), 3, "workers")
		got := o.build(srcs...)
		counted := XorCount(srcs...)
		restore()

		equal(t, bytes.Equal(got.Bytes(), want.Bytes()), true, o.name, "bytes")
		equal(t, got.CountIn(BitRange(7, -7)), want.CountIn(BitRange(7, -7)), o.name, "count")
		equal(t, counted, Xor(srcs...).Count(), "XorCount")
	}
}

// BenchmarkWorkers shows from what size a second goroutine pays.
func BenchmarkWorkers(b *testing.B) {
	for _, pages := range []int64{2, 3, 5, 10, 100} {
		var week []*Bitmap
		for day := range byte(7) {
			week = append(week, dense(day, pages*pageBits))
		}
		for name, words := range map[string]int{"one": neverSpread, "many": 1} {
			b.Run(fmt.Sprintf("words=%d/%s", 7*pages*pageWords, name), func(b *testing.B) {
				defer spreadFrom(words)()
				for b.Loop() {
					AndCount(week...)
				}
			})
		}
	}
}
