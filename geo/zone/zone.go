// Package zone answers "which zones hold this point?", and reads zones from
// GeoJSON.
//
// A [Zone] is a named [geo.Area]: rings, a circle, a viewport or a union. To find
// the members inside one, search with its Area. To find the zones around a
// point, put them in a [Set]. The two always agree, on edges too.
//
// [ReadGeoJSON] reads a file in WGS-84. A [Format] reads one that was drawn on a
// Chinese map.
package zone

import (
	"errors"

	"github.com/footfall/footfall/geo"
)

// Errors that the package's calls wrap.
var (
	ErrZone     = errors.New("invalid zone")
	ErrGeoJSON  = errors.New("unusable GeoJSON")
	ErrTooLarge = errors.New("too large")          // past a limit of [ReadGeoJSON]; also an ErrGeoJSON
	ErrNoName   = errors.New("no zone has a name") // under the given property; also an ErrGeoJSON
)

// A Zone is a part of the Earth with a name.
type Zone struct {
	Name string
	Area geo.Area

	// Properties are the feature's, as encoding/json decodes them. They may be nil.
	Properties map[string]any
}
