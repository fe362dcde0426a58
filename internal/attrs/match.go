package attrs

import (
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
)

// The limits on one query.
const (
	MaxMatches = 64
	MaxAnyOf   = 1024 // tags in one match
)

// A Match is a condition on a member's attributes. Users see it as geo.Match, so it
// has no exported methods.
type Match struct {
	kind kind
	err  error

	anyOf []tag
	needs probe // of the tag, if there is just one; every filter passes the zero probe

	number    string
	low, high float64
}

type kind uint8

const (
	unset kind = iota
	byTag
	byNumber
)

// A tag carries its hash, so that a search need not work that out for each block.
type tag struct {
	hash uint32
	name string
}

var seed = maphash.MakeSeed()

func tagOf(name string) tag { return tag{uint32(maphash.String(seed, name)), name} }

// Tagged matches the members that have any of the tags.
func Tagged(anyOf ...string) Match {
	if len(anyOf) > MaxAnyOf {
		return Match{err: fmt.Errorf("%d tags are over the limit of %d", len(anyOf), MaxAnyOf)}
	}
	m := Match{kind: byTag, anyOf: make([]tag, len(anyOf))}
	for i, name := range anyOf {
		if err := checkName("tag", name); err != nil {
			return Match{err: err}
		}
		m.anyOf[i] = tagOf(name)
	}
	if len(anyOf) == 1 {
		m.needs = m.anyOf[0].probe()
	}
	return m
}

// Between matches the members that have the number, from low to high inclusive.
func Between(number string, low, high float64) Match {
	if err := checkName("number", number); err != nil {
		return Match{err: err}
	}
	if ordered := low <= high; !ordered { // nor is NaN
		return Match{err: fmt.Errorf("range of %q from %v to %v must run from low to high", number, low, high)}
	}
	return Match{kind: byNumber, number: number, low: low, high: high}
}

// Check returns an error if the matches are too many, or one was made from bad input.
func Check(where []Match) error {
	if len(where) > MaxMatches {
		return fmt.Errorf("%d matches are over the limit of %d", len(where), MaxMatches)
	}
	for i := range where {
		if err := where[i].check(); err != nil {
			return fmt.Errorf("match %d: %w", i, err)
		}
	}
	return nil
}

func (m *Match) check() error {
	if m.kind == unset && m.err == nil {
		return errors.New("a Match must come from Tagged or Between")
	}
	return m.err
}

// TagsOf undoes [Tagged]. It is not ok for any other match.
func TagsOf(m Match) (anyOf []string, ok bool) {
	for _, t := range m.anyOf {
		anyOf = append(anyOf, t.name)
	}
	return anyOf, m.kind == byTag
}

// RangeOf undoes [Between]. It is not ok for any other match.
func RangeOf(m Match) (number string, low, high float64, ok bool) {
	return m.number, m.low, m.high, m.kind == byNumber
}

// Matches reports whether every match holds for p. It is the simple twin of
// [Table.Select].
func (p Packed) Matches(where []Match) bool {
	for i := range where {
		if !where[i].holds(p) {
			return false
		}
	}
	return true
}

func (m *Match) holds(p Packed) bool {
	if m.kind == byNumber {
		for name, value := range p.Numbers() {
			if name == m.number {
				return m.low <= value && value <= m.high
			}
		}
		return false
	}
	for name := range p.Tags() {
		if slices.ContainsFunc(m.anyOf, func(t tag) bool { return t.name == name }) {
			return true
		}
	}
	return false
}
