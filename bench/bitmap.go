package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/bits-and-blooms/bitset"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/internal/kernel"
)

const dayBits = 10_000_000

// repeated returns a side that runs job n times in a pass, and answers with its
// last result.
func repeated(name string, n int, job func() int64) side {
	var result int64
	return side{
		name: name,
		run: func() {
			for range n {
				result = job()
			}
		},
		answer: show(&result),
	}
}

func (b *bench) bitmaps() {
	var (
		days     []*bitmap.Bitmap
		sets     []*bitset.BitSet
		roarings []*roaring.Bitmap
		keys     []string
	)
	random := rand.NewChaCha8([32]byte{})
	for i := range 7 {
		raw := make([]byte, dayBits/8) // half the users come on each day
		must(random.Read(raw))
		day, set := must(bitmap.FromBytes(raw)), bitset.New(dayBits)
		for offset := range day.Ones() {
			set.Set(uint(offset))
		}
		days, sets, roarings = append(days, day), append(sets, set), append(roarings, roaring.FromBitSet(set))
		keys = append(keys, fmt.Sprint("day", i))
		b.redis.do("SET", keys[i], raw)
	}
	const n = 20

	// The range is of whole words, so that the bare kernel can count it too.
	const from, to = 64 * 1000, dayBits - 64*1000
	counting := workload{
		name: "count a range of 10M dense bits", items: n, timed: []string{"bitcount"},
		ours:  repeated("", n, func() int64 { return days[0].CountIn(bitmap.ByteRange(from/8, to/8-1)) }),
		redis: repeated("", n, func() int64 { return b.redis.number("BITCOUNT", keys[0], from/8, to/8-1) }),
		peers: []side{
			repeated("bitset", n, func() int64 { return int64(sets[0].OnesBetween(from, to)) }),
			repeated("roaring", n, func() int64 { return int64(roarings[0].CardinalityInRange(from, to)) }),
		},
	}
	b.time(counting)
	// CountIn scans only the two ends of a range, and roaring does likewise.
	counting.name, counting.peers = "our bare kernel: count every word of 10M dense bits", counting.peers[:1]
	counting.ours = repeated("", n, func() int64 { return int64(kernel.CountBits(sets[0].Words()[from/64 : to/64])) })
	b.timeEachLevel(counting)

	bitop := command(keys, "BITOP", "AND", "all")
	andOf := func(sets []*bitset.BitSet) *bitset.BitSet {
		all := sets[0].Intersection(sets[1])
		for _, set := range sets[2:] {
			all.InPlaceIntersection(set)
		}
		return all
	}
	var (
		all        *bitmap.Bitmap
		allSet     *bitset.BitSet
		allRoaring *roaring.Bitmap
	)
	building := func(name string, build func(), ones func() string) side {
		return side{name: name, run: repeated("", n, func() int64 { build(); return 0 }).run, answer: ones}
	}
	onesOf := func(b *bitmap.Bitmap) string { return fmt.Sprint(slices.Collect(b.Ones())) }
	and := workload{
		name: "AND of seven 10M-bit days", items: n, timed: []string{"bitop"},
		ours: building("", func() { all = bitmap.And(days...) }, func() string { return onesOf(all) }),
		redis: building("", func() { b.redis.do(bitop...) }, func() string {
			return onesOf(must(bitmap.FromBytes(must(b.redis.Get(b.ctx, "all").Bytes()))))
		}),
		peers: []side{
			building("bitset", func() { allSet = andOf(sets) }, func() string { return fmt.Sprint(slices.Collect(allSet.EachSet())) }),
			building("roaring", func() { allRoaring = roaring.FastAnd(roarings...) }, func() string { return fmt.Sprint(allRoaring.ToArray()) }),
		},
	}
	b.time(and)
	// BITOP frees its last result too, and Redis's allocator reuses the memory.
	and.name, and.peers = "AND of seven 10M-bit days, after Reset of the last result", nil
	and.ours = building("", func() {
		all.Reset()
		all = bitmap.And(days...)
	}, and.ours.answer)
	b.timeEachLevel(and)
	b.timeEachLevel(workload{
		name: "count the AND of seven 10M-bit days", items: n, headline: true, timed: []string{"bitop", "bitcount"},
		ours: repeated("", n, func() int64 { return bitmap.AndCount(days...) }),
		redis: repeated("", n, func() int64 {
			b.redis.do(bitop...)
			return b.redis.number("BITCOUNT", "all")
		}),
		peers: []side{
			repeated("bitset", n, func() int64 { return int64(andOf(sets[:6]).IntersectionCardinality(sets[6])) }),
			repeated("roaring", n, func() int64 { return int64(roaring.FastAnd(roarings[:6]...).AndCardinality(roarings[6])) }),
		},
	})
	b.largeAndCount()
	b.farBit()
}

// largeAndCount has sources that are too large for any cache.
func (b *bench) largeAndCount() {
	bits := b.scaled(10 * dayBits)
	name := "count the AND of seven " + quantity(bits) + "-bit days"
	if !b.wants(name) {
		return
	}
	var days []*bitmap.Bitmap
	var keys []string
	random := rand.NewChaCha8([32]byte{1})
	for i := range 7 {
		raw := make([]byte, bits/8)
		must(random.Read(raw))
		days = append(days, must(bitmap.FromBytes(raw)))
		keys = append(keys, fmt.Sprint("large", i))
		b.redis.do("SET", keys[i], raw)
	}
	defer b.redis.do(command(keys, "DEL", "all")...)
	const n = 3
	b.time(workload{
		name: name, items: n, timed: []string{"bitop", "bitcount"},
		ours: repeated("", n, func() int64 { return bitmap.AndCount(days...) }),
		redis: repeated("", n, func() int64 {
			b.redis.do(command(keys, "BITOP", "AND", "all")...)
			return b.redis.number("BITCOUNT", "all")
		}),
	})
}

func (b *bench) farBit() {
	const offset = 1_000_000_001
	b.weigh("a bitmap with only bit 1,000,000,001 set", func() size {
		return size{
			ours: heapOf(1000, func() *bitmap.Bitmap {
				far := new(bitmap.Bitmap)
				must(far.Set(offset, true))
				return far
			}),
			peer: heapOf(1000, func() *roaring.Bitmap { return roaring.BitmapOf(offset) }), peerName: "roaring",
		}
	}, func() float64 {
		b.redis.do("SETBIT", "far", offset, 1)
		defer b.redis.do("DEL", "far")
		return b.redis.bytesOf("far")
	})
}
