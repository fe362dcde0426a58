package engine

// A Tx is what an operation sees while it is prepared. Writes that came before it
// may still be waiting for the disk, so the value alone is not yet what it will meet.
type Tx struct {
	engine *Engine
	head   *Head
	now    Deadline
	direct bool // the write is this one operation, and has no record or wait
}

// Now returns the present by the engine's clock, for an operation that is Clocked.
func (tx Tx) Now() Deadline { return tx.now }

// Safe returns the value without the pending writes, to read. It suits an estimate.
func (tx Tx) Safe() Value { return tx.head.slot.valueOf(tx.head.Key.Kind) }

// Pending returns a value to read, and the operations that will be applied to it
// before this one. Those can include an [Expire]. It copies nothing unless the name
// is being deleted or replaced, so it suits a decision that the last of them settles.
func (tx Tx) Pending() (Value, []Op) {
	s := tx.head.slot
	if tx.head.expired || s.resets > 0 {
		return tx.Ahead(), nil
	}
	return tx.Safe(), s.pending
}

// Ahead returns the value as this operation will find it, to read. While writes are
// pending, that takes a clone.
func (tx Tx) Ahead() Value {
	if tx.head.expired {
		return tx.head.Key.Kind.New()
	}
	return tx.head.slot.ahead().valueOf(tx.head.Key.Kind)
}

// Draft is [Tx.Ahead] for an operation that learns what it does by doing it. The
// operation must change the draft just as its Apply would, or else refuse and leave it
// as it is. If isReal, the draft is the value itself: there will be no record, and
// Apply must do nothing.
func (tx Tx) Draft() (v Value, isReal bool) {
	s := tx.head.slot
	draft := &s.state
	if !tx.direct {
		draft = s.currentDraft()
		s.drafted++ // this operation is about to join those pending
	}
	if tx.head.expired {
		draft.clear()
		tx.head.expired = !tx.direct
	}
	return draft.ensure(tx.head.Key.Kind), tx.direct
}

// Source is [Tx.Ahead] for one of the operation's Sources. Another kind of value is
// [ErrWrongType].
func (tx Tx) Source(key Key) (Value, error) {
	st := tx.engine.stripeOf(&key)
	if s := st.find(&key); s != nil {
		return s.ahead().read(key, tx.now)
	}
	return st.read(&key, tx.now)
}
