package geo

import (
	"errors"

	"github.com/footfall/footfall/internal/snapshot"
)

// Errors for bad input. Match them with [errors.Is].
var (
	ErrPoint     = errors.New("invalid point")
	ErrAttrs     = errors.New("invalid attributes")
	ErrGeohash   = errors.New("invalid geohash")
	ErrCondition = errors.New("invalid condition")
	ErrQuery     = errors.New("invalid query")
	ErrCursor    = errors.New("invalid cursor")
)

// Errors from [Index.UnmarshalBinary] and [Attrs.UnmarshalBinary].
var (
	ErrCorrupt = snapshot.ErrCorrupt // truncated, damaged or not an index
	ErrVersion = snapshot.ErrVersion // saved by a newer release
)

var (
	errNilIndex  = errors.New("geo: write to a nil *Index")
	errNilAttrs  = errors.New("geo: write to a nil *Attrs")
	errNilWriter = errors.New("geo: write to a nil io.Writer")
	errNilCursor = errors.New("geo: write to a nil *Cursor")
)
