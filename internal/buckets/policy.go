package buckets

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/engine"
)

// ErrExpired is exported under the same name by the packages with a KeepDays.
var ErrExpired = errors.New("expired")

// A Policy keeps a bucket for some whole days after the bucket's last day.
type Policy struct {
	clock civil.Clock
	days  int // zero: for ever

	// Every write needs an expiry time, and working one out takes the zone's
	// rules. So the last for each day of the year is remembered.
	known *[daysOfYear]atomic.Pointer[knownExpiry]
}

// daysOfYear is how many Keys one year spans.
const daysOfYear = 1 << (monthBits + dayBits)

// A knownExpiry is a result of [Policy.At].
type knownExpiry struct {
	last civil.Date
	at   time.Time
}

// NewPolicy returns the policy for the config field that has the given name.
func NewPolicy(clock civil.Clock, field string, days int) (Policy, error) {
	if err := clock.Validate(); err != nil {
		return Policy{}, fmt.Errorf("%w: %w", engine.ErrConfig, err)
	}
	if days < 0 {
		return Policy{}, fmt.Errorf("%w: %s %d must be zero or more", engine.ErrConfig, field, days)
	}
	if clock.Now == nil {
		clock.Now = time.Now
	}
	p := Policy{clock: clock, days: days}
	if days > 0 {
		p.known = new([daysOfYear]atomic.Pointer[knownExpiry])
	}
	return p, nil
}

// Now returns the time by the policy's clock.
func (p Policy) Now() time.Time { return p.clock.Now() }

// At returns when the bucket that ends on last expires, or zero for never.
func (p Policy) At(last civil.Date) time.Time {
	if p.days == 0 {
		return time.Time{}
	}
	slot := &p.known[uint32(DateKey(last))%daysOfYear]
	if known := slot.Load(); known != nil && known.last == last {
		return known.at
	}
	var at time.Time
	if gone := last.AddDays(p.days).AddDays(1); gone.IsValid() {
		at = p.clock.StartOf(gone)
	}
	slot.Store(&knownExpiry{last, at})
	return at
}

// OldestMonth returns the first month that has not expired, for buckets that
// are months.
func (p Policy) OldestMonth(now time.Time) Month {
	if p.days == 0 {
		return FirstMonth
	}
	return max(FirstMonth, MonthOf(p.clock.DateOf(now).AddDays(-p.days)))
}

// Check is At, but returns ErrExpired if that time has come.
func (p Policy) Check(last civil.Date, now time.Time) (time.Time, error) {
	at := p.At(last)
	if !at.IsZero() && !now.Before(at) {
		return time.Time{}, fmt.Errorf("data up to %v has %w, as KeepDays is %d", last, ErrExpired, p.days)
	}
	return at, nil
}

// Guard runs read, over buckets of which the oldest ends on last, unless that
// one has expired. It checks again afterwards, since a bucket that expired
// during the read may have been read as empty.
func Guard[T any](p Policy, last civil.Date, read func(now time.Time) (T, error)) (T, error) {
	var zero T
	now := p.Now()
	at, err := p.Check(last, now)
	if err != nil {
		return zero, err
	}
	result, err := read(now)
	if err == nil && !at.IsZero() {
		_, err = p.Check(last, p.Now())
	}
	if err != nil {
		return zero, err
	}
	return result, nil
}
