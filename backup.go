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

// A Loss is something that [Salvage] could not rescue.
type Loss struct {
	// Problem says what was lost, such as which bytes of the file.
	Problem string

	// Values names the values and jobs that it touches, such as `index "shops"`. Those in
	// damaged bytes are read from what is left of them, so some can be missing or misspelt.
	Values []string
}

// Salvage copies whatever is intact in a damaged directory or backup to a new directory, and
// returns what it could not. It never writes to from. If to holds a DB's data already, the
// error is [io/fs.ErrExist].
//
// It keeps the writes that came after a lost one, so the values that a Loss names may be in a
// state that they never had. If a removal was lost, what it removed is back.
func Salvage(ctx context.Context, from, to string) ([]Loss, error) {
	lost, err := home.Salvage(ctx, from, to, home.Options{})
	if err != nil {
		return nil, fmt.Errorf("footfall: salvaging %q to %q: %w", from, to, err)
	}
	var losses []Loss
	for _, loss := range lost {
		losses = append(losses, Loss(loss))
	}
	return losses, nil
}
