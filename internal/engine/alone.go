package engine

import "github.com/footfall/footfall/internal/journal"

// In memory, a write of one operation has nothing to wait for and nothing to undo, so it
// is applied as soon as it is prepared. A directory takes the whole path, which is how the
// contract suite holds this one to it.

// writeAlone does such a write, unless a backup needs its record.
func (e *Engine) writeAlone(log *journal.Log, op Op) (done bool, err error) {
	h := op.head()
	now := longAgo
	if h.Clocked || e.expiring.Load() {
		now = At(e.config.Now())
	}
	st := e.stripeOf(&h.Key)
	if h.Key.Kind.Shared {
		done, err = e.applyShared(st, h, op)
	}
	if !done && len(h.Sources) == 0 {
		done, err = e.applyAlone(st, op, Tx{e, h, now, true})
	}
	if done {
		e.sweepAfter(h, now)
		e.startChores(log, now)
	}
	return done, err
}

// isQuiet reports whether a write to a locked stripe can do without the log. A backup that
// starts now must wait for the lock.
func (e *Engine) isQuiet(st *stripe) bool { return len(st.queue) == 0 && e.backups.Load() == 0 }

// applyShared applies an operation beside others, if its value exists.
func (e *Engine) applyShared(st *stripe, h *Head, op Op) (done bool, err error) {
	entered := st.mu.enter(h)
	s := st.find(&h.Key)
	done = s != nil && e.isQuiet(st)
	if done {
		v := s.values[0].value
		err = op.Apply(v)
		s.clock.noteExpiry(v)
		h.slot = s
	}
	entered.leave()
	return done, err
}

func (e *Engine) applyAlone(st *stripe, op Op, tx Tx) (done bool, err error) {
	st.mu.Lock()
	defer st.mu.Unlock()
	if !e.isQuiet(st) {
		return false, nil
	}
	if err := prepareOne(st, op, tx); err != nil {
		return true, &OpError{0, err}
	}
	s := tx.head.slot
	s.draft = nil // one that was kept would miss this change
	before := s.expires
	err = s.apply(op)
	e.noteApplied(st, s, before)
	st.close(s)
	return true, err
}
