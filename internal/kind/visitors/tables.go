package visitors

import (
	"math"

	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/tally"
)

// tables are the buckets of one shard's pages. Hours and views stay empty unless a counter
// asks for them.
type tables struct {
	days  tallies // by date, and the total under totalKey
	hours tallies // by Hour
	views buckets.Table[viewCount]

	opened pageSet // today; see packing.go
}

type tallies = buckets.Table[tally.Tally]

// totalKey is that of the zero Date.
const totalKey buckets.Key = 0

// A viewCount is the views of one page on one day.
type viewCount int64

func (n viewCount) Share() viewCount { return n }
func (viewCount) Size() int64        { return 0 }

// plus returns a sum that stops at the highest count.
func (n viewCount) plus(more viewCount) viewCount { return n + min(more, math.MaxInt64-n) }

func daysOf(t *tables) *tallies                   { return &t.days }
func hoursOf(t *tables) *tallies                  { return &t.hours }
func viewsOf(t *tables) *buckets.Table[viewCount] { return &t.views }

// Len implements [buckets.Content]. It counts only sketches.
func (t *tables) Len() int64 { return t.days.Len() + t.hours.Len() }

// Size implements [buckets.Content].
func (t *tables) Size() int64 { return t.days.Size() + t.hours.Size() + t.views.Size() }

// NextExpiry implements [buckets.Content].
func (t *tables) NextExpiry() engine.Deadline {
	return min(t.days.NextExpiry(), t.hours.NextExpiry(), t.views.NextExpiry())
}

// Expired implements [buckets.Content].
func (t *tables) Expired(now engine.Deadline) (pages []string, bytes int64) {
	switch {
	case t.days.NextExpiry() <= now:
		return t.days.Expired(now)
	case t.hours.NextExpiry() <= now:
		return t.hours.Expired(now)
	}
	return t.views.Expired(now)
}

// free drops the buckets of a page that expire by a time.
func (t *tables) free(page string, until engine.Deadline) {
	t.days.Free(page, until)
	t.hours.Free(page, until)
	t.views.Free(page, until)
}
