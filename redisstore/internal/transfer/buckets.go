package transfer

import (
	"bytes"
	"context"
	"fmt"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/hllcore"
	"github.com/footfall/footfall/internal/kind/attendance"
	"github.com/footfall/footfall/internal/kind/streaks"
	"github.com/footfall/footfall/internal/kind/visitors"
)

// A bucketMethod copies a job that has [Buckets]. Those merge, so nothing can be in their way
// but the target's Obstacles.
type bucketMethod[T any] struct {
	of       func(Side) Buckets[T]
	merge    func(engine.Head, []T) engine.Op
	bytes    func(T) int64
	expires  func(T) engine.Deadline
	contains func(held, wanted T) bool
	describe func(T) string
}

func (bucketMethod[T]) check(context.Context, *run, *task, *problems) error { return nil }

func (m bucketMethod[T]) write(ctx context.Context, r *run, t *task, w *writer) error {
	return m.of(r.src).Export(ctx, t.keys, r.now, func(key engine.Key, batch []T) error {
		var size int64
		for _, item := range batch {
			size += m.bytes(item)
		}
		return w.add(ctx, len(batch), size, m.merge(engine.Head{Key: r.target(key), Now: r.now()}, batch))
	})
}

func (m bucketMethod[T]) verify(ctx context.Context, r *run, t *task, differences *problems) error {
	slack := engine.Deadline(expirySlack.Milliseconds())
	return m.of(r.src).Export(ctx, t.keys, r.now, func(key engine.Key, batch []T) error {
		now := r.now()
		until := make([]engine.Deadline, len(batch))
		for i, item := range batch {
			until[i] = max(m.expires(item)-slack, now)
		}
		held, err := m.of(r.dst).Find(ctx, r.target(key), batch, now, until)
		if err != nil {
			return err
		}
		now = r.now()
		for i, item := range batch {
			if !m.contains(held[i], item) && m.expires(item) > now {
				differences.addf("%v: %s is missing, has less, or expires sooner", r.target(key), m.describe(item))
			}
		}
		r.advance(len(batch))
		return nil
	})
}

var streakMethod = bucketMethod[streaks.Bucket]{
	of:       Side.Streaks,
	merge:    func(h engine.Head, batch []streaks.Bucket) engine.Op { return &streaks.Import{Head: h, Buckets: batch} },
	bytes:    func(b streaks.Bucket) int64 { return int64(len(b.User)) },
	expires:  func(b streaks.Bucket) engine.Deadline { return b.Expires },
	contains: func(held, wanted streaks.Bucket) bool { return wanted.Days&^held.Days == 0 },
	describe: func(b streaks.Bucket) string {
		return fmt.Sprintf("the month from %v of %.100q", b.Month.Day(1), b.User)
	},
}

var attendanceMethod = bucketMethod[attendance.Item]{
	of: Side.Attendance,
	merge: func(h engine.Head, batch []attendance.Item) engine.Op {
		return &attendance.Import{Head: h, Items: batch}
	},
	bytes:    func(day attendance.Item) int64 { return day.Users.Len() / 8 },
	expires:  func(day attendance.Item) engine.Deadline { return day.Expires },
	contains: func(held, wanted attendance.Item) bool { return bitmap.DiffCount(wanted.Users, held.Users) == 0 },
	describe: func(day attendance.Item) string { return fmt.Sprintf("the day %v of %.100q", day.Date, day.Scope) },
}

var visitorMethod = bucketMethod[visitors.Item]{
	of:       Side.Visitors,
	merge:    func(h engine.Head, batch []visitors.Item) engine.Op { return &visitors.Import{Head: h, Items: batch} },
	bytes:    func(item visitors.Item) int64 { return item.Visitors.Size() },
	expires:  func(item visitors.Item) engine.Deadline { return item.Expires },
	contains: containsVisitors,
	describe: describeVisitors,
}

// containsVisitors compares Redis's registers, which every home can give.
func containsVisitors(held, wanted visitors.Item) bool {
	if wanted.Part == visitors.OfViews {
		return held.Views >= wanted.Views
	}
	var had, more hllcore.Sketch
	_ = had.Load(held.Visitors.AppendRedis(nil)) // both are valid
	_ = more.Load(wanted.Visitors.AppendRedis(nil))
	more.Merge(0, &had)
	return bytes.Equal(had.AppendDense(nil), more.AppendDense(nil))
}

func describeVisitors(item visitors.Item) string {
	switch item.Part {
	case visitors.OfTotal:
		return fmt.Sprintf("the total of %.100q", item.Page)
	case visitors.OfHour:
		return fmt.Sprintf("the hour from %v of %.100q", item.Hour.Time(), item.Page)
	case visitors.OfViews:
		return fmt.Sprintf("the count of views on %v of %.100q", item.Date, item.Page)
	}
	return fmt.Sprintf("the day %v of %.100q", item.Date, item.Page)
}
