package stream

import (
	"errors"

	"github.com/footfall/footfall/internal/journal"
	"github.com/footfall/footfall/internal/snapshot"
	"github.com/footfall/footfall/internal/streamcore"
)

// Errors for bad input, which changes nothing. Match them with [errors.Is].
var (
	ErrID          = errors.New("invalid ID")      // malformed, or 0-0 for an entry
	ErrOrder       = errors.New("ID out of order") // the stream's IDs would go backwards
	ErrFields      = streamcore.ErrFields          // none, a name with no value, or over 512 MiB
	ErrOption      = streamcore.ErrOption
	ErrNoGroup     = errors.New("no such group")        // NOGROUP
	ErrGroupExists = errors.New("group already exists") // BUSYGROUP
)

// ErrClosed is the error of a write or a wait after [Stream.Close].
var ErrClosed = errors.New("stream is closed")

// Errors from [Open] and [Stream.UnmarshalBinary].
var (
	ErrCorrupt = snapshot.ErrCorrupt // truncated, damaged or not a stream
	ErrVersion = snapshot.ErrVersion // saved by a newer release
	ErrLocked  = journal.ErrLocked   // open in this process or another
)

var errNilStream = errors.New("stream: write to a nil *Stream")
