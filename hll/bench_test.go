package hll_test

import (
	"runtime"
	"strconv"
	"testing"

	"github.com/footfall/footfall/hll"
	"github.com/footfall/footfall/internal/kernel"
	"github.com/footfall/footfall/internal/testkit/heap"
)

func perElement(b *testing.B, n int) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(n), "ns/element")
}

func BenchmarkAdd(b *testing.B) {
	names := users(1, 1_000_000)
	b.Run("dense", func(b *testing.B) {
		s := sketchOf(users(2_000_001, 2_100_000)...)
		for i := 0; b.Loop(); i = (i + 1000) % len(names) {
			s.Add(names[i : i+1000]...)
		}
		perElement(b, 1000)
	})
	b.Run("sparse", func(b *testing.B) {
		for b.Loop() {
			sketchOf(names[:1000]...)
		}
		perElement(b, 1000)
	})
}

// Count caches nothing, so it costs the same right after a change.
func BenchmarkCount(b *testing.B) {
	for _, n := range []int{1000, 5000, 100_000} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			s := sketchOf(users(1, n)...)
			for b.Loop() {
				s.Count()
			}
		})
	}
}

func denseMonth() []*hll.Sketch {
	days := make([]*hll.Sketch, 30)
	for i := range days {
		days[i] = sketchOf(users(i*50_000, i*50_000+100_000)...)
	}
	return days
}

func BenchmarkUnionCount30(b *testing.B) {
	days := denseMonth()
	for _, level := range kernel.Levels() {
		b.Run(level.String(), func(b *testing.B) {
			defer kernel.Use(level)()
			for b.Loop() {
				hll.UnionCount(days...)
			}
		})
	}
}

func BenchmarkMerge30(b *testing.B) {
	days, month := denseMonth(), new(hll.Sketch)
	for b.Loop() {
		month.Merge(days...)
	}
}

func BenchmarkIntersectionCount(b *testing.B) {
	x, y := overlapping(1, 100_000, 100_000, 10_000)
	for b.Loop() {
		hll.IntersectionCount(x, y)
	}
}

func BenchmarkSaveAndLoad(b *testing.B) {
	s := sketchOf(users(1, 100_000)...)
	for b.Loop() {
		if err := s.UnmarshalBinary(marshal(b, s)); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkMemory(b *testing.B) {
	for _, n := range []int{1, 100, 1000, 5000} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			var size float64
			for b.Loop() {
				size = heapPerSketch(n)
			}
			b.ReportMetric(size, "B/sketch")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// heapPerSketch returns the live heap that a sketch of n users takes.
func heapPerSketch(n int) float64 {
	names, sketches := users(1, n), make([]*hll.Sketch, 200)
	before := float64(heap.Live())
	for i := range sketches {
		sketches[i] = sketchOf(names...)
	}
	after := float64(heap.Live())
	runtime.KeepAlive(names)
	runtime.KeepAlive(sketches)
	return (after - before) / float64(len(sketches))
}
