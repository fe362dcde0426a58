package engine

import (
	"context"
	"errors"
	"math"

	"github.com/footfall/footfall/internal/journal"
)

// longAgo is the present for a call that has no need of the clock.
const longAgo Deadline = math.MinInt64

// Write implements [Writer]. It returns once the write is safe. Its context can stop
// it only before it starts, so an error always means that nothing was written.
func (e *Engine) Write(ctx context.Context, ops ...Op) error {
	log, err := e.writable(ctx)
	if err != nil || len(ops) == 0 {
		return err
	}
	now := e.nowFor(ops)
	err = e.write(log, ops, now)
	if err != nil {
		err = e.explain(e.retryIfFull(ctx, log, ops, now, err))
	}
	e.startChores(log, ops, now)
	return err
}

// nowFor reads the clock if ops need it. That is the caller's code, so it is read
// before any lock is taken.
func (e *Engine) nowFor(ops []Op) Deadline {
	needed := e.expiring.Load()
	for _, op := range ops {
		needed = needed || op.head().Clocked
	}
	if !needed {
		return longAgo
	}
	return At(e.config.Now())
}

// retryIfFull takes the error of a write, and returns its last outcome.
func (e *Engine) retryIfFull(ctx context.Context, log *journal.Log, ops []Op, now Deadline, err error) error {
	// Another writer can fill the room, or fail the batch that this one is in.
	const tries = 3
	for try := 0; try < tries && errors.Is(err, journal.ErrFull); try++ {
		if !log.MakeRoom(ctx) && freedBy(ops) == 0 {
			break
		}
		err = e.write(log, ops, now)
	}
	return err
}

func freedBy(ops []Op) (bytes int64) {
	for _, op := range ops {
		bytes += op.head().Freed
	}
	return bytes
}

func (e *Engine) write(log *journal.Log, ops []Op, now Deadline) error {
	if !e.hasFile && len(ops) == 1 && ops[0].head().Key.Kind.Shared {
		if applied, err := e.applyShared(ops[0]); applied {
			return err
		}
	}
	stripes := e.stripesOf(ops)
	e.lock(&stripes)
	if e.needsLog(&stripes) {
		return e.commitAndUnlock(log, ops, stripes, now)
	}
	defer e.unlock(&stripes)
	if err := e.prepare(ops, now, len(ops) == 1); err != nil {
		return err
	}
	return e.apply(ops)
}

// needsLog is false in memory, where only a backup needs records. One that starts now
// must wait for the stripes' locks.
func (e *Engine) needsLog(locked *stripeSet) bool {
	if e.hasFile || e.backups.Load() > 0 {
		return true
	}
	for i := range locked.all {
		if len(e.stripes[i].queue) > 0 {
			return true
		}
	}
	return false
}

// applyShared applies an operation in memory beside others, if it can.
func (e *Engine) applyShared(op Op) (applied bool, err error) {
	h := op.head()
	st := e.stripeOf(&h.Key)
	defer st.mu.enter(h).leave()
	h.slot = st.find(&h.Key)
	if h.slot == nil || len(st.queue) > 0 || e.backups.Load() > 0 {
		return false, nil
	}
	v := h.slot.values[0].value
	err = op.Apply(v)
	h.slot.clock.noteExpiry(v)
	return true, err
}

// prepare makes ops pending, or none of them. Their stripes are locked.
func (e *Engine) prepare(ops []Op, now Deadline, direct bool) error {
	for i, op := range ops {
		if err := e.prepareOne(op, now, direct); err != nil {
			e.withdraw(ops[:i])
			return &OpError{i, err}
		}
	}
	return nil
}

func (e *Engine) prepareOne(op Op, now Deadline, direct bool) (err error) {
	h := op.head()
	st := e.stripeOf(&h.Key)
	s := st.open(&h.Key)
	h.slot = s
	if h.Key.Kind.Named {
		err = s.admit(h, now)
	}
	if err == nil {
		err = op.Prepare(Tx{e, h, now, direct})
	}
	if err != nil {
		s.draft, s.drafted = nil, 0
		s.dropEmpty()
		st.close(s)
		return err
	}
	s.push(op)
	return nil
}

// withdraw undoes prepare.
func (e *Engine) withdraw(ops []Op) {
	for i := len(ops) - 1; i >= 0; i-- {
		h := ops[i].head()
		h.slot.withdraw(ops[i])
		e.stripeOf(&h.Key).close(h.slot)
	}
}

// apply applies pending operations, each the first in its slot. Their stripes are locked.
func (e *Engine) apply(ops []Op) (err error) {
	for _, op := range ops {
		h := op.head()
		st, s := e.stripeOf(&h.Key), h.slot
		before := s.expires
		if failure := s.applyFirst(); failure != nil {
			err = failure
		}
		e.noteApplied(st, s, before)
		st.close(s)
	}
	return err
}

// noteApplied keeps track of what expires in a slot that has just changed.
func (e *Engine) noteApplied(st *stripe, s *slot, expiredAt Deadline) {
	st.announce()
	if s.expires < expiredAt {
		e.schedule(st, s.hash, s.expires)
	}
	if s.job != nil && len(s.values) > 0 {
		s.clock.noteExpiry(s.values[0].value)
	}
}
