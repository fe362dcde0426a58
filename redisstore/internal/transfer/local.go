package transfer

import (
	"context"
	"errors"
	"iter"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/home"
	"github.com/footfall/footfall/internal/kind/attendance"
	"github.com/footfall/footfall/internal/kind/roster"
	"github.com/footfall/footfall/internal/kind/streaks"
	"github.com/footfall/footfall/internal/kind/visitors"
)

// Local returns the Side of a DB in memory or in a directory.
func Local(db *home.DB) (Side, error) {
	e, err := db.Home().Engine()
	return local{db, e}, err
}

type local struct {
	*home.DB
	engine *engine.Engine
}

// An engine keeps every value and job apart, so nothing is ever in the way of another.

func (local) OnRedis() bool                                                     { return false }
func (local) Obstacles(context.Context, map[engine.Key]bool, func(error)) error { return nil }
func (local) JobAt(engine.Key) (engine.Key, bool)                               { return engine.Key{}, false }
func (local) Where(key engine.Key) string                                       { return string(key.Space) }

func (l local) Survey(ctx context.Context, now engine.Deadline, visit func(Found)) error {
	var failure error
	err := l.engine.Keys(ctx, func(key engine.Key) {
		if failure != nil || !within(key.Space, l.Space()) {
			return
		}
		f := Found{Key: key, Label: string(key.Space) + key.Name, Type: key.Kind.Name}
		if !key.Kind.Named && key.Name == "" {
			f.Label, f.Type = string(key.Space)+key.Kind.Name, "job"
		}
		if f.Label == "" {
			f.Label = `""`
		}
		if f.Items, failure = l.count(ctx, key, now); f.Items > 0 {
			visit(f)
		}
	})
	return errors.Join(err, failure)
}

func (l local) count(ctx context.Context, key engine.Key, now engine.Deadline) (int, error) {
	switch h := l.Home(); key.Kind {
	case roster.Kind:
		n, err := h.Roster().Len(ctx, key)
		return int(n), err
	case streaks.Kind:
		return countAll(h.Streaks().Export(ctx, key, now))
	case attendance.Kind:
		return countAll(h.Attendance().Export(ctx, key, now))
	case visitors.Kind:
		return countAll(h.Visitors().Export(ctx, key, now))
	}
	return 1, nil
}

func countAll[T any](batches iter.Seq2[[]T, error]) (n int, err error) {
	for batch, err := range batches {
		if err != nil {
			return 0, err
		}
		n += len(batch)
	}
	return n, nil
}

func (l local) Stat(ctx context.Context, keys []engine.Key) ([]Stat, error) {
	stats := make([]Stat, len(keys))
	for i, key := range keys {
		// The expiry is read first, so that a name that expires meanwhile is missing.
		ttl, _, err := l.engine.TTL(ctx, key)
		if err != nil {
			return nil, err
		}
		s, err := l.stat(ctx, key)
		for _, kind := range home.Kinds {
			if kind.Named && errors.Is(err, engine.ErrWrongType) {
				s, err = l.stat(ctx, kind.Key(key.Space, key.Name))
				s.Other = kind.Name
			}
		}
		if err != nil {
			return nil, err
		}
		s.TTL = ttl
		stats[i] = s
	}
	return stats, nil
}

func (l local) stat(ctx context.Context, key engine.Key) (s Stat, err error) {
	err = engine.View(ctx, engine.Ref{Engine: l.engine, Key: key}, func(v engine.Value) error {
		s = Stat{Exists: !v.Empty(), Bytes: v.Size()}
		return nil
	})
	return s, err
}

func (l local) Pull(ctx context.Context, keys []engine.Key) ([]Value, error) {
	return PullEach(ctx, l.Home(), keys)
}

func (l local) Streaks() Buckets[streaks.Bucket] {
	reader := l.Home().Streaks()
	find := func(ctx context.Context, key engine.Key, b streaks.Bucket, until engine.Deadline) (streaks.Bucket, error) {
		h, err := reader.History(ctx, key, streaks.Query{User: b.User, From: b.Month, To: b.Month, Now: until})
		months := h.Came
		if b.Frozen {
			months = h.Frozen
		}
		b.Days = 0
		if len(months) > 0 {
			b.Days = months[0]
		}
		return b, err
	}
	return localBuckets[streaks.Bucket]{reader.Export, find}
}

func (l local) Attendance() Buckets[attendance.Item] {
	reader := l.Home().Attendance()
	find := func(ctx context.Context, key engine.Key, day attendance.Item, until engine.Deadline) (_ attendance.Item, err error) {
		days := attendance.Days{Scope: day.Scope, Span: attendance.Span{From: day.Date, To: day.Date}, Now: until}
		day.Users, err = reader.Users(ctx, key, days, attendance.AnyDay)
		return day, err
	}
	return localBuckets[attendance.Item]{reader.Export, find}
}

func (l local) Visitors() Buckets[visitors.Item] {
	find := func(ctx context.Context, key engine.Key, item visitors.Item, until engine.Deadline) (visitors.Item, error) {
		return visitors.Find(ctx, engine.Ref{Engine: l.engine, Key: key}, item, until)
	}
	return localBuckets[visitors.Item]{l.Home().Visitors().Export, find}
}

type localBuckets[T any] struct {
	export func(ctx context.Context, key engine.Key, now engine.Deadline) iter.Seq2[[]T, error]
	find   func(ctx context.Context, key engine.Key, like T, until engine.Deadline) (T, error)
}

func (b localBuckets[T]) Export(ctx context.Context, keys []engine.Key, now func() engine.Deadline, visit func(engine.Key, []T) error) error {
	for _, key := range keys {
		for batch, err := range b.export(ctx, key, now()) {
			if err != nil {
				return err
			}
			if err := visit(key, batch); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b localBuckets[T]) Find(ctx context.Context, key engine.Key, like []T, _ engine.Deadline, until []engine.Deadline) (_ []T, err error) {
	found := make([]T, len(like))
	for i := range like {
		if found[i], err = b.find(ctx, key, like[i], until[i]); err != nil {
			return nil, err
		}
	}
	return found, nil
}
