package buckets

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/footfall/footfall/internal/engine"
)

type cellShards = Shards[Table[cell], *Table[cell]]

func incrementIn(s *cellShards, name string, expires engine.Deadline) {
	shard := s.Lock(name)
	defer shard.Unlock()
	increment(&shard.Content, name, 1, expires, 0)
}

func TestShardsAddUpToOneTable(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	var shards cellShards
	var whole Table[cell]
	compare := func() {
		t.Helper()
		if shards.Len() != whole.Len() || shards.Size() != whole.Size() || shards.NextExpiry() != whole.NextExpiry() || shards.Empty() != (whole.Len() == 0) {
			t.Fatalf("%d buckets of size %d first expire at %d; want %d, %d and %d",
				shards.Len(), shards.Size(), shards.NextExpiry(), whole.Len(), whole.Size(), whole.NextExpiry())
		}
	}
	compare()
	for range 3000 {
		name, expires := strconv.Itoa(r.IntN(2000)), engine.Deadline(1+r.IntN(1000))
		incrementIn(&shards, name, expires)
		increment(&whole, name, 1, expires, 0)
		compare()
	}
	for _, now := range []engine.Deadline{0, 10, 900, 1000} {
		for names, _ := shards.Expired(now); len(names) > 0; names, _ = shards.Expired(now) {
			if len(strings.Join(names, " ")) > 2*engine.SweepBytes+len("2000") {
				t.Errorf("a batch has %d names", len(names))
			}
			for _, name := range names {
				shard := shards.Find(name)
				shard.Content.Free(name, now)
				shard.Unlock()
			}
		}
		whole.FreeAll(now)
		compare()
	}
}

func TestOnlyAWriteMakesAShard(t *testing.T) {
	var shards cellShards
	incrementIn(&shards, "a", engine.Never)
	countsByBorrowing(&shards, []string{"b"})
	countsByBorrowing(&shards, []string{"a", "b", "c", "d"})
	made := 0
	for range shards.Each {
		made++
	}
	if made != 1 {
		t.Errorf("one name has %d shards", made)
	}
}

func countsByBorrowing(s *cellShards, names []string) []int {
	counts := make([]int, len(names))
	for i, loan := range Borrow(nil, s, func(t *Table[cell]) *Table[cell] { return t }, names, FirstKey, LastKey) {
		if len(loan.List) > 0 {
			counts[i] = *loan.List[0].Value.n
		}
		loan.Return()
	}
	return counts
}

func countsByViewing(s *cellShards, names []string) []int {
	var views Views[cell]
	for shard := range s.AtOnce {
		views = append(views, shard.Content.View(shard))
		runtime.Gosched() // which gives the writer its chance
	}
	defer views.Close()
	counts := make([]int, len(names))
	for name, list := range views.All {
		counts[slices.Index(names, name)] = *list[0].Value.n
	}
	return counts
}

// A writer goes round the names, so at any moment their counts fall by at most one, in order.
func TestConcurrentReadsOfSeveralShardsSeeOneMoment(t *testing.T) {
	var names []string
	for i := range 2 * shardCount {
		names = append(names, strconv.Itoa(i))
	}
	const laps = 5
	for range 50 {
		for _, read := range []func(*cellShards, []string) []int{countsByBorrowing, countsByViewing} {
			var shards cellShards
			var writer sync.WaitGroup
			writer.Go(func() {
				for _, name := range slices.Repeat(names, laps) {
					incrementIn(&shards, name, engine.Never)
					runtime.Gosched()
				}
			})
			for least := 0; least < laps; runtime.Gosched() {
				counts := read(&shards, names)
				slices.Reverse(counts)
				if least = counts[0]; !slices.IsSorted(counts) || slices.Max(counts) > least+1 {
					t.Fatalf("there was no moment with the counts %v", counts)
				}
			}
			writer.Wait()
		}
	}
}
