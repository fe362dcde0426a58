package engine

import (
	"math"
	"time"
)

// A clock is the real time with an offset, or a fixed time. The zero clock is
// the real time.
type clock struct {
	frozen bool
	shown  time.Time // what the clock showed...
	at     time.Time // ...at this real time
}

func (c *clock) now() time.Time {
	switch {
	case c.frozen:
		return c.shown
	case c.at.IsZero():
		return time.Now()
	}
	return c.shown.Add(time.Since(c.at))
}

func (c *clock) set(t time.Time) { c.shown, c.at = t.Round(0), time.Now() }

// Now returns the server's time.
func (e *Engine) Now() (t time.Time) {
	e.step(func() { t = e.clock.now() })
	return t
}

// Freeze stops the clock, or starts it again from where it stopped.
func (e *Engine) Freeze(frozen bool) {
	e.step(func() {
		e.clock.set(e.clock.now())
		e.clock.frozen = frozen
	})
}

// SetTime sets the clock.
func (e *Engine) SetTime(t time.Time) { e.step(func() { e.jump(t) }) }

// Advance moves the clock by d.
func (e *Engine) Advance(d time.Duration) { e.step(func() { e.jump(e.clock.now().Add(d)) }) }

func (e *Engine) jump(t time.Time) {
	skipped := t.Sub(e.clock.now())
	e.clock.set(t)
	e.stopExpiryTimer() // it counts real time, so it must be set afresh
	e.tick()
	if skipped > 0 {
		e.hastenBlocked(skipped)
	}
}

// tick reads the clock and deletes the keys that have expired, so that no
// command ever meets one.
func (e *Engine) tick() {
	e.now = e.clock.now().UnixMilli()
	for i := range e.dbs {
		for d := &e.dbs[i]; d.nextExpiry() < e.now; {
			d.delete(d.expiries.First().Member())
		}
	}
}

// setExpiryTimer arranges a step at the next expiry, if a client that sends no
// command might be waiting to hear of it.
func (e *Engine) setExpiryTimer() {
	due := never
	if !e.closed && !e.clock.frozen && len(e.blocked)+len(e.tracking.clients) > 0 {
		for i := range e.dbs {
			due = min(due, e.dbs[i].nextExpiry())
		}
	}
	if due == e.timerDue {
		return
	}
	e.stopExpiryTimer()
	if e.timerDue = due; due != never {
		e.expiryTimer = time.AfterFunc(millis(due-e.now+1), func() { e.step(e.stopExpiryTimer) })
	}
}

func (e *Engine) stopExpiryTimer() {
	if e.timerDue = never; e.expiryTimer != nil {
		e.expiryTimer.Stop()
	}
}

// never is later than any time, in Unix milliseconds.
const never int64 = math.MaxInt64

// millis returns n milliseconds, or a century if that is less.
func millis(n int64) time.Duration {
	const century = 100 * 365 * 24 * time.Hour
	return time.Duration(min(n, century.Milliseconds())) * time.Millisecond
}
