package visitors

import "time"

// An Hour is an hour of a wall clock, known by the instant at which it starts, in Unix
// seconds. In India hours start at half past by UTC. An hour that the clocks repeat is two
// Hours, and one that they change in the middle of is two shorter ones.
type Hour int64

const secondsPerHour = 60 * 60

// Time returns when h starts, in UTC.
func (h Hour) Time() time.Time { return time.Unix(int64(h), 0).UTC() }

// HourOf returns the hour of a place's clocks that t is in, and the one that follows it.
func HourOf(t time.Time, place *time.Location) (hour, next Hour) {
	t = t.In(place)
	_, offset := t.Zone()
	_, minute, second := t.Clock()
	hour = Hour(t.Unix() - int64(minute*60+second))
	next = hour + secondsPerHour

	if _, before := hour.Time().In(place).Zone(); before != offset {
		hour = changeBefore(t)
	}
	last := (next - 1).Time().In(place)
	if _, after := last.Zone(); after != offset {
		next = changeBefore(last)
	}
	return hour, next
}

// changeBefore returns when the clocks last changed.
func changeBefore(t time.Time) Hour {
	changed, _ := t.ZoneBounds()
	return Hour(changed.Unix())
}
