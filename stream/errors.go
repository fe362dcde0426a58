package stream

import (
	"github.com/footfall/footfall/internal/journal"
	"github.com/footfall/footfall/internal/kind/streams"
	"github.com/footfall/footfall/internal/snapshot"
	"github.com/footfall/footfall/internal/streamcore"
)

// Errors for bad input, which changes nothing. Match them with [errors.Is].
var (
	ErrID          = streams.ErrID        // malformed, or 0-0 for an entry
	ErrOrder       = streams.ErrOrder     // the stream's IDs would go backwards
	ErrFields      = streamcore.ErrFields // none, a name with no value, or over 512 MiB
	ErrOption      = streamcore.ErrOption
	ErrNoGroup     = streams.ErrNoGroup     // NOGROUP
	ErrGroupExists = streams.ErrGroupExists // BUSYGROUP
)

// ErrClosed is the error of a write or a wait after [Stream.Close].
var ErrClosed = streams.ErrClosed

// Errors from [Open] and [Stream.UnmarshalBinary].
var (
	ErrCorrupt = snapshot.ErrCorrupt // truncated, damaged or not a stream
	ErrVersion = snapshot.ErrVersion // saved by a newer release
	ErrLocked  = journal.ErrLocked   // open in this process or another
)
