package redisstore

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"
)

// masters returns a client for each node that holds keys.
func (db *DB) masters(ctx context.Context) ([]redis.UniversalClient, error) {
	if err := db.check(); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	cluster, ok := db.client.(interface {
		ForEachMaster(context.Context, func(context.Context, *redis.Client) error) error
	})
	if !ok {
		return []redis.UniversalClient{db.client}, nil
	}
	var mu sync.Mutex
	var nodes []redis.UniversalClient
	err := cluster.ForEachMaster(ctx, func(_ context.Context, node *redis.Client) error {
		mu.Lock()
		defer mu.Unlock()
		nodes = append(nodes, node)
		return nil
	})
	return nodes, err
}

// scanKeys calls visit with batches of the keys that match glob, on one master
// after another, until it fails. A key may come twice. If kind is not empty,
// only keys of that TYPE count. It is SCAN.
func (db *DB) scanKeys(ctx context.Context, glob, kind string, visit func(keys []string) error) error {
	nodes, err := db.masters(ctx)
	if err != nil {
		return err
	}
	for _, node := range nodes {
		for cursor, more := uint64(0), true; more; more = cursor != 0 {
			var page *redis.ScanCmd
			err := db.exec(ctx, node.Pipeline(), func(p redis.Pipeliner) { page = p.ScanType(ctx, cursor, glob, batchItems, kind) })
			if err != nil {
				return err
			}
			var keys []string
			keys, cursor = page.Val()
			if err := visit(keys); err != nil {
				return err
			}
		}
	}
	return nil
}

// scanFamily is scanKeys for the buckets of f, in batches of 1 to size. It may
// find a few that are outside s.
func (db *DB) scanFamily(ctx context.Context, f *family, s selection, size int, visit func([]foundKey) error) error {
	if err := listable(f); err != nil {
		return err
	}
	return db.scanKeys(ctx, f.pattern.glob(s), "", func(keys []string) error {
		var found []foundKey
		for _, key := range keys {
			if k, ok := db.layout.parse(f, key); ok {
				found = append(found, k)
			}
		}
		for found := range slices.Chunk(found, size) {
			if err := visit(found); err != nil {
				return err
			}
		}
		return nil
	})
}

// scanName calls visit with batches of the keys that one name has in f.
func (db *DB) scanName(ctx context.Context, f *family, name string, visit func(keys []string) error) error {
	return db.scanFamily(ctx, f, selection{name: &name}, batchItems, func(found []foundKey) error {
		return visit(keysOf(found))
	})
}

func keysOf(found []foundKey) []string {
	keys := make([]string, len(found))
	for i, k := range found {
		keys[i] = k.key
	}
	return keys
}

// unlink deletes keys in any slots, in one round trip.
func (db *DB) unlink(ctx context.Context, keys []string) error {
	// By slot even on one server, which may be a cluster of one shard.
	slots := map[uint16][]string{}
	for _, key := range keys {
		slot := slotOf(key)
		slots[slot] = append(slots[slot], key)
	}
	return db.send(ctx, func(p redis.Pipeliner) {
		for _, keys := range slots {
			p.Unlink(ctx, keys...)
		}
	})
}

// errStopped is what emit returns once the caller has left the loop.
var errStopped = errors.New("the loop has ended")

// batches turns walk, which passes each batch to emit, into a sequence that ends
// with walk's error. walk must return when emit fails.
func batches[T any](walk func(emit func([]T) error) error) iter.Seq2[[]T, error] {
	return func(yield func([]T, error) bool) {
		err := walk(func(batch []T) error {
			if len(batch) > 0 && !yield(batch, nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, wrap(err))
		}
	}
}

// IndexNames returns the key of every sorted set, in order, but for fleets' keys
// and temporary ones. Redis cannot tell a GEO key from any other sorted set. It is
// SCAN, on every master.
func (db *DB) IndexNames(ctx context.Context) ([]string, error) {
	return db.listNames(ctx, "*", "zset", db.callersKey)
}

// StreamNames returns the key of every stream, as [DB.IndexNames] does.
func (db *DB) StreamNames(ctx context.Context) ([]string, error) {
	return db.listNames(ctx, "*", "stream", db.callersKey)
}

// callersKey accepts a key unless it is temporary, or part of a fleet.
func (db *DB) callersKey(key string) (name string, ok bool) {
	own := strings.HasPrefix(key, db.keys.Prefix+scratchKeyStart) || strings.HasPrefix(key, db.keys.Prefix+fleetKeyStart)
	return key, !own
}

// listNames returns the names that nameIn finds in the keys of a scan, in order.
func (db *DB) listNames(ctx context.Context, glob, kind string, nameIn func(key string) (name string, ok bool)) ([]string, error) {
	var names []string
	err := db.scanKeys(ctx, glob, kind, func(keys []string) error {
		for _, key := range keys {
			if name, ok := nameIn(key); ok {
				names = append(names, name)
			}
		}
		return nil
	})
	if err != nil {
		return nil, wrap(err)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
