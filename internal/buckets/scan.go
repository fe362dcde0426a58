package buckets

import (
	"iter"
	"time"

	"github.com/footfall/footfall/internal/kernel"
)

// largeShard is the fewest names whose reading repays the time that another core
// takes to wake.
const largeShard = 1024

// Scan sweeps, and gives the values of each shard to one of the readers, under
// that shard's lock. It goes in rounds. In each, the first n readers take a shard
// apiece, side by side, and then it yields n with no lock held. While the shards
// are small, n is 1.
func (t *Table[V]) Scan(now time.Time, readers ...func(map[string]V)) iter.Seq[int] {
	return func(yield func(int) bool) {
		present := Deadline(now.UnixMilli())
		t.sweepSome(present)
		for first := 0; first < shardCount; {
			n := 1
			if t.shards[first].isLarge() {
				n = min(len(readers), shardCount-first)
			}
			kernel.InParallel(n, n, func(_, i int) { t.readShard(first+i, present, readers[i]) })
			if !yield(n) {
				return
			}
			first += n
		}
	}
}

func (s *shard[V]) isLarge() bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return len(s.values) >= largeShard
}

func (t *Table[V]) readShard(i int, now Deadline, read func(map[string]V)) {
	t.sweepShard(i, now)
	s := &t.shards[i]
	s.mu.RLock()
	defer s.mu.RUnlock()
	read(s.values)
}
