package session

import (
	"time"

	"github.com/footfall/footfall/redistest/internal/keyspace"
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

// Time returns the server's time, to the nanosecond.
func (s *Server) Time() time.Time { return s.clock.now() }

// Freeze stops the clock, or starts it again from where it stopped. It is a step.
func (s *Server) Freeze(frozen bool) {
	s.Step(func() {
		s.clock.set(s.clock.now())
		s.clock.frozen = frozen
	})
}

// SetTime sets the clock. It is a step.
func (s *Server) SetTime(t time.Time) { s.Step(func() { s.jump(t) }) }

// Advance moves the clock by d. It is a step.
func (s *Server) Advance(d time.Duration) { s.Step(func() { s.jump(s.clock.now().Add(d)) }) }

func (s *Server) jump(t time.Time) {
	skipped := t.Sub(s.clock.now())
	s.clock.set(t)
	s.stopExpiryTimer() // it counts real time, so it must be set afresh
	s.tick()
	if skipped > 0 {
		s.Space.EndMillisecond() // so that a skip of exactly a TTL is enough
		s.hastenBlocked(skipped)
		s.hastenPause(skipped)
	}
}

// tick reads the clock and deletes the keys that have expired, so that no
// command ever meets one.
func (s *Server) tick() {
	now := s.clock.now().UnixMilli()
	if s.ttls == nil {
		s.Space.Tick(now, now)
		return
	}
	s.Space.Tick(now, s.ttls.read(now))
	s.Space.EndMillisecond()
}

// setExpiryTimer arranges a step at the next expiry, if a client that sends no
// command might be waiting to hear of it.
func (s *Server) setExpiryTimer() {
	due := keyspace.Never
	listening := len(s.blocking.queues)+len(s.tracking.clients)+len(s.subscribers[Channel])+len(s.subscribers[Pattern]) > 0
	ttlsRun := !s.clock.frozen && (s.ttls == nil || s.ttls.running)
	if listening && ttlsRun && !s.closed {
		due = s.Space.NextExpiry()
	}
	if due == s.timerDue {
		return
	}
	s.stopExpiryTimer()
	s.timerDue = due
	if due != keyspace.Never {
		s.expiryTimer = time.AfterFunc(millis(due-s.Space.TTLNow()+1), func() { s.stepWhenFree(s.stopExpiryTimer) })
	}
}

func (s *Server) stopExpiryTimer() {
	s.timerDue = keyspace.Never
	if s.expiryTimer != nil {
		s.expiryTimer.Stop()
	}
}

// millis returns n milliseconds, or a century if that is less.
func millis(n int64) time.Duration {
	const century = 100 * 365 * 24 * time.Hour
	return time.Duration(min(n, century.Milliseconds())) * time.Millisecond
}
