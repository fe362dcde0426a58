package redisstore

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/attendance"
	"github.com/footfall/footfall/internal/kind/bitmaps"
	"github.com/footfall/footfall/internal/kind/counters"
	"github.com/footfall/footfall/internal/kind/sketches"
	"github.com/footfall/footfall/internal/kind/streaks"
	"github.com/footfall/footfall/internal/kind/visitors"
	"github.com/footfall/footfall/redisstore/internal/layout"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// A role says what the keys of a family hold.
type role struct {
	kind        *engine.Kind
	frozen      bool          // for streaks
	dayAsOffset bool          // for streaks
	part        visitors.Part // for visitors

	pattern  string // the app's, if any
	inLayout bool   // it is not only for this copy
}

func newRedisSide(s *server, space engine.Space, o CopyOptions) (*redisSide, error) {
	l := s.layout
	if o.DayAsOffset && len(o.StreakPatterns) == 0 && l.Streaks.AppsPattern() == "" {
		return nil, fmt.Errorf("%w: the day can be the offset only in an app's own keys, and the streaks have no pattern", ErrConfig)
	}
	all := []struct {
		family *layout.Family
		role
		patterns []string
	}{
		{l.Streaks, role{kind: streaks.Kind, dayAsOffset: o.DayAsOffset}, o.StreakPatterns},
		{l.Freezes, role{kind: streaks.Kind, frozen: true}, nil},
		{l.Attendance, role{kind: attendance.Kind}, o.AttendancePatterns},
		{l.Visitors, role{kind: visitors.Kind, part: visitors.OfDay}, o.VisitorsPatterns},
		{l.Totals, role{kind: visitors.Kind, part: visitors.OfTotal}, o.TotalPatterns},
		{l.Hours, role{kind: visitors.Kind, part: visitors.OfHour}, nil},
		{l.Views, role{kind: visitors.Kind, part: visitors.OfViews}, nil},
	}
	side := &redisSide{server: s, space: space}
	add := func(f *layout.Family, r role) {
		r.pattern = f.AppsPattern()
		r.dayAsOffset = r.dayAsOffset && r.pattern != ""
		side.families, side.roles = append(side.families, f), append(side.roles, r)
	}
	for _, a := range all {
		for _, pattern := range a.patterns {
			variant, err := a.family.Variant(pattern)
			if err != nil {
				return nil, err
			}
			add(variant, a.role)
		}
	}
	for _, a := range all {
		a.inLayout = true
		add(a.family, a.role)
	}
	return side, nil
}

// A jobKey is the key of one of a job's buckets.
type jobKey struct {
	layout.Bucket
	role
	job     engine.Key
	expires engine.Deadline
}

func (s *redisSide) bucketAt(key string) (b jobKey, ok bool) {
	space := s.server.layout.SpaceOf(key)
	i, found := layout.Best(s.families, space, key)
	if i < 0 {
		return jobKey{}, false
	}
	return jobKey{Bucket: found, role: s.roles[i], job: s.roles[i].kind.Key(space, "")}, true
}

// check refuses a key that fits a pattern, but does not hold what the pattern's keys do.
func (b jobKey) check(g glimpse) error {
	want := bitmaps.Kind
	switch {
	case b.kind == visitors.Kind && b.part == visitors.OfViews:
		want = counters.Kind
	case b.kind == visitors.Kind:
		want = sketches.Kind
	}
	isEmpty := g.ofType == "string" && g.start == ""
	if !g.canBe(want) && !isEmpty {
		return wire.WrongType(g.key, fmt.Errorf("it is a %v, but its name is that of a %s of the %s", g, want.Name, b.kind.Name))
	}
	if b.kind == streaks.Kind {
		_, err := b.days(g.start)
		return err
	}
	return nil
}

// days reads the start of a month's key. A bit that is no day shows that the app counts otherwise.
func (b jobKey) days(start string) (streaks.Days, error) {
	var month [4]byte
	rest := start[copy(month[:], start):]
	days := streaks.Days(binary.BigEndian.Uint32(month[:]))
	var cause string
	switch last := b.Date.LastOfMonth().Day; {
	case strings.Trim(rest, "\x00") != "" || int64(len(start)) > longestCounter:
		cause = "it is longer than a month of days"
	case b.dayAsOffset && days.Has(1):
		cause = "offset 0 is set, so its offsets are not days of the month"
	case b.dayAsOffset && days<<1&^streaks.DaysUpTo(last) != 0:
		cause = "it has a bit past the month's end"
	case b.dayAsOffset:
		return days << 1, nil
	case days&^streaks.DaysUpTo(last) != 0:
		cause = "it has a bit past the month's end; if the app's offset is the day of the month, set DayAsOffset (-day-as-offset)"
	default:
		return days, nil
	}
	return 0, wire.WrongType(b.Key, errors.New(cause))
}
