package zone

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/footfall/footfall/geo"
)

// A collection gathers a file's features into zones.
type collection struct {
	Format
	features int // so far
	drafts   []*draft
	byName   map[string]*draft
	memory   int64 // that the zones may still take

	anyNamed bool  // whether some zone has the NameProperty
	sample   value // the first zone's properties
}

// A draft is a zone that may yet gain parts.
type draft struct {
	Zone
	parts    []geo.Area
	vertices int
	position int  // of its first feature
	named    bool // by the NameProperty
}

// What a zone takes besides its name, its properties and its outlines, in bytes.
const (
	bytesPerZone = 256
	bytesPerPart = 192
	bytesPerStep = 512 // across the antimeridian, while its ring is cut
	bytesPerGain = 64  // of a vertex, while its line is converted
)

func newCollection(f Format, fileSize int) *collection {
	return &collection{Format: f, byName: map[string]*draft{}, memory: spareMemory + memoryPerByte*int64(fileSize)}
}

// spend accounts for memory before it is taken.
func (c *collection) spend(bytes int64) error {
	c.memory -= bytes
	if c.memory < 0 {
		return fmt.Errorf("%w: the zones would take over %d times the file's size in memory: drop the properties that you do not need, or read it in parts",
			ErrTooLarge, memoryPerByte)
	}
	return nil
}

// addText takes a whole file, or one text of a sequence.
func (c *collection) addText(text value) error {
	o, err := c.readObject(text)
	if o.kind != "FeatureCollection" {
		return c.add(text) // whose errors name the feature
	}
	if err != nil {
		return err
	}
	return eachElement("features", o.features, c.add)
}

// add takes the next feature, which may be a bare geometry.
func (c *collection) add(feature value) error {
	c.features++
	if c.features > maxFeatures {
		return fmt.Errorf("%w: there are over %d features", ErrTooLarge, maxFeatures)
	}
	d := &draft{position: c.features}
	if err := c.read(d, feature); err != nil {
		return d.blame(err)
	}
	return nil
}

// blame adds the feature to err.
func (d *draft) blame(err error) error {
	if d.Name == "" || d.Name == strconv.Itoa(d.position) {
		return fmt.Errorf("feature %d: %w", d.position, err)
	}
	return fmt.Errorf("feature %d, %.100q: %w", d.position, d.Name, err)
}

func (c *collection) read(d *draft, feature value) error {
	o, err := c.readObject(feature)
	if err != nil {
		return err
	}
	// PHP writes an empty object as [].
	if !o.properties.isObject() && !o.properties.isNull() && string(o.properties) != "[]" {
		return fmt.Errorf("the properties %.40q are not an object", o.properties)
	}
	name := o.id.text()
	if c.NameProperty != "" {
		name = o.properties.property(c.NameProperty).text()
		d.named = name != ""
	}
	d.Name = cmp.Or(name, strconv.Itoa(d.position))

	geometry := feature
	if o.kind == "Feature" {
		geometry = o.geometry
	}
	s := shape{collection: c, draft: d, radius: o.properties.property("radius"), radiusUnit: o.properties.property("radius_units")}
	if err := s.readGeometry(geometry, 0); err != nil {
		return err
	}
	if len(d.parts) > 0 {
		return c.keep(d, o.properties)
	}
	if c.Skipped != nil {
		c.Skipped(d.position, d.Name)
	}
	return nil
}

// keep starts a zone, or adds d's parts to the one with its name.
func (c *collection) keep(d *draft, properties value) error {
	if first := c.byName[d.Name]; first != nil {
		if !first.named || !d.named {
			return fmt.Errorf("feature %d is named %.100q too: name the zones by a property that each has", first.position, d.Name)
		}
		first.parts = append(first.parts, d.parts...)
		return first.countVertices(d.vertices)
	}
	if len(c.drafts) == 0 {
		c.sample = properties
	}
	c.anyNamed = c.anyNamed || d.named
	c.byName[d.Name] = d
	c.drafts = append(c.drafts, d)

	if err := c.spend(bytesPerZone + int64(len(d.Name)) + properties.decodedBytes()); err != nil {
		return err
	}
	if properties.isObject() && json.Unmarshal(properties, &d.Properties) != nil {
		return fmt.Errorf("the properties %.40q have a number that is out of range", properties)
	}
	return nil
}

func (d *draft) countVertices(n int) error {
	d.vertices += n
	if d.vertices > maxVertices {
		return fmt.Errorf("%w: a zone has over %d vertices", ErrTooLarge, maxVertices)
	}
	return nil
}

func (c *collection) zones() ([]Zone, error) {
	switch {
	case c.features == 0:
		return []Zone{}, nil
	case len(c.drafts) == 0:
		return nil, errors.New("no feature has a polygon, or a point with a radius")
	case c.NameProperty != "" && !c.anyNamed:
		return nil, fmt.Errorf("%w under the property %q: the first has %.20q", ErrNoName, c.NameProperty, someKeys(c.sample))
	}
	zones := make([]Zone, len(c.drafts))
	for i, d := range c.drafts {
		d.Area = d.parts[0]
		if len(d.parts) > 1 {
			d.Area = geo.Union(d.parts...)
		}
		if err := (geo.Query{Within: d.Area}).Validate(); err != nil {
			return nil, d.blame(err)
		}
		zones[i] = d.Zone
	}
	return zones, nil
}

// someKeys returns as many of an object's keys as a message has room for.
func someKeys(object value) (keys []string) {
	const room = 50
	for key := range object.members() {
		keys = append(keys, key)
		if len(keys) == room {
			break
		}
	}
	return keys
}
