package geo

import (
	"errors"
	"fmt"
	"math"

	"github.com/footfall/footfall/internal/spatial"
)

// An Area bounds a search. The zero Area is everywhere. Areas are immutable,
// and can be shared. If one was made from bad input, searching it is an error.
//
// A [Radius] or a [Box] is laid around each query's centre. Every other Area has
// a place of its own, and the centre is only where distances run from.
type Area struct{ sealedArea }

type sealedArea = spatial.Sealed[spatial.Area]

func areaOf(a spatial.Area) Area { return Area{spatial.Seal(a)} }

// Radius returns the circle around a query's centre that reaches r, inclusive.
// It is BYRADIUS.
func Radius(r Distance) Area {
	if !isSize(r) {
		return invalidArea("radius %v m must be zero or more", float64(r))
	}
	return areaOf(spatial.NewCircle(float64(r)))
}

// Box returns the box around a query's centre, edges included. It is BYBOX:
// the width is measured at each member's own latitude.
func Box(width, height Distance) Area {
	if !isSize(width) || !isSize(height) {
		return invalidArea("box %v m by %v m must be zero or more each way", float64(width), float64(height))
	}
	return areaOf(spatial.NewBox(float64(width), float64(height)))
}

// isSize is false for NaN too.
func isSize(d Distance) bool { return d >= 0 }

// Circle returns the area within r of center, inclusive. Unlike a [Radius], it
// stays there wherever a query's centre is, so it can be a zone.
func Circle(center Point, r Distance) Area {
	if err := center.check(); err != nil {
		return invalidArea("circle's centre: %w", err)
	}
	if !isSize(r) {
		return Radius(r) // with the same error
	}
	return areaOf(spatial.NewDisc(spatial.Point(center), float64(r)))
}

// Bounds returns a map's viewport, edges included. It takes degrees as web maps
// report them: the area runs east from west, across the antimeridian if west is the
// greater. Longitudes may lie past ±180, and 360° or more between them is all the
// way round. Latitudes go up to ±90, and south may not be above north.
func Bounds(west, south, east, north float64) Area {
	if !isFinite(west) || !isFinite(east) {
		return invalidArea("bounds from longitude %v to %v must be finite", west, east)
	}
	ordered := -poleLat <= south && south <= north && north <= poleLat
	if !ordered {
		return invalidArea("bounds from latitude %v to %v must run from south to north, within ±%d", south, north, poleLat)
	}
	return areaOf(spatial.NewViewport(spatial.Rect{West: west, East: east, South: south, North: north}))
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

const (
	minVertices     = 3
	maxVertices     = 100_000   // of a Polygon
	maxRingVertices = 4_000_000 // of all the rings in one Area
)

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
// For a zone with holes or several parts, use [Rings]: rings that are joined end
// to end enclose something else. For a map's viewport, use [Bounds]: its corners
// as a Polygon may take the short way round the other side of the world.
//
// Polygon indexes its edges, so keep a large one for the next search. A member is
// then tested in about log² n steps for n vertices, whatever the shape, unless
// the outline crosses itself many times.
func Polygon(vertices ...Point) Area {
	if len(vertices) < minVertices || len(vertices) > maxVertices {
		return invalidArea("polygon has %d vertices, and must have %d to %d", len(vertices), minVertices, maxVertices)
	}
	ring := make([]spatial.Point, len(vertices))
	for i, v := range vertices {
		if err := v.check(); err != nil {
			return invalidArea("polygon vertex %d: %w", i, err)
		}
		ring[i] = spatial.Point(v)
	}
	return areaOf(spatial.NewPolygon(ring))
}

// Rings returns the area that is inside an odd number of the rings. So a ring
// within another is a hole, and rings apart are islands: a GeoJSON Polygon or
// MultiPolygon. For parts that may overlap, see [Union].
//
// Each ring has 3 or more vertices, going either way round, and need not repeat
// the first. There may be 4,000,000 in all, at longitudes up to ±180 and latitudes
// up to ±90. Edges are as drawn on a flat map: straight in longitude and latitude,
// and never across the antimeridian. A member exactly on an edge is inside only one
// of two areas that share that edge; longitude 180 counts as -180.
//
// Like [Polygon], it indexes its edges, so keep a large one for the next search.
func Rings(rings ...[]Point) Area {
	total := 0
	for i, ring := range rings {
		if len(ring) < minVertices {
			return invalidArea("ring %d has %d vertices, and must have %d or more", i, len(ring), minVertices)
		}
		total += len(ring)
		if total > maxRingVertices {
			return invalidArea("rings have over %d vertices", maxRingVertices)
		}
	}
	if total == 0 {
		return invalidArea("no rings were given")
	}
	converted := make([][]spatial.Point, len(rings))
	for i, ring := range rings {
		converted[i] = make([]spatial.Point, len(ring))
		for j, v := range ring {
			if !v.onEarth() {
				return invalidArea("ring %d, vertex %d: %w (lon %v, lat %v): longitude must be within ±%d and latitude within ±%d",
					i, j, ErrPoint, v.Lon, v.Lat, MaxLon, poleLat)
			}
			converted[i][j] = spatial.Point(v)
		}
	}
	return areaOf(spatial.NewRings(converted))
}

// Union returns the area that is in any of the parts. They may overlap, and a member
// in several is found once. The union of none is nowhere.
//
// No part may be a [Radius] or a [Box]. There may be 1,000,000, counting those
// of unions within, and counting twice any that reaches the antimeridian.
func Union(parts ...Area) Area {
	opened := make([]spatial.Area, len(parts))
	for i, part := range parts {
		if err := part.checkFixed(); err != nil {
			return invalidArea("union part %d: %w", i, err)
		}
		opened[i] = spatial.Open(part)
	}
	return areaOf(spatial.NewUnion(opened))
}

// checkFixed returns an error unless a is valid and has a place of its own.
func (a Area) checkFixed() error {
	inner := spatial.Open(a)
	if inner.FollowsCentre() {
		return errors.New("a Radius or a Box needs a query's centre: use Circle or Bounds")
	}
	return inner.Err()
}

func invalidArea(format string, args ...any) Area {
	return areaOf(spatial.InvalidArea(fmt.Errorf(format, args...)))
}
