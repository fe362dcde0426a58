package footfall

import (
	"context"
	"fmt"
	"io"
	"path/filepath"

	"github.com/footfall/footfall/internal/journal"
)

// Backup writes to w a copy of all of db, as it is at one moment during the
// call, for [Restore] to read. Other calls go on meanwhile, however slow w is;
// their writes wait in memory until the copy has them.
func (db *DB) Backup(ctx context.Context, w io.Writer) error {
	if err := db.check(ctx); err != nil {
		return db.wrap(err)
	}
	db.backups.Add(1)
	defer db.backups.Add(-1)
	if err := db.log.Backup(ctx, w); err != nil {
		return fmt.Errorf("footfall: backing up: %w", err)
	}
	return nil
}

// Restore makes dir, which it creates if need be, hold what [DB.Backup] wrote.
// It checks all of the backup first, in as much memory as [Open] takes. One that
// is damaged or cut short is [ErrCorrupt], and if dir holds a DB's data already,
// the error is [io/fs.ErrExist].
func Restore(ctx context.Context, dir string, backup io.Reader) error {
	if err := restore(ctx, journal.OS{}, dir, backup); err != nil {
		return fmt.Errorf("footfall: restoring to %q: %w", dir, err)
	}
	return nil
}

func restore(ctx context.Context, fsys journal.FS, dir string, backup io.Reader) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := makeDir(fsys, dir); err != nil {
		return err
	}
	trial := state{New(Config{})}
	return journal.Restore(ctx, filepath.Join(dir, fileName), journalConfig(fsys, 0), backup, trial.Load)
}

// Compact makes a checkpoint now, while other calls go on. Once it returns, what
// was removed or had expired before the call is in no file of the directory. A
// DB makes checkpoints by itself too, so this is only needed for that promise.
// If it fails, nothing is lost.
func (db *DB) Compact(ctx context.Context) error {
	if err := db.check(ctx); err != nil {
		return db.wrap(err)
	}
	now := db.now()
	for _, v := range db.all() {
		if e, ok := v.(expirer); ok {
			if err := e.expire(ctx, now); err != nil {
				return db.wrap(err)
			}
		}
	}
	return db.wrap(db.log.Compact(ctx))
}
