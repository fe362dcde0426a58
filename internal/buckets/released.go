package buckets

// These read the layouts that are no longer written. docs/formats.md describes them.

import (
	"time"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/snapshot"
)

// The least that a name and a day take, with what follows them.
const (
	minNameSize = 2
	minDaySize  = 6
)

// ReadOldExpiry reads a deadline of a version 2 journal, where the zero time is Never.
func ReadOldExpiry(r *snapshot.Reader) engine.Deadline {
	return engine.DeadlineOf(time.UnixMilli(r.Varint()))
}

// LoadVersion2 reads groups of names, up to an empty group. Each name has a list of days.
func (ts Tables[T]) LoadVersion2(r *snapshot.Reader, c Codec[T]) {
	c.Join = nil
	var run List[T]
	for size := r.Count(minNameSize); size > 0; size = r.Count(minNameSize) {
		for ; size > 0 && r.OK(); size-- {
			name := r.Text()
			run = run[:0]
			for n := r.Count(minDaySize); n > 0 && r.OK(); n-- {
				run = append(run, Bucket[T]{Key: DateKey(ReadDateOrZero(r)), Expires: engine.Deadline(r.Varint()), Value: c.Read(r)})
			}
			if len(run) == 0 || ts.has(name) {
				r.Failf("%.100q is repeated or empty", name)
			}
			ts.loadRun(r, c, name, run)
		}
	}
}

func (ts Tables[T]) has(name string) bool {
	t, lock := ts(name)
	defer lock.Unlock()
	return t.byName[name] != nil
}

// LoadVersion1 reads a list of days, each a date, a deadline and the names with their values.
func (ts Tables[T]) LoadVersion1(r *snapshot.Reader, c Codec[T]) {
	c.Join = nil
	for days := r.Count(minDaySize); days > 0 && r.OK(); days-- {
		key, expires := DateKey(ReadDate(r)), engine.Deadline(r.Varint())
		for names := r.Count(minNameSize); names > 0 && r.OK(); names-- {
			ts.loadRun(r, c, r.Text(), List[T]{{c.Read(r), key, expires}})
		}
	}
}
