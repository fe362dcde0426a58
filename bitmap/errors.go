package bitmap

import (
	"errors"

	"github.com/footfall/footfall/internal/snapshot"
)

// Errors for bad input. Match them with [errors.Is].
var (
	ErrOffset = errors.New("invalid offset")    // negative, or past what a Redis string can hold
	ErrField  = errors.New("invalid field")     // a bad [Type] or [Overflow]
	ErrOp     = errors.New("invalid operation") // an unknown [Op], the wrong number of sources, or a bad window
)

// ErrOverflow reports a field that was left as it was because of [Fail].
var ErrOverflow = errors.New("overflow")

// Errors from [Bitmap.UnmarshalBinary].
var (
	ErrCorrupt = snapshot.ErrCorrupt // truncated, damaged or not a bitmap
	ErrVersion = snapshot.ErrVersion // saved by a newer release
)

var errNilBitmap = errors.New("bitmap: write to a nil *Bitmap")
