package geo

import (
	"fmt"

	"github.com/footfall/footfall/internal/spatial"
)

// An Area bounds a search. The zero Area is everywhere. Areas are immutable,
// and can be shared. If one was made from bad input, searching it is an error.
type Area spatial.Area

// Radius returns the circle around a query's centre that reaches r, inclusive.
// It is BYRADIUS.
func Radius(r Distance) Area {
	if !isSize(r) {
		return invalidArea("radius %v m must be zero or more", float64(r))
	}
	return Area(spatial.NewCircle(float64(r)))
}

// Box returns the box around a query's centre, edges included. It is BYBOX:
// the width is measured at each member's own latitude.
func Box(width, height Distance) Area {
	if !isSize(width) || !isSize(height) {
		return invalidArea("box %v m by %v m must be zero or more each way", float64(width), float64(height))
	}
	return Area(spatial.NewBox(float64(width), float64(height)))
}

// isSize is false for NaN too.
func isSize(d Distance) bool { return d >= 0 }

const maxVertices = 100_000

// Polygon returns the area inside 3 to 100,000 vertices, by the even-odd rule.
// It is Valkey's BYPOLYGON, except that distances run from the query's centre,
// which may be anywhere.
//
// The vertices may go either way round, and need not repeat the first. Edges
// are straight in longitude and latitude, and take the short way across the
// antimeridian, so one that spans over 180° needs a vertex along it. An outline
// that circles the Earth is an error. A member exactly on an edge is inside
// only one of two polygons that share that edge.
//
// Polygon indexes its edges, so keep a large one for the next search.
func Polygon(vertices ...Point) Area {
	if len(vertices) < 3 || len(vertices) > maxVertices {
		return invalidArea("polygon has %d vertices, and must have 3 to %d", len(vertices), maxVertices)
	}
	ring := make([]spatial.Point, len(vertices))
	for i, v := range vertices {
		if err := v.check(); err != nil {
			return invalidArea("polygon vertex %d: %w", i, err)
		}
		ring[i] = spatial.Point(v)
	}
	return Area(spatial.NewPolygon(ring))
}

func invalidArea(format string, args ...any) Area {
	return Area(spatial.InvalidArea(fmt.Errorf(format, args...)))
}
