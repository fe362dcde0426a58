// Package civil has calendar dates, and the clock that says when a day begins.
//
// A streak or a daily count is about dates, not instants. Turning an instant
// into a [Date] once, with a [Clock], keeps zones and daylight saving out of
// all the arithmetic that follows.
package civil

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// Errors for bad input. Match them with [errors.Is].
var (
	ErrDate  = errors.New("invalid date")
	ErrRange = errors.New("invalid date range")
	ErrClock = errors.New("invalid clock")
)

// A Date is a day of the Gregorian calendar, in no particular zone. Valid years
// are 1 to 9999, so the zero Date is invalid. Its text is like 2024-11-21.
type Date struct {
	Year  int
	Month time.Month
	Day   int
}

const (
	maxYear       = 9999
	shortestMonth = 28
	secondsPerDay = 24 * 60 * 60
)

// ParseDate parses a date like 2024-11-21.
func ParseDate(s string) (Date, error) {
	t, err := time.Parse(time.DateOnly, s)
	if d := dateOf(t); err == nil && d.IsValid() {
		return d, nil
	}
	return Date{}, fmt.Errorf("civil: %w %.40q: want a real day, written like 2024-11-21", ErrDate, s)
}

func dateOf(t time.Time) Date {
	year, month, day := t.Date()
	return Date{year, month, day}
}

// midnight returns the start of d in UTC, where all days are equally long.
func (d Date) midnight() time.Time { return time.Date(d.Year, d.Month, d.Day, 0, 0, 0, 0, time.UTC) }

// IsValid reports whether d is a real day in the years 1 to 9999.
func (d Date) IsValid() bool {
	return 1 <= d.Year && d.Year <= maxYear && time.January <= d.Month && d.Month <= time.December &&
		1 <= d.Day && (d.Day <= shortestMonth || d.Day <= d.LastOfMonth().Day)
}

// Validate returns [ErrDate] unless d is valid.
func (d Date) Validate() error {
	if !d.IsValid() {
		return fmt.Errorf("civil: %w %v: want a real day in the years 1 to %d", ErrDate, d, maxYear)
	}
	return nil
}

// ValidateRange returns [ErrDate] unless both dates are valid, and [ErrRange]
// if from is after to.
func ValidateRange(from, to Date) error {
	if err := cmp.Or(from.Validate(), to.Validate()); err != nil {
		return err
	}
	if from.Compare(to) > 0 {
		return fmt.Errorf("civil: %w %v to %v: it ends before it starts", ErrRange, from, to)
	}
	return nil
}

// AddDays returns the date n days later, or earlier if n is negative. If d or
// the result is invalid, it returns the zero Date.
func (d Date) AddDays(n int) Date {
	const span = maxYear * 366
	if !d.IsValid() || n < -span || n > span {
		return Date{}
	}
	d.Day += n
	if 1 <= d.Day && d.Day <= shortestMonth {
		return d
	}
	d = dateOf(d.midnight())
	if !d.IsValid() {
		return Date{}
	}
	return d
}

// Sub returns the number of days from e to d. Both should be valid.
func (d Date) Sub(e Date) int {
	return int((d.midnight().Unix() - e.midnight().Unix()) / secondsPerDay)
}

// Compare returns -1 if d is before e, 0 if they are equal, and +1 otherwise.
func (d Date) Compare(e Date) int {
	return cmp.Or(cmp.Compare(d.Year, e.Year), cmp.Compare(d.Month, e.Month), cmp.Compare(d.Day, e.Day))
}

// Weekday returns the day of the week of d, which should be valid.
func (d Date) Weekday() time.Weekday { return d.midnight().Weekday() }

// FirstOfMonth returns the first day of d's month.
func (d Date) FirstOfMonth() Date { return Date{d.Year, d.Month, 1} }

// LastOfMonth returns the last day of d's month.
func (d Date) LastOfMonth() Date {
	switch d.Month {
	case time.January, time.March, time.May, time.July, time.August, time.October, time.December:
		d.Day = 31
	case time.April, time.June, time.September, time.November:
		d.Day = 30
	default:
		d.Day = Date{d.Year, d.Month + 1, 0}.midnight().Day()
	}
	return d
}

// String returns d like 2024-11-21, whether or not it is valid.
func (d Date) String() string { return fmt.Sprintf("%04d-%02d-%02d", d.Year, int(d.Month), d.Day) }

// AppendText implements [encoding.TextAppender]. The zero Date has empty text,
// so that it can be a JSON field. Any other invalid date is an error.
func (d Date) AppendText(b []byte) ([]byte, error) {
	if d == (Date{}) {
		return b, nil
	}
	if err := d.Validate(); err != nil {
		return b, err
	}
	return d.midnight().AppendFormat(b, time.DateOnly), nil
}

// MarshalText implements [encoding.TextMarshaler], as [Date.AppendText] does.
func (d Date) MarshalText() ([]byte, error) { return d.AppendText(nil) }

// UnmarshalText implements [encoding.TextUnmarshaler]. It is [ParseDate],
// except that empty text is the zero Date.
func (d *Date) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		*d = Date{}
		return nil
	}
	parsed, err := ParseDate(string(text))
	if err == nil {
		*d = parsed
	}
	return err
}
