package zone

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/footfall/footfall/geo"
)

// A shape is the areas in a feature's geometry.
type shape struct {
	parts    []geo.Area
	vertices int

	properties map[string]any // which may give points a radius
	line       string         // the type of a geometry of lines, if one was met
}

func (s *shape) readFeature(geometry json.RawMessage, properties map[string]any) error {
	s.properties = properties
	if err := s.readGeometry(geometry, 0); err != nil {
		return err
	}
	// A zone that was drawn with the line tool must not go missing unseen.
	if s.line != "" && len(s.parts) == 0 {
		return fmt.Errorf("a %s has no inside: save it as a Polygon, or remove it", s.line)
	}
	return nil
}

func (s *shape) readGeometry(data json.RawMessage, nesting int) error {
	if isNull(data) {
		return nil
	}
	o, err := decodeObject(data)
	if err != nil {
		return err
	}
	switch o.Type {
	case "Polygon":
		return s.readPolygon(o.Coordinates)
	case "MultiPolygon":
		return eachElement("coordinates", o.Coordinates, s.readPolygon)
	case "Point":
		return s.readCircle(o.Coordinates)
	case "MultiPoint":
		return nil
	case "LineString", "MultiLineString":
		if !isEmpty(o.Coordinates) {
			s.line = o.Type
		}
		return nil
	case "GeometryCollection":
		if nesting == maxNesting {
			return fmt.Errorf("%w: collections are nested over %d deep", ErrTooLarge, maxNesting)
		}
		return eachElement("geometries", o.Geometries, func(g json.RawMessage) error { return s.readGeometry(g, nesting+1) })
	case "Topology":
		return errors.New("this is TopoJSON: convert it to GeoJSON")
	}
	return fmt.Errorf("%.40q is not a type of geometry", o.Type)
}

// isEmpty reports whether coordinates are arrays with no number in them.
func isEmpty(coordinates json.RawMessage) bool {
	return len(coordinates) > 0 && len(bytes.TrimLeft(coordinates, "[], \t\r\n")) == 0
}

func (s *shape) countVertices(n int) error {
	s.vertices += n
	if s.vertices > maxVertices {
		return fmt.Errorf("%w: a zone has over %d vertices", ErrTooLarge, maxVertices)
	}
	return nil
}

// readPolygon reads an outer ring and its holes.
func (s *shape) readPolygon(coordinates json.RawMessage) error {
	if isEmpty(coordinates) {
		return nil
	}
	var rings [][]geo.Point
	err := eachElement("coordinates", coordinates, func(data json.RawMessage) error {
		ring, err := s.readRing(data)
		if err != nil {
			return fmt.Errorf("polygon %d, ring %d: %w", len(s.parts)+1, len(rings)+1, err)
		}
		rings = append(rings, ring)
		return nil
	})
	if err != nil {
		return err
	}
	s.parts = append(s.parts, geo.Rings(rings...))
	return nil
}

func (s *shape) readRing(data json.RawMessage) ([]geo.Point, error) {
	// Each position opens a bracket, so they can be counted before they are decoded.
	if err := s.countVertices(bytes.Count(data, []byte("[")) - 1); err != nil {
		return nil, err
	}
	var positions []position
	if err := json.Unmarshal(data, &positions); err != nil {
		if _, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return nil, fmt.Errorf("%.40s is not a list of positions", data)
		}
		return nil, err
	}
	const triangle = 4 // positions, as the first comes again
	if len(positions) < triangle {
		return nil, fmt.Errorf("it has %d positions, and needs at least %d", len(positions), triangle)
	}
	if first, last := positions[0], positions[len(positions)-1]; first != last {
		return nil, fmt.Errorf("it is not closed: it starts at %v and ends at %v", first, last)
	}
	ring := make([]geo.Point, len(positions))
	for i, p := range positions {
		if i > 0 && stepsOverAntimeridian(positions[i-1], p) {
			return nil, fmt.Errorf("it steps over the antimeridian from %v to %v: cut the polygon there", positions[i-1], p)
		}
		ring[i] = geo.Point(p)
	}
	return ring, nil
}

// stepsOverAntimeridian reports whether an edge joins neighbours on either side of
// ±180°, as in maps made for a globe. As drawn, it would run right across the world.
// A level edge is taken to mean that: it is the side of a band or of a polar cap.
func stepsOverAntimeridian(from, to position) bool {
	const longestStep = 5 // degrees
	across, along := 360-math.Abs(to.Lon-from.Lon), math.Abs(to.Lat-from.Lat)
	return across < longestStep && 0 < along && along < longestStep
}

func (s *shape) readCircle(coordinates json.RawMessage) error {
	given := s.properties["radius"]
	if given == nil || isEmpty(coordinates) {
		return nil
	}
	radius, isNumber := given.(float64)
	if !isNumber || radius < 0 {
		return fmt.Errorf("the radius %.40q is not a number of metres", fmt.Sprint(given))
	}
	if unit := s.properties["radius_units"]; unit != nil && unit != "m" {
		return fmt.Errorf("the radius is in %.40q: give it in metres", fmt.Sprint(unit))
	}
	var centre position
	if err := centre.UnmarshalJSON(coordinates); err != nil {
		return err
	}
	s.parts = append(s.parts, geo.Circle(geo.Point(centre), geo.Distance(radius)))
	return s.countVertices(1)
}

// A position is a place in degrees. Unlike a member, it may be as far as a pole.
type position geo.Point

func (p position) String() string { return fmt.Sprintf("[%s, %s]", digits(p.Lon), digits(p.Lat)) }

func digits(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// UnmarshalJSON reads the first two numbers of an array that is valid JSON.
func (p *position) UnmarshalJSON(data []byte) error {
	inside, isArray := bytes.CutPrefix(data, []byte("["))
	lonText, rest, _ := bytes.Cut(bytes.TrimSuffix(inside, []byte("]")), []byte(","))
	latText, _, _ := bytes.Cut(rest, []byte(","))
	lon, lonErr := strconv.ParseFloat(string(bytes.TrimSpace(lonText)), 64)
	lat, latErr := strconv.ParseFloat(string(bytes.TrimSpace(latText)), 64)
	if !isArray || lonErr != nil || latErr != nil {
		return fmt.Errorf("%.40q is not a position, like [-73.98, 40.75]: are the brackets nested as the type needs?", data)
	}
	*p = position{Lon: lon, Lat: lat}
	return p.bringWithinLimits()
}

// roundingError is how far past ±180° or ±90° a conversion can leave a vertex
// that belongs on the limit: about a metre.
const roundingError = 1e-5

func (p *position) bringWithinLimits() error {
	lon, lat := math.Abs(p.Lon)-roundingError, math.Abs(p.Lat)-roundingError
	switch {
	case lon <= 180 && lat <= 90:
		p.Lon = min(max(p.Lon, -180), 180)
		p.Lat = min(max(p.Lat, -90), 90)
		return nil
	case lon <= 90 && lat <= 180:
		return fmt.Errorf("%v looks swapped: the longitude comes first", p)
	case lon <= 540 && lat <= 90:
		return fmt.Errorf("%v has a longitude past ±180°: wrap it, and cut the polygon at the antimeridian", p)
	}
	return fmt.Errorf("%v looks projected: export in degrees of WGS 84 (EPSG:4326)", p)
}
