package footfall

import (
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/journal"
	"github.com/footfall/footfall/internal/snapshot"
)

// Errors from [Open], [Follow], [Load] and [Restore]. Match them with [errors.Is].
var (
	ErrConfig  = engine.ErrConfig    // a setting or an argument that cannot be right
	ErrCorrupt = snapshot.ErrCorrupt // damaged, cut short, or not a DB's
	ErrVersion = snapshot.ErrVersion // written by a newer release
	ErrLocked  = journal.ErrLocked   // open in this process or another
)

// Errors from a DB's calls.
var (
	ErrClosed    = engine.ErrClosed    // any call after [DB.Close]
	ErrReadOnly  = engine.ErrReadOnly  // a write to a DB from [Follow]
	ErrWrongType = engine.ErrWrongType // the name is of another kind
)

// wrap names the package in err, unless err is nil.
func wrap(err error) error { return engine.Wrap("footfall", err) }
