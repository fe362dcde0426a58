package engine

import (
	"context"
	"errors"
	"math"
	"slices"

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
	if !e.hasFile && len(ops) == 1 {
		if done, err := e.writeAlone(log, ops[0]); done {
			return err
		}
	}
	now := e.nowFor(ops)
	err = e.write(log, ops, now)
	if err != nil {
		err = e.explain(e.retryIfFull(ctx, log, ops, now, err))
	}
	for _, op := range ops {
		e.sweepAfter(op.head(), now)
	}
	e.startChores(log, now)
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
	stripes := e.stripesOf(ops)
	e.lock(&stripes)
	if e.needsLog(&stripes) {
		return e.commitAndUnlock(log, ops, stripes, now)
	}
	defer e.unlock(&stripes)
	if err := e.prepare(ops, now); err != nil {
		return err
	}
	return e.apply(ops)
}

// needsLog is false in memory, where only a backup needs records.
func (e *Engine) needsLog(locked *stripeSet) bool {
	for i := range locked.all {
		if e.hasFile || !e.isQuiet(&e.stripes[i]) {
			return true
		}
	}
	return false
}

// prepare makes ops pending, or none of them. Their stripes are locked.
func (e *Engine) prepare(ops []Op, now Deadline) error {
	for i, op := range ops {
		h := op.head()
		if err := prepareOne(e.stripeOf(&h.Key), op, Tx{e, h, now, false}); err != nil {
			e.withdraw(ops[:i])
			return &OpError{i, err}
		}
		h.slot.push(op, h)
	}
	return nil
}

// prepareOne opens the slot of an operation, and closes it again if that is refused.
func prepareOne(st *stripe, op Op, tx Tx) (err error) {
	h := tx.head
	s := st.open(&h.Key)
	h.slot = s
	if h.Key.Kind.Named {
		err = s.admit(h, tx.now)
	}
	if err == nil {
		err = op.Prepare(tx)
	}
	if err != nil {
		s.draft, s.drafted = nil, 0
		s.dropEmpty()
		st.close(s)
	}
	return err
}

// withdraw undoes prepare.
func (e *Engine) withdraw(ops []Op) {
	for _, op := range slices.Backward(ops) {
		h := op.head()
		h.slot.withdraw(op)
		e.stripeOf(&h.Key).close(h.slot)
	}
}

// apply applies pending operations, each the first in its slot. Their stripes are locked.
func (e *Engine) apply(ops []Op) (err error) {
	for _, op := range ops {
		h := op.head()
		st, s := e.stripeOf(&h.Key), h.slot
		before := s.expires
		if failure := s.applyFirst(h); failure != nil {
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
