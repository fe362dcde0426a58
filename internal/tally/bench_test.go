package tally

import (
	"math/rand/v2"
	"runtime"
	"strconv"
	"testing"

	"github.com/footfall/footfall/internal/testkit/heap"
)

// heapPerTally returns the live heap that a tally of n visitors takes.
func heapPerTally(n int) float64 {
	names, ts := visitors("u", n), make([]*Tally, 100_000/(n+20))
	before := float64(heap.Live())
	for i := range ts {
		ts[i] = filledWith(names...)
	}
	after := float64(heap.Live())
	runtime.KeepAlive(names)
	runtime.KeepAlive(ts)
	return (after - before) / float64(len(ts))
}

func TestNeverOutgrowsASketch(t *testing.T) {
	for n, limit := range map[int]float64{1: 100, maxKeys: 12288, maxKeys + checkEvery/2: 12288} {
		size := heapPerTally(n)
		t.Logf("%d visitors take %.0f bytes", n, size)
		if size > limit {
			t.Errorf("want at most %.0f", limit)
		}
	}
}

func BenchmarkMemory(b *testing.B) {
	for _, n := range []int{1, 12, 100, 300, 1000, maxKeys, 5000} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			var size float64
			for b.Loop() {
				size = heapPerTally(n)
			}
			b.ReportMetric(size, "B/tally")
			b.ReportMetric(0, "ns/op")
		})
	}
}

func BenchmarkFill(b *testing.B) {
	for _, n := range []int{10, 300, maxKeys, 100_000} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			names := visitors("u", n)
			for b.Loop() {
				filledWith(names...)
			}
		})
	}
}

func BenchmarkCount30(b *testing.B) {
	for _, n := range []int{100, 2000, 20_000, 300_000} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			days := spread(rand.New(rand.NewPCG(1, 0)), visitors("u", n), 30)
			for b.Loop() {
				count(days...)
			}
		})
	}
}
