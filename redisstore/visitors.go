package redisstore

import (
	"context"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/hll"
	"github.com/footfall/footfall/hll/uv"
)

// Visitors returns the store of a [uv.Counter]: a HyperLogLog for each page and
// day, and one for each page's total. Counts are PFCOUNT's, so small ones are a
// little less exact than in memory.
//
// A visit is two PFADDs, in one round trip. If a layout puts the day and the
// total in different slots, a failed visit may reach only one; repeat it.
func (db *DB) Visitors() uv.Store { return visitorStore{db.withKeys()} }

type visitorStore struct{ db *DB }

var emptySketch, _ = new(hll.Sketch).MarshalBinary() // it never fails

func (s visitorStore) Add(ctx context.Context, r uv.AddRequest) error {
	if err := r.Date.Validate(); err != nil {
		return err
	}
	visitors := make([]any, len(r.Visitors))
	for i, v := range r.Visitors {
		visitors[i] = v
	}
	add := func(key string, life ttl) write {
		return write{key, func(p redis.Pipeliner) {
			s.db.keep(ctx, p, key, life, emptySketch)
			p.PFAdd(ctx, key, visitors...)
		}}
	}
	return wrap(s.db.transactEach(ctx,
		add(s.db.keys.VisitorsKey(r.Page, r.Date), ttlOf(r.Expires, r.Now)),
		add(s.db.keys.TotalKey(r.Page), ttlOf(r.TotalExpires, r.Now))))
}

func (s visitorStore) Count(ctx context.Context, r uv.CountRequest) (int64, error) {
	keys, err := dayKeys(s.db.keys.VisitorsKey, r.From, r.To, r.Pages...)
	if err != nil {
		return 0, wrap(err)
	}
	n, err := s.union(ctx, keys)
	return n, wrap(err)
}

func (s visitorStore) Total(ctx context.Context, r uv.TotalRequest) (int64, error) {
	keys := make([]string, len(r.Pages))
	for i, page := range r.Pages {
		keys[i] = s.db.keys.TotalKey(page)
	}
	n, err := s.union(ctx, keys)
	return n, wrap(err)
}

// oneCommand reports whether one PFCOUNT may count keys.
func (s visitorStore) oneCommand(keys []string) bool {
	return len(keys) > 0 && len(keys) <= batchSketches && s.db.together(keys)
}

// union is PFCOUNT of keys in any slots.
func (s visitorStore) union(ctx context.Context, keys []string) (int64, error) {
	if s.oneCommand(keys) {
		var count *redis.IntCmd
		err := s.db.send(ctx, func(p redis.Pipeliner) { count = p.PFCount(ctx, keys...) })
		if err == nil {
			return count.Val(), nil
		}
		// While a slot is moving, its keys are served only one at a time.
		if !refused(err) {
			return 0, err
		}
	}
	var all hll.Sketch
	for keys := range slices.Chunk(keys, batchSketches) {
		sketches, err := s.db.getSketches(ctx, keys)
		if err != nil {
			return 0, err
		}
		all.Merge(sketches...)
	}
	return all.Count(), nil
}
