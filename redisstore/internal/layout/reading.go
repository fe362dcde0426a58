package layout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/engine"
)

// A copy reads any key backwards, whatever its space.

// Literal returns an argument for SCAN's MATCH that lets one key through.
func Literal(key string) string { return globEscaper.Replace(key) }

// SpaceOf returns the innermost space that key lies in.
func (l *Layout) SpaceOf(key string) (space engine.Space) {
	for {
		prefix, ok := l.SubOf(space, key)
		if !ok {
			return space
		}
		space = space.Sub(prefix)
	}
}

// FleetWith returns the name of the fleet that would have key among its own.
func (l *Layout) FleetWith(space engine.Space, key string) (name string, ok bool) {
	name, ok = l.FleetIn(space, key[:strings.LastIndex(key, ":")+1]+"states")
	return name, ok && slices.Contains(l.Fleet(engine.Key{Space: space, Name: name}).Keys(), key)
}

// IsAttrs reports whether [Layout.Attrs] could have made key.
func (l *Layout) IsAttrs(key string) bool {
	space := l.SpaceOf(key)
	rest, ok := strings.CutPrefix(key, l.base(space)+"attrs:{")
	if !ok {
		return false
	}
	_, name, _ := strings.Cut(rest, "}:")
	for l.Attrs(engine.AnyKey(space, name)) != key {
		prefix, inside, inSub := engine.CutSub(name) // see inSlotOf
		if !inSub {
			return false
		}
		space, name = space.Sub(prefix), inside
	}
	return true
}

// Variant returns a family that holds what f does, under another of the app's patterns. One
// with no name in it comes after the name that all its keys have: "app=active:<yyyy><mm><dd>".
func (f *Family) Variant(text string) (*Family, error) {
	if err := f.Listable(); err != nil {
		return nil, err
	}
	fields := []string{nameField, yearField, monthField, dayField}
	fields = slices.DeleteFunc(fields, func(field string) bool { return !slices.Contains(f.pattern.parts, part{field, true}) })
	variant := &Family{prefix: f.prefix, apps: true}
	if !strings.Contains(text, nameField) {
		name, rest, ok := strings.Cut(text, "=")
		if !ok {
			return nil, fmt.Errorf("%w: the pattern %q has no %s; put the name of its keys in front, as in %q", engine.ErrConfig, text, nameField, "app="+text)
		}
		variant.onlyName, text, fields = name, rest, fields[1:]
	}
	p, err := parsePattern(text, fields)
	if err != nil {
		return nil, fmt.Errorf("%w: the pattern %w", engine.ErrConfig, err)
	}
	variant.key, variant.pattern = p.key, p
	return variant, nil
}

// Listable returns errors.ErrUnsupported if a function names f's keys.
func (f *Family) Listable() error {
	_, err := f.Glob("", Selection{})
	return err
}

// AppsPattern returns the pattern by which the app names f's keys, or "" if it has none.
func (f *Family) AppsPattern() string {
	if !f.apps || f.pattern == nil {
		return ""
	}
	var text strings.Builder
	for _, part := range f.pattern.parts {
		text.WriteString(part.text)
	}
	return text.String()
}

// Sample returns a key of f, which is the same for families that have the same keys.
func (f *Family) Sample(space engine.Space) string {
	return f.Key(space, "%", civil.Date{Year: 2001, Month: 2, Day: 3})
}

// Best returns which of some families key belongs to, by the rule of [Layout.Parse], or -1.
// Of two that fit as well, it takes the first.
func Best(families []*Family, space engine.Space, key string) (index int, b Bucket) {
	index, most := -1, -1
	for i, f := range families {
		if fitted, fixed, ok := f.fit(space, key); ok && fixed > most {
			index, most, b = i, fixed, fitted
			b.Name += f.onlyName
		}
	}
	return index, b
}
