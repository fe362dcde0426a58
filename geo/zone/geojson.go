package zone

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/footfall/footfall/geo"
)

// The limits that ReadGeoJSON's comment states.
const (
	maxBytes    = 256 << 20
	maxFeatures = 1_000_000
	maxVertices = 2_000_000 // of one feature
	maxNesting  = 8
)

// ReadGeoJSON reads the zones of a FeatureCollection, a Feature or a bare
// geometry, as RFC 7946 defines them.
//
// A zone's name is the feature's nameProperty, and features with the same name
// make one zone, with the first one's properties. If nameProperty is empty, the
// name is the feature's id, or else its position, counting from 1.
//
// A zone is the union of its Polygons, alone or in a MultiPolygon or
// GeometryCollection. Rings may wind either way, edges are as drawn, and a third
// coordinate is ignored. A Point is a circle if its feature has a "radius" in
// metres, as map editors save one. Other points are taken for labels: like null
// and empty geometries, they give no zone.
//
// Anything else is an [ErrGeoJSON] that names the feature and the cause: a
// feature of lines alone, an open ring, an outline that steps over the antimeridian
// where it should be cut, projected coordinates, or swapped axes, though those show
// only where a longitude is past ±90°. It is also [ErrTooLarge] past 256 MiB, a
// million features, 2 million vertices in one zone, or collections nested 8 deep.
func ReadGeoJSON(r io.Reader, nameProperty string) ([]Zone, error) {
	if r == nil {
		return nil, fmt.Errorf("zone: %w: the reader is nil", ErrGeoJSON)
	}
	data, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("zone: reading GeoJSON: %w", err)
	}
	zones, err := parse(data, nameProperty)
	if err != nil {
		return nil, fmt.Errorf("zone: %w: %w", ErrGeoJSON, err)
	}
	return zones, nil
}

// An object is any GeoJSON object. Its members stay undecoded until their
// feature is known, so that an error can name it.
type object struct {
	Type        string
	Features    json.RawMessage
	ID          json.RawMessage
	Properties  json.RawMessage
	Geometry    json.RawMessage
	Geometries  json.RawMessage
	Coordinates json.RawMessage
}

func parse(data []byte, nameProperty string) ([]Zone, error) {
	if len(data) > maxBytes {
		return nil, fmt.Errorf("%w: the file is over %d MiB", ErrTooLarge, maxBytes>>20)
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(data) {
		return nil, errors.New("the file is not UTF-8")
	}
	top, err := decodeObject(data)
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(data[:bad.Offset], []byte("\n"))
		return nil, fmt.Errorf("line %d is not JSON: %w", line, err)
	}
	if err != nil {
		return nil, err
	}

	c := collection{nameProperty: nameProperty, byName: map[string]*draft{}}
	if top.Type == "FeatureCollection" {
		err = eachElement("features", top.Features, c.add)
	} else {
		err = c.add(data)
	}
	if err != nil {
		return nil, err
	}
	return c.zones()
}

func decodeObject(data []byte) (object, error) {
	var o object
	err := json.Unmarshal(data, &o)
	if _, ok := errors.AsType[*json.UnmarshalTypeError](err); ok || err == nil && o.Type == "" {
		return o, fmt.Errorf(`want an object with a "type", not %.40q`, bytes.TrimSpace(data))
	}
	return o, err
}

// eachElement passes use the elements of a member that must be an array, one at
// a time, so that a refusal comes before the rest take up memory.
func eachElement(member string, array json.RawMessage, use func(json.RawMessage) error) error {
	d := json.NewDecoder(bytes.NewReader(array))
	if first, _ := d.Token(); first != json.Delim('[') {
		return fmt.Errorf("%q must be an array", member)
	}
	for d.More() {
		var element json.RawMessage
		if err := d.Decode(&element); err != nil {
			return err
		}
		if err := use(element); err != nil {
			return err
		}
	}
	return nil
}

func isNull(member json.RawMessage) bool { return len(member) == 0 || string(member) == "null" }

// A collection gathers features into zones.
type collection struct {
	nameProperty string
	features     int // so far
	drafts       []*draft
	byName       map[string]*draft
}

// A draft is a zone that may yet gain parts.
type draft struct {
	Zone
	shape
	position int // of its first feature
}

// add takes the next feature, which may be a bare geometry.
func (c *collection) add(data json.RawMessage) error {
	c.features++
	if c.features > maxFeatures {
		return fmt.Errorf("%w: there are over %d features", ErrTooLarge, maxFeatures)
	}
	d := &draft{position: c.features}
	err := c.read(d, data)
	if err == nil && len(d.parts) > 0 {
		err = c.keep(d)
	}
	switch {
	case err == nil:
		return nil
	case d.Name == "" || d.Name == strconv.Itoa(d.position):
		return fmt.Errorf("feature %d: %w", d.position, err)
	}
	return fmt.Errorf("feature %d, %.100q: %w", d.position, d.Name, err)
}

func (c *collection) read(d *draft, data json.RawMessage) error {
	o, err := decodeObject(data)
	if err != nil {
		return err
	}
	geometry := data
	if o.Type == "Feature" {
		geometry = o.Geometry
	}
	var members map[string]json.RawMessage
	// PHP writes an empty object as [].
	if !isNull(o.Properties) && string(o.Properties) != "[]" {
		err := errors.Join(json.Unmarshal(o.Properties, &members), json.Unmarshal(o.Properties, &d.Properties))
		if err != nil {
			return fmt.Errorf("the properties %.40q are not an object of JSON values", o.Properties)
		}
	}

	switch {
	case c.nameProperty != "":
		d.Name = textOf(members[c.nameProperty])
	case textOf(o.ID) != "":
		d.Name = textOf(o.ID)
	default:
		d.Name = strconv.Itoa(d.position)
	}
	if err := d.readFeature(geometry, d.Properties); err != nil {
		return err
	}
	if d.Name == "" && len(d.parts) > 0 {
		return fmt.Errorf("no text or number under the property %q; it has %.20q", c.nameProperty, slices.Sorted(maps.Keys(members)))
	}
	return nil
}

// textOf returns a JSON string's text or a number's digits, or else "".
func textOf(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) == nil {
		return text
	}
	var number json.Number
	if json.Unmarshal(value, &number) == nil {
		return number.String()
	}
	return ""
}

func (c *collection) keep(d *draft) error {
	first := c.byName[d.Name]
	switch {
	case first == nil:
		c.byName[d.Name] = d
		c.drafts = append(c.drafts, d)
		return nil
	case c.nameProperty == "":
		return fmt.Errorf("feature %d is named %.100q too: name the zones by a property", first.position, d.Name)
	}
	first.parts = append(first.parts, d.parts...)
	return first.countVertices(d.vertices)
}

func (c *collection) zones() ([]Zone, error) {
	if c.features > 0 && len(c.drafts) == 0 {
		return nil, errors.New("no feature has a polygon, or a point with a radius")
	}
	zones := make([]Zone, len(c.drafts))
	for i, d := range c.drafts {
		d.Area = geo.Union(d.parts...)
		if err := (geo.Query{Within: d.Area}).Validate(); err != nil {
			return nil, fmt.Errorf("feature %d, %.100q: %w", d.position, d.Name, err)
		}
		zones[i] = d.Zone
	}
	return zones, nil
}
