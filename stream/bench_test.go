package stream

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/footfall/footfall/internal/testkit/heap"
)

// events returns n entries of three fields, such as devices send.
func events(n int) [][]string {
	all := make([][]string, n)
	for i := range all {
		all[i] = []string{"device", "dev-" + strconv.Itoa(1000+i%9000), "temp", strconv.Itoa(i % 40), "status", "online"}
	}
	return all
}

func BenchmarkAdd(b *testing.B) {
	all := events(1024)
	run := func(s *Stream, o AddOptions) func(*testing.B) {
		return func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				ok(s.AddWith(o, all[i%1024]...))
			}
		}
	}
	timed, _ := openTemp(b, Config{SyncEvery: time.Second})
	always, _ := openTemp(b, Config{})
	b.Run("memory", run(new(Stream), AddOptions{}))
	b.Run("memory/maxlen=1000", run(new(Stream), AddOptions{Trim: MaxLen(1000)}))
	b.Run("journal/sync=1s", run(timed, AddOptions{}))
	b.Run("journal/sync=always", run(always, AddOptions{}))
}

// BenchmarkDurableAdd has 64 writers share their syncs.
func BenchmarkDurableAdd(b *testing.B) {
	const writers = 64
	s, _ := openTemp(b, Config{})
	fields := events(1)[0]
	b.SetParallelism(max(writers/runtime.GOMAXPROCS(0), 1))
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			ok(s.Add(fields...))
		}
	})
}

// BenchmarkAddBesideIdleConsumers should not grow with their number.
func BenchmarkAddBesideIdleConsumers(b *testing.B) {
	for _, n := range []int{1, 1000} {
		b.Run(fmt.Sprint("consumers=", n), func(b *testing.B) {
			s, handled := new(Stream), make(chan struct{})
			defer s.Close()
			handle := func(context.Context, Delivery) error { handled <- struct{}{}; return nil }
			for i := range n {
				go s.Group("g").Consume(b.Context(), Consumer{Name: fmt.Sprint(i), Handle: handle}) //nolint:errcheck // it ends with the stream
			}
			for b.Loop() {
				ok(s.Add("k", "v"))
				<-handled
			}
		})
	}
}

func addEvents(s *Stream, n int) *Stream {
	all := events(min(n, 9000))
	for i := range n {
		ok(s.Add(all[i%len(all)]...))
	}
	return s
}

func BenchmarkMemory(b *testing.B) {
	const n = 1_000_000
	for b.Loop() {
		before := heap.Live()
		s := addEvents(new(Stream), n)
		filled := heap.Live()
		must(b, s.Group("g").Create(Position{}))
		ok(s.Group("g").Read("c", ReadOptions{}))
		b.ReportMetric(float64(filled-before)/n, "B/entry")
		b.ReportMetric(float64(heap.Live()-filled)/n, "B/pending")
		runtime.KeepAlive(s)
	}
}

// BenchmarkGrowth runs on a stream with a tenth of its entries pending.
func BenchmarkGrowth(b *testing.B) {
	for _, n := range []int{100_000, 10_000_000} {
		b.Run(fmt.Sprint("entries=", n), func(b *testing.B) {
			s, rng := addEvents(new(Stream), n), rand.New(rand.NewPCG(1, 1))
			g := s.Group("g")
			must(b, g.Create(Position{}))
			pending := convert(ok(g.Read("slow", ReadOptions{Count: n / 10})), func(d Delivery) ID { return d.ID })
			some := func() ID { return pending[rng.IntN(len(pending))] }

			b.Run("ReadAndAck100", func(b *testing.B) {
				ids := make([]ID, 100)
				for b.Loop() {
					batch := ok(g.Read("c", ReadOptions{Count: len(ids)}))
					for i, d := range batch {
						ids[i] = d.ID
					}
					if ok(g.Ack(ids...)) < len(ids) {
						must(b, g.SetID(Position{After: pending[len(pending)-1]}))
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(ids)), "ns/entry")
			})
			b.Run("Range10", func(b *testing.B) {
				for b.Loop() {
					s.Range(some(), MaxID(), 10)
				}
			})
			b.Run("Claim", func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					ok(g.Claim([]string{"a", "b"}[i%2], ClaimOptions{}, some()))
				}
			})
			b.Run("CloneAndAdd", func(b *testing.B) {
				for b.Loop() {
					s.Clone()
					ok(s.Add("device", "dev-1234", "temp", "21", "status", "online"))
				}
			})
			b.Run("AddAndTrim", func(b *testing.B) {
				for b.Loop() {
					ok(s.AddWith(AddOptions{Trim: MaxLen(n)}, "device", "dev-1234", "temp", "21", "status", "online"))
				}
			})
		})
	}
}
