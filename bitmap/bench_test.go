package bitmap

import (
	"math/rand/v2"
	"testing"

	"github.com/footfall/footfall/internal/kernel"
)

const dayBits = 10_000_000

// dense returns a bitmap with about half of its bits set.
func dense(seed byte, length int64) *Bitmap {
	b, src, buf := new(Bitmap), rand.NewChaCha8([32]byte{seed}), make([]byte, pageBytes)
	for off := int64(0); off < length/8; off += pageBytes {
		must(src.Read(buf))
		must(b.WriteAt(buf[:min(pageBytes, length/8-off)], off))
	}
	return b
}

// scattered returns a bitmap with about n bits set at random.
func scattered(length int64, n int) *Bitmap {
	b, g := new(Bitmap), newGenerator(uint64(n), length)
	for range n {
		must(b.Set(g.Int64N(length), true))
	}
	return b
}

func BenchmarkWeek(b *testing.B) {
	var week []*Bitmap
	for day := range byte(7) {
		week = append(week, dense(day, dayBits))
	}
	for _, level := range kernel.Levels() {
		run := func(name string, call func()) {
			b.Run(name+"/"+level.String(), func(b *testing.B) {
				defer kernel.Use(level)()
				b.ReportAllocs()
				for b.Loop() {
					call()
				}
			})
		}
		for _, o := range operators {
			run(o.name, func() { o.build(week...) })
		}
		run("AndCount", func() { AndCount(week...) })
		run("CountIn", func() { week[0].CountIn(BitRange(3, -3)) })
	}
}

func BenchmarkMixedForms(b *testing.B) {
	day, few, more := dense(1, dayBits), scattered(dayBits, 1000), scattered(dayBits, 50_000)
	for _, o := range operators[:3] {
		run := func(name string, srcs ...*Bitmap) {
			b.Run(o.name+"/"+name, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					o.build(srcs...)
				}
			})
		}
		run("dense-sparse", day, few)
		run("sparse-sparse", more, few)
	}
}

// BenchmarkGrowth shows how the cost of a call depends on the bitmap's size.
func BenchmarkGrowth(b *testing.B) {
	for _, size := range []struct {
		name   string
		length int64
	}{{"10M", dayBits}, {"100M", 10 * dayBits}, {"2^32", MaxOffset + 1}} {
		n := size.length
		b.Run("dense/"+size.name, func(b *testing.B) { benchmarkCalls(b, dense(1, n)) })
		b.Run("scattered/"+size.name, func(b *testing.B) { benchmarkCalls(b, scattered(n, int(n/4096))) })
	}
}

func benchmarkCalls(b *testing.B, x *Bitmap) {
	g, length := newGenerator(1, 1), x.Len()
	run := func(name string, call func(offset int64)) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				call(g.Int64N(length - 64))
			}
		})
	}
	run("Get", func(offset int64) { x.Get(offset) })
	// Writes are undone, so that the density stays as it is.
	run("SetTwice", func(offset int64) { must(x.Set(offset, must(x.Set(offset, true)))) })
	run("IncrFieldTwice", func(offset int64) {
		must(x.IncrField(Unsigned(16), offset, 1, Wrap))
		must(x.IncrField(Unsigned(16), offset, -1, Wrap))
	})
	run("PosIn", func(offset int64) { x.PosIn(true, BitRange(offset, -1)) })
	run("CountIn", func(offset int64) { x.CountIn(BitRange(offset, -1)) })
}

func BenchmarkWhole(b *testing.B) {
	for name, x := range map[string]*Bitmap{"dense": dense(1, dayBits), "scattered": scattered(dayBits, 10_000)} {
		raw, saved := x.Bytes(), must(x.MarshalBinary())
		run := func(call string, f func()) {
			b.Run(name+"/"+call, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					f()
				}
			})
		}
		run("Bytes", func() { x.Bytes() })
		run("FromBytes", func() { must(FromBytes(raw)) })
		run("MarshalBinary", func() { must(x.MarshalBinary()) })
		run("UnmarshalBinary", func() { must(x, x.UnmarshalBinary(saved)) })
		run("Ones", func() { x.Ones()(func(int64) bool { return true }) })
	}
}
