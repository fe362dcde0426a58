package main

import (
	"fmt"
	"math"
	"slices"

	axiom "github.com/axiomhq/hyperloglog"

	"github.com/footfall/footfall/hll"
)

func users(from, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprint("user:", from+i)
	}
	return names
}

func sketchOf(elements []string) *hll.Sketch {
	s := new(hll.Sketch)
	s.Add(elements...)
	return s
}

func axiomOf(elements []string) *axiom.Sketch {
	s := axiom.New14()
	for _, e := range elements {
		s.Insert([]byte(e))
	}
	return s
}

// roughly makes the answer of axiom, whose hash is not Redis's, count as the
// same if it is within three standard errors of the difference.
func roughly(estimate func() uint64, want func() int64) func() string {
	return func() string {
		if got := float64(estimate()); math.Abs(got-float64(want())) > 0.035*got {
			return fmt.Sprint(got)
		}
		return fmt.Sprint(want())
	}
}

func (b *bench) sketches() {
	const start = 100_000
	first := users(0, start)
	base, peerBase := sketchOf(first), axiomOf(first)
	saved := must(base.MarshalBinary())

	var ours *hll.Sketch
	var peer *axiom.Sketch
	// from returns a workload whose passes each start from the same sketch.
	from := func(inOurs, inRedis, inPeer func()) workload {
		count := func() int64 { return ours.Count() }
		return workload{
			ours: side{reset: func() { ours = base.Clone() }, run: inOurs, answer: func() string { return fmt.Sprint(count()) }},
			redis: side{
				reset: func() { b.redis.do("SET", "sketch", saved) }, run: inRedis,
				answer: func() string { return fmt.Sprint(b.redis.number("PFCOUNT", "sketch")) },
			},
			peers: []side{{
				name: "axiom", reset: func() { peer = peerBase.Clone() }, run: inPeer,
				answer: roughly(func() uint64 { return peer.Estimate() }, count),
			}},
		}
	}

	more := users(start, 100_000)
	raw := make([][]byte, len(more))
	for i, e := range more {
		raw[i] = []byte(e)
	}
	w := from(func() {
		for batch := range slices.Chunk(more, 1000) {
			ours.Add(batch...)
		}
	}, func() {
		for batch := range slices.Chunk(more, 1000) {
			b.redis.do(command(batch, "PFADD", "sketch")...)
		}
	}, func() {
		for _, e := range raw {
			peer.Insert(e)
		}
	})
	w.name = "add one element to a full HyperLogLog, in calls of 1,000"
	w.items = len(more)
	w.timed = []string{"pfadd"}
	b.time(w)

	// Each of these raises a register. Our time includes the add, and Redis's does not.
	probe := base.Clone()
	raisers := slices.DeleteFunc(slices.Clone(more[:5000]), func(e string) bool { return !probe.Add(e) })
	w = from(func() {
		for _, e := range raisers {
			ours.Add(e)
			ours.Count()
		}
	}, func() {
		for _, e := range raisers {
			b.redis.do("PFADD", "sketch", e)
			b.redis.do("PFCOUNT", "sketch")
		}
	}, func() {
		for _, e := range raisers {
			peer.Insert([]byte(e))
			peer.Estimate()
		}
	})
	w.name = "count a HyperLogLog right after it changes"
	w.items = len(raisers)
	w.timed = []string{"pfcount"}
	b.time(w)

	b.union()
	b.weigh("a HyperLogLog at its full size", func() size {
		return size{
			ours: heapOf(20, func() *hll.Sketch { return sketchOf(first) }),
			peer: heapOf(20, func() *axiom.Sketch { return axiomOf(first) }), peerName: "axiom",
		}
	}, func() float64 {
		b.redis.do(command(first, "PFADD", "h")...)
		return b.redis.bytesOf("h")
	})
}

func (b *bench) union() {
	var (
		ours  []*hll.Sketch
		peers []*axiom.Sketch
		keys  []string
	)
	for i := range 30 {
		visitors := users(i*10_000, 50_000)
		ours, peers, keys = append(ours, sketchOf(visitors)), append(peers, axiomOf(visitors)), append(keys, fmt.Sprint("visitors", i))
		b.redis.do(command(visitors, "PFADD", keys[i])...)
	}
	count := func() int64 { return hll.UnionCount(ours...) }
	estimate := func() uint64 {
		union := peers[0].Clone()
		for _, s := range peers[1:] {
			check(union.Merge(s))
		}
		return union.Estimate()
	}
	const n = 50
	peer := repeated("axiom", n, func() int64 { return int64(estimate()) })
	peer.answer = roughly(estimate, count)
	pfcount := command(keys, "PFCOUNT")
	b.timeEachLevel(workload{
		name: "count the union of 30 full HyperLogLogs", items: n, headline: true, timed: []string{"pfcount"},
		ours:  repeated("", n, count),
		redis: repeated("", n, func() int64 { return b.redis.number(pfcount...) }),
		peers: []side{peer},
	})
}
