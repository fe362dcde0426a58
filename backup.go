package footfall

import (
	"context"
	"fmt"
	"io"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/home"
)

// Backup writes to w a copy of all of db, Subs included, as it is at one moment during the
// call, for [Restore] to read. Other calls go on meanwhile, however slow w is.
//
// Their writes wait in memory until the copy has them. If that comes to 256 MiB, or ctx
// ends, the backup fails and lets go of them, even while w is stalled.
func (db *DB) Backup(ctx context.Context, w io.Writer) error {
	return db.withEngine("backing up", func(e *engine.Engine) error {
		if db.space() != "" {
			return errPartOfHome
		}
		return e.Backup(ctx, w)
	})
}

// Restore makes dir, which it creates if need be, hold what [DB.Backup] wrote. It checks all
// of the backup first, in as much memory as [Open] takes. One that is damaged or cut short is
// [ErrCorrupt], and if dir holds a DB's data already, the error is [io/fs.ErrExist].
func Restore(ctx context.Context, dir string, backup io.Reader) error {
	if err := home.Restore(ctx, dir, home.Options{}, backup); err != nil {
		return fmt.Errorf("footfall: restoring to %q: %w", dir, err)
	}
	return nil
}
