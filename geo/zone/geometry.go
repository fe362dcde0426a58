package zone

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/spatial"
)

// A shape reads one feature's geometry into the parts of a draft.
type shape struct {
	*collection
	*draft

	radius     value // the properties that make points circles
	radiusUnit value
	metres     *float64 // what they say, once a point has needed it
}

func (s *shape) readGeometry(geometry value, nesting int) error {
	if geometry.isNull() {
		return nil
	}
	o, err := s.readObject(geometry)
	if err != nil {
		return err
	}
	switch o.kind {
	case "Polygon":
		return s.readPolygon(o.coordinates)
	case "MultiPolygon":
		return eachElement("coordinates", o.coordinates, s.readPolygon)
	case "Point":
		return s.readCircle(o.coordinates)
	case "MultiPoint", "LineString", "MultiLineString":
		return nil
	case "GeometryCollection":
		if nesting == maxNesting {
			return fmt.Errorf("%w: collections are nested over %d deep", ErrTooLarge, maxNesting)
		}
		return eachElement("geometries", o.geometries, func(g value) error { return s.readGeometry(g, nesting+1) })
	case "Topology":
		return errors.New("this is TopoJSON: convert it to GeoJSON")
	}
	return fmt.Errorf("%.40q is not a type of geometry", o.kind)
}

// isEmpty reports whether coordinates are arrays with no number in them.
func isEmpty(coordinates value) bool {
	return len(coordinates) > 0 && len(bytes.TrimLeft(coordinates, "[], \t\r\n")) == 0
}

// readPolygon reads an outer ring and its holes.
func (s *shape) readPolygon(coordinates value) error {
	if isEmpty(coordinates) {
		return nil
	}
	var rings []line
	err := eachElement("coordinates", coordinates, func(positions value) error {
		ring, err := s.readRing(positions)
		if err != nil {
			return fmt.Errorf("polygon %d, ring %d: %w", len(s.parts)+1, len(rings)+1, err)
		}
		rings = append(rings, ring)
		return nil
	})
	if err != nil {
		return err
	}
	lines := flatten(rings)
	if s.ToWGS84 != nil {
		for i := range lines {
			if lines[i], err = s.convertLine(lines[i]); err != nil {
				return err
			}
		}
	}
	if err := s.spend(bytesPerPart + spatial.OutlineBytes(lines)); err != nil {
		return err
	}
	var part geo.Area
	spatial.FillArea(&part, spatial.NewOutline(lines))
	s.parts = append(s.parts, part)
	return nil
}

func (s *shape) readRing(positions value) (line, error) {
	if !positions.isArray() {
		return nil, fmt.Errorf("%.40s is not a list of positions", positions)
	}
	// Each position opens a bracket, so they can be counted before they are read.
	count := bytes.Count(positions, []byte("[")) - 1
	if err := s.countVertices(count); err != nil {
		return nil, err
	}
	ring := make(line, 0, count)
	for position := range positions.elements() {
		p, err := readPosition(position)
		if err != nil {
			return nil, err
		}
		ring = append(ring, p)
	}
	const triangle = 4 // positions, as the first comes again
	if len(ring) < triangle {
		return nil, fmt.Errorf("it has %d positions, and needs at least %d", len(ring), triangle)
	}
	if first, last := ring[0], ring[len(ring)-1]; first != last {
		return nil, fmt.Errorf("it is not closed: it starts at %s and ends at %s", written(first), written(last))
	}
	return ring, s.spend(bytesPerStep * int64(len(stepsOf(ring))))
}

func (s *shape) readCircle(coordinates value) error {
	// A table with a column of radii leaves it blank for a plain point.
	if s.radius.isNull() || string(s.radius) == `""` || isEmpty(coordinates) {
		return nil
	}
	if s.metres == nil {
		if err := s.readRadius(); err != nil {
			return err
		}
	}
	centre, err := readPosition(coordinates)
	if err == nil && s.ToWGS84 != nil {
		centre, err = s.convert(centre)
	}
	if err != nil {
		return err
	}
	s.parts = append(s.parts, geo.Circle(geo.Point(centre), geo.Distance(*s.metres)))
	return cmp.Or(s.countVertices(1), s.spend(bytesPerPart))
}

func (s *shape) readRadius() error {
	metres, err := strconv.ParseFloat(s.radius.text(), 64)
	if err != nil || metres < 0 || math.IsNaN(metres) || math.IsInf(metres, 1) {
		return fmt.Errorf("the radius %.40s is not a number of metres", s.radius)
	}
	if !s.radiusUnit.isNull() && !slices.Contains([]string{"m", "metres", "meters"}, s.radiusUnit.text()) {
		return fmt.Errorf("the radius is in %.40s: give it in metres", s.radiusUnit)
	}
	s.metres = &metres
	return nil
}

// readPosition reads the first two numbers of an array. Unlike a member, a
// position may be as far out as a pole.
func readPosition(position value) (spatial.Point, error) {
	inside, isArray := bytes.CutPrefix(position, []byte("["))
	lonText, rest, _ := bytes.Cut(bytes.TrimSuffix(inside, []byte("]")), []byte(","))
	latText, _, _ := bytes.Cut(rest, []byte(","))
	lon, lonErr := strconv.ParseFloat(string(bytes.TrimSpace(lonText)), 64)
	lat, latErr := strconv.ParseFloat(string(bytes.TrimSpace(latText)), 64)
	if !isArray || lonErr != nil || latErr != nil {
		return spatial.Point{}, fmt.Errorf("%.40q is not a position, like [-73.98, 40.75]: are the brackets nested as the type needs?", position)
	}
	p := spatial.Point{Lon: lon, Lat: lat}
	return clamped(p), checkDegrees(p)
}

const poleLat = 90

// roundingError is how far past ±180° or ±90° a conversion can leave a vertex
// that belongs on the limit: about a metre.
const roundingError = 1e-5

func checkDegrees(p spatial.Point) error {
	lon, lat := math.Abs(p.Lon)-roundingError, math.Abs(p.Lat)-roundingError
	switch {
	case lon <= geo.MaxLon && lat <= poleLat:
		return nil
	case lon <= poleLat && lat <= geo.MaxLon:
		return fmt.Errorf("%s looks swapped: the longitude comes first", written(p))
	case lon <= geo.MaxLon+fullTurn && lat <= poleLat:
		return fmt.Errorf("%s has a longitude past ±180°: wrap it", written(p))
	}
	return fmt.Errorf("%s looks projected: %s", written(p), exportAdvice)
}

func clamped(p spatial.Point) spatial.Point {
	return spatial.Point{Lon: min(max(p.Lon, -geo.MaxLon), geo.MaxLon), Lat: min(max(p.Lat, -poleLat), poleLat)}
}

// written returns p as a file has it.
func written(p spatial.Point) string { return fmt.Sprintf("[%s, %s]", digits(p.Lon), digits(p.Lat)) }

func digits(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
