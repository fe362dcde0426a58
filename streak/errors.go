package streak

import (
	"errors"
	"fmt"

	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/attendance"
	"github.com/footfall/footfall/internal/kind/roster"
	"github.com/footfall/footfall/internal/snapshot"
)

// Errors for bad input. Match them with [errors.Is]. A bad date or range gets
// civil.ErrDate or civil.ErrRange.
var (
	ErrConfig  = engine.ErrConfig
	ErrExpired = buckets.ErrExpired
	ErrLimit   = buckets.ErrLimit // a negative n, or too many periods
	ErrUser    = attendance.ErrUser
)

// Errors from a roster.
var (
	ErrRosterFull = roster.ErrFull     // it has given out 2³² − 1 numbers
	ErrConflict   = roster.ErrConflict // a merge or a copy met other users under the same numbers
)

// Errors from UnmarshalBinary.
var (
	ErrCorrupt = snapshot.ErrCorrupt // truncated, damaged or another kind of value
	ErrVersion = snapshot.ErrVersion // saved by a newer release
)

var (
	errNilCalendar = errors.New("streak: write to a nil *Calendar")
	errNilStore    = fmt.Errorf("%w: the memory store is a nil pointer", ErrConfig)
)

// wrap names the package in err, unless err is nil.
func wrap(err error) error { return engine.Wrap("streak", err) }
