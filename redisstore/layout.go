package redisstore

import (
	"errors"
	"fmt"

	"github.com/footfall/footfall/civil"
)

// A family is the keys of one kind of bucket.
type family struct {
	setting string // "Streak", for Config's StreakKey and StreakPattern
	key     func(name string, d civil.Date) string
	pattern *pattern // nil if key is the caller's function, which cannot be read backwards
}

// A layout says where every bucket is kept.
type layout struct {
	streaks, freezes, attendance, visitors, totals *family
}

func (l layout) families() []*family {
	return []*family{l.streaks, l.freezes, l.attendance, l.visitors, l.totals}
}

func newLayout(c Config) (layout, error) {
	var errs []error
	choose := func(setting, standard, custom string, key func(string, civil.Date) string) *family {
		p := splitPattern(standard).withPrefix(c.Prefix)
		p.escapes = true
		switch {
		case key != nil && custom != "":
			errs = append(errs, fmt.Errorf("%w: %sKey and %[2]sPattern are both set", ErrConfig, setting))
		case key != nil:
			return &family{setting: setting, key: key}
		case custom != "":
			parsed, err := parsePattern(custom, anyField.FindAllString(standard, -1))
			if err == nil {
				return &family{setting, parsed.key, parsed}
			}
			errs = append(errs, fmt.Errorf("%w: %sPattern %w", ErrConfig, setting, err))
		}
		return &family{setting, p.key, p}
	}
	var totalKey func(string, civil.Date) string
	if c.TotalKey != nil {
		totalKey = func(page string, _ civil.Date) string { return c.TotalKey(page) }
	}
	l := layout{
		streaks:    choose("Streak", "streak:{<name>}:<yyyy><mm>", c.StreakPattern, c.StreakKey),
		attendance: choose("Attendance", "attend:{<name>}:<yyyy><mm><dd>", c.AttendancePattern, c.AttendanceKey),
		visitors:   choose("Visitors", "uv:{<name>}:<yyyy><mm><dd>", c.VisitorsPattern, c.VisitorsKey),
		totals:     choose("Total", "uv:{<name>}:total", c.TotalPattern, totalKey),
	}
	l.freezes = freezesBeside(l.streaks, c)
	return l, errors.Join(errs...)
}

// freezesBeside names a month of frozen days after the month of check-ins. So
// the two have the same hash tag, if any, and apps that keep their check-ins
// apart keep their frozen days apart too.
func freezesBeside(streaks *family, c Config) *family {
	prefix := c.Prefix + "freeze:"
	f := &family{setting: streaks.setting}
	switch {
	case c.StreakKey != nil:
		f.key = func(user string, d civil.Date) string { return prefix + c.StreakKey(user, d) }
		return f
	case c.StreakPattern != "":
		f.pattern = streaks.pattern.withPrefix(prefix)
	default:
		f.pattern = splitPattern("{<name>}:<yyyy><mm>").withPrefix(prefix)
		f.pattern.escapes = true
	}
	f.key = f.pattern.key
	return f
}

// keys returns c with a function for every key, in place of any pattern.
func (l layout) keys(c Config) Config {
	return Config{
		Prefix:        c.Prefix,
		KeepTTL:       c.KeepTTL,
		StreakKey:     l.streaks.key,
		AttendanceKey: l.attendance.key,
		VisitorsKey:   l.visitors.key,
		TotalKey:      func(page string) string { return l.totals.key(page, civil.Date{}) },
	}
}

// A foundKey is a key, and the bucket that it holds.
type foundKey struct {
	key, name string
	date      civil.Date
}

// parse reads a key of f. A key that fits two patterns, such as "uv:<name>" and
// "uv:<name>:total", belongs to the one that leaves less of it to the name.
func (l layout) parse(f *family, key string) (foundKey, bool) {
	name, date, ok := f.pattern.parse(key)
	if !ok {
		return foundKey{}, false
	}
	for _, other := range l.families() {
		if other.pattern == nil || other.pattern.width() <= f.pattern.width() {
			continue
		}
		if _, _, fits := other.pattern.parse(key); fits {
			return foundKey{}, false
		}
	}
	return foundKey{key, name, date}, true
}

// listable returns an error unless the keys of each family can be found.
func listable(families ...*family) error {
	for _, f := range families {
		if f.pattern == nil {
			return fmt.Errorf("%w: keys that Config.%sKey names cannot be listed; set %[2]sPattern in its place", errors.ErrUnsupported, f.setting)
		}
	}
	return nil
}
