package session

import "time"

// A ttlClock keeps TTLs apart from the server's clock, as miniredis does. On it a
// key is gone as soon as its TTL is zero. Times are in milliseconds.
type ttlClock struct {
	running bool          // it moves when the server's clock moves forward
	now     int64         // but for skipped
	skipped time.Duration // kept whole, so that fractions add up
	seen    int64         // the server's clock, when last read
}

func (t *ttlClock) read(clock int64) int64 {
	if t.running {
		t.now += max(clock-t.seen, 0)
	}
	t.seen = clock
	return t.now + t.skipped.Milliseconds()
}

// RunTTLs gives TTLs a clock of their own, and starts or stops it. It is a step.
func (s *Server) RunTTLs(running bool) {
	s.Step(func() {
		if s.ttls == nil {
			s.ttls = &ttlClock{now: s.Space.Now(), seen: s.Space.Now()}
		}
		s.ttls.running = running
	})
}

// ShortenTTLs moves the clock of [Server.RunTTLs] on by d. It is a step.
func (s *Server) ShortenTTLs(d time.Duration) {
	s.Step(func() {
		s.ttls.skipped += d
		s.stopExpiryTimer()
		s.tick()
	})
}

// PinTime stops the server's clock at t or, given the zero time, returns it to the
// real time. Unlike SetTime, it brings no timeout nearer. It is a step.
func (s *Server) PinTime(t time.Time) {
	s.Step(func() {
		s.clock = clock{frozen: !t.IsZero(), shown: t}
		s.stopExpiryTimer()
		s.tick()
	})
}
