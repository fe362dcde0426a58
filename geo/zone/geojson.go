package zone

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/footfall/footfall/geo"
)

// The limits that ReadGeoJSON's comment states.
const (
	maxBytes    = 256 << 20
	maxFeatures = 1_000_000
	maxVertices = 2_000_000 // of one zone
	maxNesting  = 8

	memoryPerByte = 10
	spareMemory   = 32 << 20
)

// ReadGeoJSON reads the zones of a FeatureCollection, a Feature or a bare
// geometry, as RFC 7946 defines them, or of several of those in a row. To convert
// the coordinates, or to learn which features gave no zone, use a [Format].
//
// A zone's name is the feature's nameProperty, in any letter case, and features
// with the same name make one zone, with the first one's properties. If
// nameProperty is empty, the name is the feature's id. A feature with no name is
// named by its position, counting from 1.
//
// A zone is the union of its Polygons, alone or in a MultiPolygon or
// GeometryCollection. Rings may wind either way, and a third coordinate is ignored.
// A Point is a circle if its feature has a "radius" in metres, as map editors save
// one. Other points, lines, and null or empty geometries give no zone.
//
// Edges are as drawn on a flat map, except that one whose ends are within 45° of
// each other across ±180° goes that short way. A ring that then circles a pole
// encloses it. A band from -180 to 180 stays as drawn, as does a box around the world.
//
// Anything else is an [ErrGeoJSON] that names the feature and the cause: an open
// ring, a "crs" with another datum, projected coordinates, or swapped axes, though
// those show only where a longitude is past ±90°. So is a file in which no feature
// gives a zone, or none has the nameProperty, which is also [ErrNoName].
//
// The error is also [ErrTooLarge] past 256 MiB, a million features, 2 million
// vertices in one zone, or collections nested 8 deep, and if the zones would take
// more memory than 32 MiB and ten times the file's size. With its garbage, reading
// can take about twice that.
func ReadGeoJSON(r io.Reader, nameProperty string) ([]Zone, error) {
	return Format{NameProperty: nameProperty}.Read(r)
}

// A Format says how to read GeoJSON. The zero Format reads WGS-84, and names each
// zone by its feature's id.
type Format struct {
	// NameProperty is the property that names each zone.
	NameProperty string

	// ToWGS84, if it is not nil, converts each vertex and each circle's centre, and
	// the file's "crs" is ignored. Package china has the conversions for Chinese maps.
	// Long edges gain vertices, so that they stay within about a metre of where
	// they were drawn.
	ToWGS84 func(geo.Point) geo.Point

	// Skipped, if it is not nil, is told of each feature that gives no zone: its
	// position, counting from 1, and the name that the zone would have had.
	Skipped func(position int, name string)
}

// Read reads zones as [ReadGeoJSON] describes.
func (f Format) Read(r io.Reader) ([]Zone, error) {
	if r == nil {
		return nil, fmt.Errorf("zone: %w: the reader is nil", ErrGeoJSON)
	}
	data, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("zone: reading GeoJSON: %w", err)
	}
	zones, err := f.parse(data)
	if err != nil {
		return nil, fmt.Errorf("zone: %w: %w", ErrGeoJSON, err)
	}
	return zones, nil
}

// betweenTexts may separate the texts of a sequence. The last is RFC 8142's.
const betweenTexts = " \t\r\n\x1e"

func (f Format) parse(data []byte) ([]Zone, error) {
	if len(data) > maxBytes {
		return nil, fmt.Errorf("%w: the file is over %d MiB", ErrTooLarge, maxBytes>>20)
	}
	c := newCollection(f, len(data))
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(data) {
		return nil, errors.New("the file is not UTF-8")
	}
	rest := bytes.TrimLeft(data, betweenTexts)
	if len(rest) == 0 {
		return nil, errors.New("the file is empty")
	}
	for len(rest) > 0 {
		text := rest[:valueLen(rest)]
		if bad := syntaxError(text); bad != nil {
			before := data[:len(data)-len(rest)+int(bad.Offset)]
			return nil, fmt.Errorf("line %d is not JSON: %w", 1+bytes.Count(before, []byte("\n")), bad)
		}
		if err := c.addText(text); err != nil {
			return nil, err
		}
		rest = bytes.TrimLeft(rest[len(text):], betweenTexts)
	}
	return c.zones()
}

func syntaxError(text []byte) *json.SyntaxError {
	if json.Valid(text) {
		return nil
	}
	bad, _ := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage)))
	return bad
}
