package buckets

import "errors"

// ErrUser is streak.ErrUser, which the kinds streaks, attendance and roster share.
var ErrUser = errors.New("invalid user ID")
