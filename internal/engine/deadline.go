package engine

import (
	"math"
	"time"
)

// A Deadline is a time in Unix milliseconds: when something expires, or the present
// to compare that with. A thing has expired once its deadline is not after the present.
type Deadline int64

// Never is later than every other Deadline.
const Never Deadline = math.MaxInt64

// DeadlineOf returns the first Deadline that is not before t, or Never for zero.
func DeadlineOf(t time.Time) Deadline {
	if t.IsZero() {
		return Never
	}
	d := At(t)
	if t.Nanosecond()%int(time.Millisecond) != 0 {
		d++
	}
	return d
}

// At returns the present, given a clock's reading. It rounds down, so that nothing
// expires early.
func At(now time.Time) Deadline { return Deadline(now.UnixMilli()) }

// Time undoes DeadlineOf.
func (d Deadline) Time() time.Time {
	if d == Never {
		return time.Time{}
	}
	return time.UnixMilli(int64(d))
}
