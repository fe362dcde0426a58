package footfall

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/journal"
	"github.com/footfall/footfall/internal/snapshot"
	"github.com/footfall/footfall/stream"
)

// Errors from [Open], [Load] and [Restore]. Match them with [errors.Is].
var (
	ErrConfig  = buckets.ErrConfig   // a negative SyncEvery, or no directory
	ErrCorrupt = snapshot.ErrCorrupt // damaged, or not a DB's
	ErrVersion = snapshot.ErrVersion // written by a newer release
	ErrLocked  = journal.ErrLocked   // open in this process or another
)

// ErrClosed is the error of any call after [DB.Close].
var ErrClosed = errors.New("the DB is closed")

var (
	errNotMade = errors.New("a DB must come from New or Open")
	errNoDir   = fmt.Errorf("%w: the directory has no name", ErrConfig)
)

// wrap names the package in err, unless err is nil.
func (db *DB) wrap(err error) error { return buckets.Wrap("footfall", db.explain(err)) }

// explain returns ErrClosed in place of an error that closing db has caused.
func (db *DB) explain(err error) error {
	aPartIsClosed := errors.Is(err, fs.ErrClosed) || errors.Is(err, stream.ErrClosed)
	if aPartIsClosed && db.closed.Load() {
		return ErrClosed
	}
	return err
}
