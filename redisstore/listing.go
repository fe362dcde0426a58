package redisstore

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"
)

// followCursor calls visit with each page of a SCAN, HSCAN or ZSCAN. The DB must be
// pinned: a cursor is valid only in the process that gave it, and any other
// would accept it and skip data.
func (db *DB) followCursor(ctx context.Context, page func(redis.Pipeliner, uint64) *redis.ScanCmd, visit func([]string) error) error {
	for cursor := uint64(0); ; {
		var cmd *redis.ScanCmd
		if err := db.send(ctx, func(p redis.Pipeliner) { cmd = page(p, cursor) }); err != nil {
			return err
		}
		items, next := cmd.Val()
		if err := visit(items); err != nil || next == 0 {
			return err
		}
		cursor = next
	}
}

// scanKeys calls visit with batches of the keys that match glob, and with the node
// that holds them. It finds every key that exists throughout, perhaps twice, or
// fails. If kind is not empty, only keys of that TYPE count. It is SCAN.
//
// A connection is held meanwhile, so visit should send through node alone. If it
// waited for another, enough scans at once would empty the pool.
func (db *DB) scanKeys(ctx context.Context, glob, kind string, visit func(node *DB, keys []string) error) error {
	page := func(p redis.Pipeliner, cursor uint64) *redis.ScanCmd {
		return p.ScanType(ctx, cursor, glob, batchItems, kind)
	}
	return db.eachMaster(ctx, func(node *DB) error {
		return node.followCursor(ctx, page, func(keys []string) error { return visit(node, keys) })
	})
}

// findKeys returns what scanKeys finds, in order and once each.
func (db *DB) findKeys(ctx context.Context, glob, kind string) ([]string, error) {
	var all []string
	err := db.scanKeys(ctx, glob, kind, func(_ *DB, keys []string) error {
		all = append(all, keys...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.Sort(all)
	return slices.Compact(all), nil
}

// scanFamily is scanKeys for the buckets of f, in batches of 1 to size. It may
// find a few that are outside s.
func (db *DB) scanFamily(ctx context.Context, f *family, s selection, size int, visit func(node *DB, found []foundKey) error) error {
	if err := listable(f); err != nil {
		return err
	}
	return db.scanKeys(ctx, f.pattern.glob(s), "", func(node *DB, keys []string) error {
		var found []foundKey
		for _, key := range keys {
			if k, ok := db.layout.parse(f, key); ok {
				found = append(found, k)
			}
		}
		for found := range slices.Chunk(found, size) {
			if err := visit(node, found); err != nil {
				return err
			}
		}
		return nil
	})
}

// scanName calls visit with batches of the keys that one name has in f.
func (db *DB) scanName(ctx context.Context, f *family, name string, visit func(keys []string) error) error {
	var keys []string
	err := db.scanFamily(ctx, f, selection{name: &name}, batchItems, func(_ *DB, found []foundKey) error {
		keys = append(keys, keysOf(found)...)
		return nil
	})
	if err != nil {
		return err
	}
	for keys := range slices.Chunk(keys, batchItems) {
		if err := visit(keys); err != nil {
			return err
		}
	}
	return nil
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
	bySlot := map[uint16][]string{}
	for _, key := range keys {
		slot := slotOf(key)
		bySlot[slot] = append(bySlot[slot], key)
	}
	return db.send(ctx, func(p redis.Pipeliner) {
		for _, keys := range bySlot {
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
	names, err := db.namesOfType(ctx, "zset")
	if err != nil {
		return nil, wrap(err)
	}
	// A name such as "fleet:{a}:places" is the caller's, unless fleet "a" exists.
	mayBeFleets := func(name string) bool { return strings.HasPrefix(name, db.keys.Prefix+fleetKeyStart) }
	if !slices.ContainsFunc(names, mayBeFleets) {
		return names, nil
	}
	fleets, err := db.FleetNames(ctx)
	if err != nil {
		return nil, err
	}
	own := map[string]bool{}
	for _, name := range fleets {
		for _, key := range db.fleet(name).keys() {
			own[key] = true
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return own[name] }), nil
}

// StreamNames returns the key of every stream, as [DB.IndexNames] does.
func (db *DB) StreamNames(ctx context.Context) ([]string, error) {
	names, err := db.namesOfType(ctx, "stream")
	return names, wrap(err)
}

// namesOfType returns the keys of one TYPE in order, but for temporary ones.
func (db *DB) namesOfType(ctx context.Context, kind string) ([]string, error) {
	keys, err := db.findKeys(ctx, "*", kind)
	if err != nil {
		return nil, err
	}
	left := map[string]*redis.IntCmd{}
	err = db.send(ctx, func(p redis.Pipeliner) {
		for _, key := range keys {
			if rest, ok := strings.CutPrefix(key, db.keys.Prefix); ok && scratchName.MatchString(rest) {
				left[key] = timeLeft(ctx, p, key)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	temporary := func(key string) bool { return left[key] != nil && left[key].Val() != noExpiry }
	return slices.DeleteFunc(keys, temporary), nil
}
