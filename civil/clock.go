package civil

import (
	"cmp"
	"fmt"
	"time"
)

// A Clock says which date an instant belongs to. The zero Clock has days that
// begin at midnight UTC, and tells the real time.
type Clock struct {
	Location *time.Location   // nil: UTC
	DayStart time.Duration    // on the wall clock: with 4h, 03:59 is still yesterday
	Now      func() time.Time // nil: time.Now
}

// Validate returns [ErrClock] unless DayStart is at least 0 and under 24 hours.
func (c Clock) Validate() error {
	if c.DayStart < 0 || c.DayStart >= 24*time.Hour {
		return fmt.Errorf("civil: %w: DayStart %v must be at least 0 and under 24h", ErrClock, c.DayStart)
	}
	return nil
}

// DateOf returns the date that t belongs to. It is invalid if t is outside the
// years 1 to 9999. It never goes backwards: a day that has begun stays begun
// when the clocks go back past DayStart.
func (c Clock) DateOf(t time.Time) Date {
	if c.location() == time.UTC {
		return dateOf(t.UTC().Add(-c.DayStart))
	}
	t = t.In(c.Location)
	date := c.wallDate(t)

	// No change of the clocks has repeated more than a day.
	const longestRepeat = 24 * time.Hour
	changed, _ := t.ZoneBounds()
	if changed.IsZero() || t.Unix()-changed.Unix() > int64(longestRepeat/time.Second) {
		return date
	}
	if reached := c.wallDate(changed.Add(-time.Nanosecond)); reached.Compare(date) > 0 {
		return reached
	}
	return date
}

// wallDate returns the date by the wall clock of t's location alone.
func (c Clock) wallDate(t time.Time) Date {
	// Subtract on the wall clock. Subtracting from the instant would be an
	// hour out on the days when the clocks change.
	_, offset := t.Zone()
	return dateOf(t.UTC().Add(time.Duration(offset)*time.Second - c.DayStart))
}

// Today returns the date that the present belongs to.
func (c Clock) Today() Date {
	if c.Now == nil {
		return c.DateOf(time.Now())
	}
	return c.DateOf(c.Now())
}

// StartOf returns the instant at which d, which should be valid, begins. If the
// wall clock skips DayStart, that is when it jumps. If the wall clock shows
// DayStart twice, it is the first time.
func (c Clock) StartOf(d Date) time.Time {
	wall := d.midnight().Add(c.DayStart)
	// No zone is a whole day from UTC. Go through the offsets that the zone has
	// from then on, until one lasts long enough to show the time.
	for t := wall.Add(-24 * time.Hour).In(c.location()); ; {
		_, offset := t.Zone()
		start := wall.Add(-time.Duration(offset) * time.Second).In(t.Location())
		if start.Before(t) {
			return t
		}
		// Past its table of changes, package time ends a leap year's last
		// zone a day early, so that it can seem to end before t.
		_, end := t.ZoneBounds()
		if !end.After(t) || start.Before(end) {
			return start
		}
		t = end
	}
}

func (c Clock) location() *time.Location { return cmp.Or(c.Location, time.UTC) }
