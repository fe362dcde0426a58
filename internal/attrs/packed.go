// Package attrs holds the attributes of a place: its tags, numbers and data. It has
// their one encoding ([Packed]), the conditions on them ([Match]), and the [Table]
// that tests a whole block of members at once.
package attrs

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/footfall/footfall/internal/snapshot"
)

// The limits on one member's attributes.
const (
	MaxTags    = 64
	MaxNumbers = 64
	MaxName    = 255 // bytes in a tag, or in a number's name
	MaxData    = 64 << 10
)

// Attrs has the fields of geo.Attrs, and converts to it.
type Attrs struct {
	Tags    []string
	Numbers map[string]float64
	Data    string
}

// Packed is valid attributes, encoded. It is empty if there are none. Otherwise:
//
//	version  1 byte
//	tags     a count, and then each name, in the order given
//	numbers  a count, and then each name and 8 bytes, little-endian, in order of name
//	data     the rest
//
// A count is one byte. A name is one byte of length, and then its text.
type Packed string

const (
	version   = 1
	valueSize = 8
)

// Check returns an error if a has a NaN or an empty name, or is past a limit.
func (a Attrs) Check() error {
	switch {
	case len(a.Tags) > MaxTags:
		return fmt.Errorf("%d tags are over the limit of %d", len(a.Tags), MaxTags)
	case len(a.Numbers) > MaxNumbers:
		return fmt.Errorf("%d numbers are over the limit of %d", len(a.Numbers), MaxNumbers)
	case len(a.Data) > MaxData:
		return fmt.Errorf("%d bytes of data are over the limit of %d", len(a.Data), MaxData)
	}
	for _, tag := range a.Tags {
		if err := checkName("tag", tag); err != nil {
			return err
		}
	}
	for name, value := range a.Numbers {
		if err := checkName("number", name); err != nil {
			return err
		}
		if math.IsNaN(value) {
			return fmt.Errorf("number %q is NaN", name)
		}
	}
	return nil
}

func checkName(kind, name string) error {
	if name == "" || len(name) > MaxName {
		return fmt.Errorf("%s %.100q has %d bytes, and must have 1 to %d", kind, name, len(name), MaxName)
	}
	return nil
}

// Pack encodes a, or returns the error of [Attrs.Check].
func Pack(a Attrs) (Packed, error) {
	if err := a.Check(); err != nil {
		return "", err
	}
	if len(a.Tags)+len(a.Numbers)+len(a.Data) == 0 {
		return "", nil
	}
	b := make([]byte, 0, 256) // on the stack, and enough for most
	b = append(b, version, byte(len(a.Tags)))
	for _, tag := range a.Tags {
		b = appendName(b, tag)
	}
	b = append(b, byte(len(a.Numbers)))
	names := slices.AppendSeq(make([]string, 0, MaxNumbers), maps.Keys(a.Numbers))
	slices.Sort(names)
	for _, name := range names {
		b = appendName(b, name)
		b = binary.LittleEndian.AppendUint64(b, math.Float64bits(a.Numbers[name]))
	}
	return Packed(append(b, a.Data...)), nil
}

func appendName(b []byte, name string) []byte { return append(append(b, byte(len(name))), name...) }

// Parse returns s if [Pack] could have made it. Otherwise it returns
// [snapshot.ErrCorrupt] or [snapshot.ErrVersion].
func Parse(s string) (Packed, error) {
	if s != "" && s[0] > version {
		return "", fmt.Errorf("attributes %w: %d, and this release reads up to %d", snapshot.ErrVersion, s[0], version)
	}
	if err := Packed(s).check(); err != nil {
		return "", fmt.Errorf("%w: attributes: %w", snapshot.ErrCorrupt, err)
	}
	return Packed(s), nil
}

func (p Packed) check() error {
	const headAlone = 3 // a version and two counts
	if p == "" {
		return nil
	}
	if p[0] != version || len(p) <= headAlone {
		return fmt.Errorf("bad start %.4q", string(p))
	}
	rest, ok := skipList(string(p[1:]), 0)
	if ok {
		rest, ok = skipList(rest, valueSize)
	}
	if !ok || p[1] > MaxTags || p.afterTags()[0] > MaxNumbers || len(rest) > MaxData {
		return errors.New("a count or a length is out of range")
	}
	last := ""
	for name, value := range p.Numbers() {
		if name <= last || math.IsNaN(value) {
			return fmt.Errorf("number %q is out of order or NaN", name)
		}
		last = name
	}
	return nil
}

// skipList returns what follows a list of names, each of which has a
// value of the given size. It is not ok if s starts with no such list.
func skipList(s string, size int) (rest string, ok bool) {
	if s == "" {
		return "", false
	}
	rest = s[1:]
	for range s[0] {
		if rest == "" || rest[0] == 0 || len(rest) < 1+int(rest[0])+size {
			return "", false
		}
		rest = rest[1+int(rest[0])+size:]
	}
	return rest, true
}

func cutName(s string) (name, rest string) {
	end := 1 + int(s[0])
	return s[1:end], s[end:]
}

// Tags yields the tags, in the order that they were given.
func (p Packed) Tags() iter.Seq[string] {
	return func(yield func(string) bool) {
		if p == "" {
			return
		}
		tag, rest := "", string(p[2:])
		for range p[1] {
			if tag, rest = cutName(rest); !yield(tag) {
				return
			}
		}
	}
}

// Numbers yields the numbers, in order of name.
func (p Packed) Numbers() iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		if p == "" {
			return
		}
		list := p.afterTags()
		rest := list[1:]
		for range list[0] {
			name, value := cutName(rest)
			if !yield(name, math.Float64frombits(binary.LittleEndian.Uint64([]byte(value[:valueSize])))) {
				return
			}
			rest = value[valueSize:]
		}
	}
}

func (p Packed) afterTags() string {
	rest, _ := skipList(string(p[1:]), 0)
	return rest
}

// Unpack decodes p. A slice or map that would be empty is nil. The strings share
// p's memory.
func (p Packed) Unpack() (a Attrs) {
	if p == "" {
		return a
	}
	a.Tags = slices.AppendSeq(slices.Grow(a.Tags, int(p[1])), p.Tags())
	numbers := p.afterTags()
	if numbers[0] > 0 {
		a.Numbers = maps.Collect(p.Numbers())
	}
	a.Data, _ = skipList(numbers, valueSize)
	return a
}
