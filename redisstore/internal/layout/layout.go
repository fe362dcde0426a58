// Package layout says which key holds what, and reads keys back.
//
// A default key is the prefix, the space's text, and then one of these:
//
//	streak:{name}:202401   freeze:{name}:202401   attend:{name}:20240131
//	uv:{name}:20240131     uv:{name}:total        views:{name}:20240131
//	roster                 hour:{name}:20240131T130000Z
//	fleet:{name}:states    attrs:{tag}:name       tmp:{tag}:random
//
// A key that the app names, itself or through a pattern or a function, is used as it is in
// the DB's own space. In a Sub it has the prefix and the space's text in front, too.
package layout

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/engine"
)

// A Config is what an app may choose.
type Config struct {
	Prefix                              string
	Streak, Attendance, Visitors, Total Choice
}

// A Choice is a pattern or a function, or neither for the default.
type Choice struct {
	Pattern string
	Key     func(name string, d civil.Date) string
}

// A Layout says where everything is kept.
type Layout struct {
	Streaks, Freezes, Attendance, Visitors, Totals, Hours, Views *Family

	prefix string
}

// A Family is the keys of one kind of bucket.
type Family struct {
	setting string // "Streak", for Config's StreakKey and StreakPattern
	key     func(name string, d civil.Date) string
	pattern *pattern // nil if key is the caller's function, which cannot be read backwards
	prefix  string
	apps    bool // the app names the keys, so in the DB's own space they have no prefix
	timed   bool // a key ends with a time of day, as timeOfDay spells it

	onlyName string // of every bucket, for a [Family.Variant] whose keys have none
}

// New returns the layout that c describes, or engine.ErrConfig.
func New(c Config) (*Layout, error) {
	var errs []error
	if strings.ContainsAny(c.Prefix, "{}") {
		errs = append(errs, fmt.Errorf("%w: Prefix %q may not contain braces", engine.ErrConfig, c.Prefix))
	}
	choose := func(setting, standard string, choice Choice) *Family {
		f := &Family{setting: setting, key: choice.Key, prefix: c.Prefix, apps: true}
		switch {
		case choice.Key != nil && choice.Pattern != "":
			errs = append(errs, fmt.Errorf("%w: %sKey and %[2]sPattern are both set", engine.ErrConfig, setting))
		case choice.Key != nil:
			return f
		case choice.Pattern != "":
			p, err := parsePattern(choice.Pattern, anyField.FindAllString(standard, -1))
			if err == nil {
				f.key, f.pattern = p.key, p
				return f
			}
			errs = append(errs, fmt.Errorf("%w: %sPattern %w", engine.ErrConfig, setting, err))
		}
		return standardFamily(c.Prefix, standard)
	}
	l := &Layout{
		Streaks:    choose("Streak", "streak:{<name>}:<yyyy><mm>", c.Streak),
		Attendance: choose("Attendance", "attend:{<name>}:<yyyy><mm><dd>", c.Attendance),
		Visitors:   choose("Visitors", "uv:{<name>}:<yyyy><mm><dd>", c.Visitors),
		Totals:     choose("Total", "uv:{<name>}:total", c.Total),
		prefix:     c.Prefix,
	}
	l.Freezes = l.Streaks.beside("freeze:", "{<name>}:<yyyy><mm>")
	l.Views = l.Visitors.beside("views:", "{<name>}:<yyyy><mm><dd>")
	l.Hours = l.Visitors.beside("hour:", "{<name>}:<yyyy><mm><dd>")
	l.Hours.timed = true
	return l, errors.Join(errs...)
}

func standardPattern(text string) *pattern {
	p := splitPattern(text)
	p.escapes = true
	return p
}

func standardFamily(prefix, text string) *Family {
	p := standardPattern(text)
	return &Family{key: p.key, pattern: p, prefix: prefix}
}

// beside returns a family whose keys are label and then f's, or label and then standard if
// f's are the default. So the two have the same hash tag, if any, and apps that keep the one
// apart keep the other apart too.
func (f *Family) beside(label, standard string) *Family {
	if !f.apps {
		return standardFamily(f.prefix, label+standard)
	}
	g := &Family{setting: f.setting, prefix: f.prefix}
	g.key = func(name string, d civil.Date) string { return label + f.key(name, d) }
	if f.pattern != nil {
		g.pattern = f.pattern.withPrefix(label)
	}
	return g
}

// Families returns every family.
func (l *Layout) Families() []*Family {
	return []*Family{l.Streaks, l.Freezes, l.Attendance, l.Visitors, l.Totals, l.Hours, l.Views}
}

// start returns what goes before each of f's keys in a space.
func (f *Family) start(space engine.Space) string {
	if f.apps && space == "" {
		return ""
	}
	return f.prefix + string(space)
}

// Key returns that of a bucket. A month's date is its first day, and a total's is zero.
func (f *Family) Key(space engine.Space, name string, d civil.Date) string {
	return f.start(space) + f.key(name, d)
}

// Glob returns an argument for SCAN's MATCH that lets s through, and little else. It is
// [errors.ErrUnsupported] if a function names f's keys.
func (f *Family) Glob(space engine.Space, s Selection) (string, error) {
	if f.pattern == nil {
		return "", fmt.Errorf("%w: keys that Config.%sKey names cannot be listed; set %[2]sPattern in its place", errors.ErrUnsupported, f.setting)
	}
	glob := globEscaper.Replace(f.start(space)) + f.pattern.glob(s)
	if f.timed {
		glob += "T??????Z"
	}
	return glob, nil
}

// timeOfDay is the format of the end of an hour's key.
const timeOfDay = "T150405Z"

// HourKey returns that of a page's hour, which is known by its start in UTC.
func (l *Layout) HourKey(space engine.Space, page string, start time.Time) string {
	return l.Hours.Key(space, page, civil.Clock{}.DateOf(start)) + start.UTC().Format(timeOfDay)
}

// A Bucket is a key, and what it holds.
type Bucket struct {
	Key, Name string
	Date      civil.Date
	Hour      time.Time // its start, for a key of Hours
}

// fit reads key as one of f's, and returns how much of it is not the name.
func (f *Family) fit(space engine.Space, key string) (b Bucket, fixed int, ok bool) {
	rest, ok := strings.CutPrefix(key, f.start(space))
	if !ok || f.pattern == nil {
		return Bucket{}, 0, false
	}
	fixed = len(key) - len(rest) + f.pattern.width()
	var clock time.Time
	if f.timed {
		end := max(len(rest)-len(timeOfDay), 0)
		var err error
		if clock, err = time.Parse(timeOfDay, rest[end:]); err != nil {
			return Bucket{}, 0, false
		}
		rest, fixed = rest[:end], fixed+len(timeOfDay)
	}
	b = Bucket{Key: key}
	if b.Name, b.Date, ok = f.pattern.parse(rest); f.timed {
		b.Hour = time.Date(b.Date.Year, b.Date.Month, b.Date.Day, clock.Hour(), clock.Minute(), clock.Second(), 0, time.UTC)
	}
	return b, fixed, ok
}

// Parse reads a key of f. A key that fits two patterns, such as "uv:<name>" and
// "uv:<name>:total", belongs to the one that leaves less of it to the name.
func (l *Layout) Parse(f *Family, space engine.Space, key string) (Bucket, bool) {
	b, fixed, ok := f.fit(space, key)
	if _, inSub := l.SubOf(space, key); !ok || inSub {
		return Bucket{}, false
	}
	for _, other := range l.Families() {
		if _, more, fits := other.fit(space, key); fits && more > fixed {
			return Bucket{}, false
		}
	}
	return b, true
}
