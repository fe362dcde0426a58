package fleet

import (
	"time"

	"github.com/footfall/footfall/internal/bridge"
)

// lent is what a directory gets from [bridge.Into].
type lent struct{}

type lender = bridge.Lender[lent]

// HasSilent reports whether a sweep at now would remove anyone, and so must be logged.
func (lent) HasSilent(s *MemoryStore, now time.Time) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.deadlines.anyCome(now)
}
