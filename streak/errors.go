package streak

import (
	"errors"
	"fmt"

	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/snapshot"
)

// Errors for bad input. Match them with [errors.Is]. A bad date or range gets
// civil.ErrDate or civil.ErrRange.
var (
	ErrConfig  = buckets.ErrConfig
	ErrExpired = buckets.ErrExpired
	ErrLimit   = buckets.ErrLimit // a negative n, or too many periods
	ErrUser    = errors.New("invalid user ID")
)

// Errors from UnmarshalBinary.
var (
	ErrCorrupt = snapshot.ErrCorrupt // truncated, damaged or another kind of value
	ErrVersion = snapshot.ErrVersion // saved by a newer release
)

var errNilCalendar = errors.New("streak: write to a nil *Calendar")

// Errors from a nil or zero value of a type that needs its constructor.
var (
	errNoTracker    = fmt.Errorf("%w: a Tracker must come from NewTracker", ErrConfig)
	errNoAttendance = fmt.Errorf("%w: an Attendance must come from NewAttendance", ErrConfig)
	errNoRoster     = fmt.Errorf("%w: a Roster must come from NewRoster", ErrConfig)
)

// wrap names the package in err, unless err is nil.
func wrap(err error) error { return buckets.Wrap("streak", err) }
