package buckets

import "sync/atomic"

// An alarm holds a deadline that is no later than any it was set to, so that a
// call can tell without a lock whether there may be something to sweep.
type alarm struct {
	bits atomic.Int64 // the deadline XOR Never, so that the zero alarm never rings
}

func (a *alarm) at() Deadline { return Deadline(a.bits.Load()) ^ Never }

// move changes the deadline, unless it is no longer from.
func (a *alarm) move(from, to Deadline) bool {
	return a.bits.CompareAndSwap(int64(from^Never), int64(to^Never))
}

// set brings the alarm forward to d. It writes nothing if it is already as early.
func (a *alarm) set(d Deadline) {
	for {
		at := a.at()
		if at <= d || a.move(at, d) {
			return
		}
	}
}

// reset replaces the deadline.
func (a *alarm) reset(d Deadline) { a.bits.Store(int64(d ^ Never)) }

// claim unsets an alarm that is due. Of many callers at once, one gets true.
func (a *alarm) claim(now Deadline) bool {
	at := a.at()
	return at <= now && a.move(at, Never)
}
