package layout

import (
	"crypto/rand"
	"regexp"
	"strings"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// base returns what goes before each default key of a space.
func (l *Layout) base(space engine.Space) string { return l.prefix + string(space) }

// A name that could pass for a key of a Sub gets one more "%" in front. So does one that,
// inside a Sub, could pass for a job's.
var (
	likeSub = regexp.MustCompile(`(?s)^%*sub\(.*\):`)
	likeJob = regexp.MustCompile(`^%*(roster$|(streak|freeze|attend|uv|hour|views|fleet|attrs|tmp):\{)`)
)

func needsEscape(space engine.Space, name string) bool {
	return likeSub.MatchString(name) || space != "" && likeJob.MatchString(name)
}

// Name returns the key of a named value.
func (l *Layout) Name(key engine.Key) string {
	name := key.Name
	if key.Space == "" {
		var prefixed bool
		if name, prefixed = strings.CutPrefix(name, l.prefix); !prefixed {
			return key.Name
		}
	}
	if needsEscape(key.Space, name) {
		name = "%" + name
	}
	return l.base(key.Space) + name
}

// Names returns the key of each named value.
func (l *Layout) Names(keys []engine.Key) []string {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = l.Name(key)
	}
	return names
}

// NameIn undoes [Layout.Name]. It is not ok for a bucket, or for a key of another space.
func (l *Layout) NameIn(space engine.Space, key string) (name string, ok bool) {
	for _, f := range l.Families() {
		if _, _, fits := f.fit(space, key); fits {
			return "", false
		}
	}
	name, prefixed := strings.CutPrefix(key, l.base(space))
	if !prefixed {
		return key, space == ""
	}
	if needsEscape(space, name) {
		if name, ok = strings.CutPrefix(name, "%"); !ok {
			return "", false
		}
	}
	if space == "" {
		name = l.prefix + name
	}
	return name, true
}

// NamesGlob returns an argument for SCAN's MATCH that lets every named value of a space through.
func (l *Layout) NamesGlob(space engine.Space) string {
	if space == "" {
		return "*"
	}
	return globEscaper.Replace(l.base(space)) + "*"
}

// SubsGlob is [Layout.NamesGlob] for the keys of a space's Subs.
func (l *Layout) SubsGlob(space engine.Space) string {
	return globEscaper.Replace(l.base(space)) + "sub(*"
}

// SubOf returns the prefix of the Sub of space that key lies in.
func (l *Layout) SubOf(space engine.Space, key string) (prefix string, ok bool) {
	rest, inside := strings.CutPrefix(key, l.base(space))
	prefix, _, ok = engine.CutSub(rest)
	return prefix, inside && ok
}

// Roster returns the key of a space's roster.
func (l *Layout) Roster(space engine.Space) string { return l.base(space) + "roster" }

// inSlotOf returns a key of a space that starts with label, and is in the slot of key.
func (l *Layout) inSlotOf(space engine.Space, key, label, rest string) string {
	own := label + wire.TagFor(key) + ":"
	if beside := l.base(space) + own + rest; space == "" || wire.SlotOf(beside) == wire.SlotOf(key) {
		return beside
	}
	return l.prefix + own + string(space) + rest // the Sub's prefix has stray braces, which would hide the tag
}

// Attrs returns the key of an index's attributes, which is in the slot of its own.
func (l *Layout) Attrs(key engine.Key) string {
	return l.inSlotOf(key.Space, l.Name(key), "attrs:", key.Name)
}

// Scratch returns an unused key in the slot of another.
func (l *Layout) Scratch(space engine.Space, key string) string {
	return l.inSlotOf(space, key, "tmp:", rand.Text())
}

var likeScratch = regexp.MustCompile(`(?s)^tmp:\{[^}]+\}:(sub\(.*\):)?[A-Z2-7]{26,}$`)

// MayBeScratch reports whether [Layout.Scratch] could have made key. One that it did make
// has an expiry.
func (l *Layout) MayBeScratch(space engine.Space, key string) bool {
	rest, ok := strings.CutPrefix(key, l.base(space))
	return ok && likeScratch.MatchString(rest)
}

// A Fleet is the keys of one, which share a slot.
type Fleet struct {
	States    string // a hash, by member
	Places    string // a GEO key
	Deadlines string // a sorted set, by Unix milliseconds; +inf is never
	Attrs     string // a hash, by member
	Times     string // a hash of when each member's fix was taken, in Unix milliseconds
}

// Keys returns all of f's, in the order of its fields.
func (f Fleet) Keys() []string { return []string{f.States, f.Places, f.Deadlines, f.Attrs, f.Times} }

var fleetStates = standardPattern("fleet:{<name>}:states")

// Fleet returns the keys of a fleet.
func (l *Layout) Fleet(key engine.Key) Fleet {
	start := l.base(key.Space) + strings.TrimSuffix(fleetStates.key(key.Name, civil.Date{}), "states")
	return Fleet{start + "states", start + "places", start + "deadlines", start + "attrs", start + "times"}
}

// FleetsGlob is [Layout.NamesGlob] for the States of a space's fleets.
func (l *Layout) FleetsGlob(space engine.Space) string {
	return globEscaper.Replace(l.base(space)) + fleetStates.glob(Selection{})
}

// FleetIn returns the name of the fleet whose States are at key.
func (l *Layout) FleetIn(space engine.Space, key string) (name string, ok bool) {
	rest, inside := strings.CutPrefix(key, l.base(space))
	name, _, ok = fleetStates.parse(rest)
	return name, inside && ok
}
