package streak

import (
	"cmp"
	"context"
	"iter"
	"runtime"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
)

// maxScanners bounds the cores that one scan takes, and the shards that it holds
// at a time.
const maxScanners = 4

// Scan implements [ScanStore]. A large store is read on several cores.
func (s *MemoryStore) Scan(ctx context.Context, r MonthsRequest) iter.Seq2[[]UserHistory, error] {
	return func(yield func([]UserHistory, error) bool) {
		if err := cmp.Or(checkCall(ctx, s), civil.ValidateRange(r.From, r.To)); err != nil {
			yield(nil, err)
			return
		}
		scanners := make([]scanner, min(runtime.GOMAXPROCS(0), maxScanners))
		readers := make([]func(map[string]*userYear), len(scanners))
		for i := range scanners {
			scanners[i].request = r
			readers[i] = scanners[i].read
		}
		for n := range s.users.Scan(r.Now, readers...) {
			for _, done := range scanners[:n] {
				if err := ctx.Err(); err != nil {
					yield(nil, err)
					return
				}
				if len(done.batch) > 0 && !yield(done.batch, nil) {
					return
				}
			}
		}
	}
}

// A scanner reads shards for one scan, and reuses its buffers for each.
type scanner struct {
	request MonthsRequest
	batch   []UserHistory
	buffer  historyBuffer
}

// read makes a batch of one shard's users.
func (s *scanner) read(users map[string]*userYear) {
	// In locals, as two cores' scanners may share a cache line.
	batch := s.batch[:0]
	buffer := historyBuffer{s.buffer.came[:0], s.buffer.frozen[:0]}

	last := buckets.MonthOf(s.request.To)
	required := s.request.cutoff.required(s.request.To)
	for name, years := range prefetched(users) {
		if !years.misses(required) {
			batch = append(batch, UserHistory{name, buffer.recent(years, last)})
		}
	}
	s.batch, s.buffer = batch, buffer
}
