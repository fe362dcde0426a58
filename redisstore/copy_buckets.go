package redisstore

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/attendance"
	"github.com/footfall/footfall/internal/kind/streaks"
	"github.com/footfall/footfall/internal/kind/visitors"
	"github.com/footfall/footfall/internal/tally"
	"github.com/footfall/footfall/redisstore/internal/layout"
	"github.com/footfall/footfall/redisstore/internal/transfer"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// redisBuckets are one job's, as items of type T.
type redisBuckets[T any] struct {
	side  *redisSide
	size  int // how many to read at once
	read  func(ctx context.Context, c *wire.Client, keys []jobKey) ([]T, error)
	keyOf func(space engine.Space, item T) (layout.Bucket, role)
	empty T
}

func (r redisBuckets[T]) Export(ctx context.Context, jobs []engine.Key, now func() engine.Deadline, visit func(engine.Key, []T) error) error {
	if len(jobs) == 0 {
		return nil
	}
	for i, f := range r.side.families {
		if err := f.Listable(); err != nil && r.side.roles[i].kind == jobs[0].Kind {
			return err
		}
	}
	chosen := map[engine.Key]bool{}
	for _, job := range jobs {
		chosen[job] = true
	}
	wanted := func(key string) bool {
		b, ok := r.side.bucketAt(key)
		return ok && chosen[b.job]
	}
	return r.side.scan(ctx, wanted, func(node *wire.Client, keys []string) error {
		found := convert(keys, func(key string) jobKey {
			b, _ := r.side.bucketAt(key)
			return b
		})
		for found := range slices.Chunk(found, r.size) {
			items, err := r.fetch(ctx, node, found, now)
			if err != nil {
				return err
			}
			byJob := map[engine.Key][]T{}
			for i, b := range found {
				if b.expires != gone {
					byJob[b.job] = append(byJob[b.job], items[i])
				}
			}
			for job, batch := range byJob {
				if err := visit(job, batch); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// errStopped ends a scan once the caller has left the loop.
var errStopped = errors.New("the loop has ended")

// export is a Reader's Export of one job.
func export[T any](ctx context.Context, s *server, job engine.Key, now engine.Deadline, of func(*redisSide) transfer.Buckets[T]) iter.Seq2[[]T, error] {
	return func(yield func([]T, error) bool) {
		side, _ := newRedisSide(s, job.Space, CopyOptions{}) // those are valid
		err := of(side).Export(ctx, []engine.Key{job}, runningFrom(orRealTime(now)), func(_ engine.Key, batch []T) error {
			if !yield(batch, nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	}
}

// gone is the expiry of a key that does not exist, or holds nothing.
const gone engine.Deadline = 0

// fetch fills in when each key expires, and reads them.
func (r redisBuckets[T]) fetch(ctx context.Context, c *wire.Client, keys []jobKey, now func() engine.Deadline) ([]T, error) {
	left, err := wire.Each(ctx, c, keys, func(b jobKey) []any { return []any{"pttl", b.Key} })
	if err != nil {
		return nil, err
	}
	answered := now()
	for i := range keys {
		if left[i].Int() != noSuchKey {
			keys[i].expires = deadlineOf(left[i].Int(), answered)
		}
	}
	return r.read(ctx, c, keys)
}

func (r redisBuckets[T]) Find(ctx context.Context, job engine.Key, like []T, now engine.Deadline, until []engine.Deadline) ([]T, error) {
	keys := convert(like, func(item T) jobKey {
		b, role := r.keyOf(job.Space, item)
		return jobKey{Bucket: b, role: role}
	})
	items, err := r.fetch(ctx, r.side.server.client, keys, func() engine.Deadline { return now })
	for i := range items {
		if keys[i].expires <= until[i] && !r.side.server.keepTTL {
			items[i] = r.empty
		}
	}
	return items, err
}

func namesOf(keys []jobKey) []string { return convert(keys, func(b jobKey) string { return b.Key }) }

func (s *redisSide) Streaks() transfer.Buckets[streaks.Bucket] {
	keyOf := func(space engine.Space, b streaks.Bucket) (layout.Bucket, role) {
		f, first := s.server.layout.Streaks, b.Month.Day(1)
		if b.Frozen {
			f = s.server.layout.Freezes
		}
		return layout.Bucket{Key: f.Key(space, b.User, first), Name: b.User, Date: first}, role{frozen: b.Frozen}
	}
	return redisBuckets[streaks.Bucket]{s, wire.MaxItems, readMonths, keyOf, streaks.Bucket{}}
}

func readMonths(ctx context.Context, c *wire.Client, keys []jobKey) ([]streaks.Bucket, error) {
	starts, err := getRanges(ctx, c, namesOf(keys), 0, longestCounter+1)
	if err != nil {
		return nil, err
	}
	months := make([]streaks.Bucket, len(keys))
	for i, b := range keys {
		days, err := b.days(starts[i])
		if err != nil {
			return nil, err
		}
		if days == 0 {
			keys[i].expires = gone
		}
		months[i] = streaks.Bucket{User: b.Name, Month: buckets.MonthOf(b.Date), Frozen: b.frozen, Days: days, Expires: b.expires}
	}
	return months, nil
}

func (s *redisSide) Attendance() transfer.Buckets[attendance.Item] {
	keyOf := func(space engine.Space, day attendance.Item) (layout.Bucket, role) {
		return layout.Bucket{Key: s.server.layout.Attendance.Key(space, day.Scope, day.Date)}, role{}
	}
	return redisBuckets[attendance.Item]{s, batchBitmaps, readDays, keyOf, attendance.Item{Users: new(bitmap.Bitmap)}}
}

func readDays(ctx context.Context, c *wire.Client, keys []jobKey) ([]attendance.Item, error) {
	users, err := getBitmaps(ctx, c, namesOf(keys)...)
	if err != nil {
		return nil, err
	}
	days := make([]attendance.Item, len(keys))
	for i, b := range keys {
		if users[i].Len() == 0 {
			keys[i].expires = gone
		}
		days[i] = attendance.Item{Scope: b.Name, Date: b.Date, Users: users[i], Expires: b.expires}
	}
	return days, nil
}

func (s *redisSide) Visitors() transfer.Buckets[visitors.Item] {
	l := s.server.layout
	families := map[visitors.Part]*layout.Family{visitors.OfDay: l.Visitors, visitors.OfTotal: l.Totals, visitors.OfViews: l.Views}
	keyOf := func(space engine.Space, item visitors.Item) (layout.Bucket, role) {
		if item.Part == visitors.OfHour {
			return layout.Bucket{Key: l.HourKey(space, item.Page, item.Hour.Time())}, role{part: item.Part}
		}
		return layout.Bucket{Key: families[item.Part].Key(space, item.Page, item.Date)}, role{part: item.Part}
	}
	return redisBuckets[visitors.Item]{s, batchSketches, readVisitors, keyOf, visitors.Item{}}
}

func readVisitors(ctx context.Context, c *wire.Client, keys []jobKey) ([]visitors.Item, error) {
	values, err := getRanges(ctx, c, namesOf(keys), 0, maxSketchBytes)
	if err != nil {
		return nil, err
	}
	items := make([]visitors.Item, len(keys))
	for i, b := range keys {
		if values[i] == "" {
			keys[i].expires = gone
		}
		if items[i], err = b.visitors(values[i]); err != nil {
			return nil, wire.WrongType(b.Key, err)
		}
	}
	return items, nil
}

func (b jobKey) visitors(value string) (item visitors.Item, err error) {
	item = visitors.Item{Page: b.Name, Part: b.part, Date: b.Date, Expires: b.expires}
	if b.part == visitors.OfHour {
		item.Date, item.Hour = civil.Date{}, visitors.Hour(b.Hour.Unix())
	}
	switch {
	case value == "":
	case b.part == visitors.OfViews:
		var ok bool
		if item.Views, ok = parseCounter(value); !ok || item.Views < 0 {
			err = fmt.Errorf("%.40q is not a count", value)
		}
	default:
		item.Visitors, err = tally.FromRedis([]byte(value))
	}
	return item, err
}
