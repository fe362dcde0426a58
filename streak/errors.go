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
	ErrUser    = errors.New("invalid user ID")
)

// Errors from UnmarshalBinary.
var (
	ErrCorrupt = snapshot.ErrCorrupt // truncated, damaged or another kind of value
	ErrVersion = snapshot.ErrVersion // saved by a newer release
)

var errNilCalendar = errors.New("streak: write to a nil *Calendar")

// wrap names the package in err, unless err is nil.
func wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("streak: %w", err)
}
