package zone

import (
	"cmp"
	"fmt"
	"math"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/spatial"
)

// A conversion bends an edge: BD-09's does by up to 80 m, in waves 0.12° long. So
// an edge is halved until its pieces are straight. These are in degrees.
const (
	longestPiece  = 0.02 // short enough that its middle shows a bend
	shortestPiece = 1e-4 // ends the halving where a conversion jumps
	straightness  = 5e-6 // half a metre
)

// A vertex is a point as the file has it, and in WGS-84.
type vertex struct{ drawn, converted spatial.Point }

// convert applies ToWGS84. A point on the rim of the map stays there, so that no
// gap opens along the antimeridian or at a pole.
func (s *shape) convert(p spatial.Point) (spatial.Point, error) {
	if math.Abs(p.Lon) == geo.MaxLon || math.Abs(p.Lat) == poleLat {
		return p, nil
	}
	converted := spatial.Point(s.ToWGS84(geo.Point(p)))
	if sum := converted.Lon + converted.Lat; math.IsNaN(sum) || math.IsInf(sum, 0) {
		return p, fmt.Errorf("ToWGS84 turns %s into %s", written(p), written(converted))
	}
	return clamped(converted), nil
}

func (s *shape) convertLine(drawn line) (line, error) {
	result := make(line, 0, len(drawn))
	var last vertex
	for i, p := range drawn {
		converted, err := s.convert(p)
		next := vertex{p, converted}
		if err == nil && i > 0 {
			result, err = s.appendBetween(result, last, next)
		}
		if err != nil {
			return nil, err
		}
		result, last = append(result, converted), next
	}
	return result, nil
}

// appendBetween appends the vertices that the edge from a to b gains. They are the
// same in both directions, so that neighbours still share their border.
func (s *shape) appendBetween(result line, a, b vertex) (line, error) {
	length := gap(a.drawn, b.drawn)
	if length < shortestPiece {
		return result, nil
	}
	drawn := halfway(a.drawn, b.drawn)
	converted, err := s.convert(drawn)
	if err != nil {
		return nil, err
	}
	if length <= longestPiece && gap(converted, halfway(a.converted, b.converted)) <= straightness {
		return result, nil
	}
	if err := cmp.Or(s.countVertices(1), s.spend(bytesPerGain)); err != nil {
		return nil, err
	}
	middle := vertex{drawn, converted}
	if result, err = s.appendBetween(result, a, middle); err != nil {
		return nil, err
	}
	return s.appendBetween(append(result, converted), middle, b)
}

func gap(a, b spatial.Point) float64 { return max(math.Abs(a.Lon-b.Lon), math.Abs(a.Lat-b.Lat)) }

func halfway(a, b spatial.Point) spatial.Point {
	return spatial.Point{Lon: (a.Lon + b.Lon) / 2, Lat: (a.Lat + b.Lat) / 2}
}
