package redisstore

import (
	"context"
	"fmt"
	"slices"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/redisstore/internal/layout"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// The jobs keep a key for each name and month or day. Redis has no list of those keys, and
// keeping one would miss those that an app wrote itself. So rankings, erasure and exports scan.

// maxKeys is the most keys that a range may span.
const maxKeys = 100_000

// checkSpan refuses a range that takes too many keys.
func checkSpan(from, to civil.Date, keys int64) error {
	if keys > maxKeys {
		return fmt.Errorf("%w %v to %v: it spans %d keys, and the limit is %d", civil.ErrRange, from, to, keys, maxKeys)
	}
	return nil
}

// dayKeys returns the key of each name on each day of a valid range.
func dayKeys(f *layout.Family, space engine.Space, from, to civil.Date, names ...string) ([]string, error) {
	days := to.Sub(from) + 1
	if err := checkSpan(from, to, int64(days)*int64(len(names))); err != nil {
		return nil, err
	}
	keys := make([]string, 0, days*len(names))
	for _, name := range names {
		for i := range days {
			keys = append(keys, f.Key(space, name, from.AddDays(i)))
		}
	}
	return keys, nil
}

// scanFamily is [wire.Client.ScanKeys] for the buckets of f. It may find a few that are outside only.
func (s *server) scanFamily(ctx context.Context, f *layout.Family, space engine.Space, only layout.Selection,
	visit func(node *wire.Client, found []layout.Bucket) error,
) error {
	glob, err := f.Glob(space, only)
	if err != nil {
		return err
	}
	return s.client.ScanKeys(ctx, glob, "", func(node *wire.Client, keys []string) error {
		var found []layout.Bucket
		for _, key := range keys {
			if b, ok := s.layout.Parse(f, space, key); ok {
				found = append(found, b)
			}
		}
		return visit(node, found)
	})
}

// eachKeyOf calls visit with batches of the keys that one name has in f.
func (s *server) eachKeyOf(ctx context.Context, f *layout.Family, space engine.Space, name string, visit func(keys []string) error) error {
	var keys []string
	err := s.scanFamily(ctx, f, space, layout.Selection{Name: &name}, func(_ *wire.Client, found []layout.Bucket) error {
		for _, b := range found {
			keys = append(keys, b.Key)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for keys := range slices.Chunk(keys, wire.MaxItems) {
		if err := visit(keys); err != nil {
			return err
		}
	}
	return nil
}

// unlinkName deletes the keys that a scan finds for name.
func (s *server) unlinkName(ctx context.Context, f *layout.Family, space engine.Space, name string) error {
	return s.eachKeyOf(ctx, f, space, name, func(keys []string) error { return s.client.Unlink(ctx, keys...) })
}
