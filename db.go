package footfall

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/home"
)

// A DB holds an app's jobs and named values in one home: memory, a directory or Redis.
// Make one with [New], [Open], [Follow] or redisstore.New. It is safe for concurrent use.
//
// A call that its home cannot honour, such as [DB.Compact] on Redis, is
// [errors.ErrUnsupported].
type DB home.DB

func (db *DB) home() home.Home     { return (*home.DB)(db).Home() }
func (db *DB) space() engine.Space { return (*home.DB)(db).Space() }

// key returns that of one of db's values.
func (db *DB) key(kind *engine.Kind, name string) engine.Key { return kind.Key(db.space(), name) }

// Sub returns a DB in the same home whose names and jobs are its own, for a tenant or a
// second tracker. The prefix can be any text, and no two share anything. On a cluster, a
// prefix with a hash tag, such as "{acme}", keeps all of a Sub in one slot.
//
// [DB.Sync], [DB.Compact], [DB.Stats] and [DB.TakeOver] are about the whole home, on a Sub
// too. A Sub cannot be backed up alone, and closing it does nothing.
func (db *DB) Sub(prefix string) *DB { return (*DB)(home.NewDB(db.home(), db.space().Sub(prefix))) }

// Subs returns, in order, the prefixes of db's Subs that hold anything. It goes through
// every key of the home.
func (db *DB) Subs(ctx context.Context) ([]string, error) {
	prefixes, err := db.home().Subs(ctx, db.space())
	slices.Sort(prefixes)
	return prefixes, wrap(err)
}

// Sync returns once every write so far is on the disk, which they already are unless
// [Config.SyncEvery] is set. In memory it does nothing.
func (db *DB) Sync(ctx context.Context) error {
	return db.withEngine("syncing", func(e *engine.Engine) error { return e.Sync(ctx) })
}

// Compact makes a checkpoint now, while other calls go on. Once it returns, what was
// removed or had expired before the call is in no file of the directory. A DB makes
// checkpoints by itself too, so this is only needed for that promise. If it fails, nothing
// is lost.
func (db *DB) Compact(ctx context.Context) error {
	return db.withEngine("compacting", func(e *engine.Engine) error { return e.Compact(ctx) })
}

// TakeOver makes a DB from [Follow] the directory's writer. It waits until the present
// writer has closed the directory or died, and reads that writer's last writes. Handles and
// trackers stay valid. Of several followers, one takes over and the others go on waiting.
//
// If ctx ends first, db is still a follower. On a DB that can already write, it does nothing.
func (db *DB) TakeOver(ctx context.Context) error {
	return db.withEngine("taking over", func(e *engine.Engine) error { return e.TakeOver(ctx) })
}

// withEngine makes a call that only memory or a directory can honour.
func (db *DB) withEngine(doing string, call func(*engine.Engine) error) error {
	e, err := db.home().Engine()
	if err == nil {
		err = call(e)
	}
	if err != nil {
		return fmt.Errorf("footfall: %s: %w", doing, err)
	}
	return nil
}

var errPartOfHome = fmt.Errorf("%w: a Sub is only part of its home; use the DB that it came from, or redisstore.Copy", errors.ErrUnsupported)

// Close waits for the writes and any checkpoint under way, syncs the directory and releases
// it. It also reports if the last checkpoint failed, though that loses nothing. Later calls
// get [ErrClosed], but closing again does nothing. A Redis client stays the caller's to close.
func (db *DB) Close() error {
	if db.space() != "" {
		return nil
	}
	return wrap(db.home().Close())
}
