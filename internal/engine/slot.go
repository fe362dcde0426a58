package engine

import "slices"

// A state is what one place holds.
type state struct {
	// values has at most one, except that a version 2 journal could give one name both
	// an index and a stream.
	values  []held
	expires Deadline
}

type held struct {
	kind  *Kind
	value Value
}

func (s *state) find(kind *Kind) Value {
	for _, h := range s.values {
		if h.kind == kind {
			return h.value
		}
	}
	return nil
}

// valueOf returns the value of a kind to read, which is empty if there is none.
func (s *state) valueOf(kind *Kind) Value {
	if v := s.find(kind); v != nil {
		return v
	}
	return kind.New()
}

// ensure returns the value of a kind to change, which it makes if need be.
func (s *state) ensure(kind *Kind) Value {
	v := s.find(kind)
	if v == nil {
		v = kind.New()
		s.values = append(s.values, held{kind, v})
	}
	return v
}

// read is valueOf, but hides what has expired and refuses the wrong kind.
func (s *state) read(key Key, now Deadline) (Value, error) {
	if s.expires <= now {
		return key.Kind.New(), nil
	}
	if v := s.find(key.Kind); v != nil {
		return v, nil
	}
	if len(s.values) > 0 {
		return nil, wrongType(key, s.values[0].kind)
	}
	return key.Kind.New(), nil
}

func (s *state) clear() {
	for _, h := range s.values {
		h.value.Drop()
	}
	clear(s.values)
	s.values, s.expires = s.values[:0], Never
}

// dropEmpty removes the values that hold nothing. As in Redis, the expiry goes too.
func (s *state) dropEmpty() {
	if len(s.values) == 1 && !s.values[0].value.Empty() {
		return
	}
	s.values = slices.DeleteFunc(s.values, func(h held) bool { return h.value.Empty() })
	if len(s.values) == 0 {
		s.expires = Never
	}
}

// apply is the one way in which a state changes, for a write and for its record alike.
func (s *state) apply(op Op) error {
	h := op.head()
	if h.expired {
		s.clear()
	}
	if h.Key.Kind == anyKind {
		s.applyToName(op)
		return nil
	}
	if h.Replaces {
		s.remove(h.Key.Kind)
	}
	err := op.Apply(s.ensure(h.Key.Kind))
	s.dropEmpty()
	return err
}

func (s *state) applyToName(op Op) {
	exists := len(s.values) > 0
	switch op := op.(type) {
	case *Delete:
		op.Was = exists
		s.clear()
	case *Expire:
		op.Was, op.Had = exists, s.expires != Never
		if exists {
			s.expires = op.at
		}
		for _, h := range s.values {
			h.value.Expiring()
		}
	}
}

// remove drops the value of one kind, and the expiry.
func (s *state) remove(kind *Kind) {
	if v := s.find(kind); v != nil {
		v.Drop()
		s.values = slices.DeleteFunc(s.values, func(h held) bool { return h.kind == kind })
	}
	s.expires = Never
}

func (s *state) clone() *state {
	c := &state{expires: s.expires}
	for _, h := range s.values {
		c.values = append(c.values, held{h.kind, h.value.Clone()})
	}
	return c
}

// A slot is a place that is in use. Its stripe's lock guards it.
type slot struct {
	state
	place
	hash uint64
	next *slot // with the same hash
	warm bool  // it is among its stripe's recently written

	// pending are the operations that have been prepared and not yet applied. The rest
	// spare most operations from working out what those will do.
	pending []Op
	deepest int      // the most that there have been at once
	resets  int      // how many of them start the name afresh
	soonest Deadline // the earliest expiry that any of them sets
	kinds   uint32   // a bit for each of their kinds' letters

	// draft is a copy of the state with the first drafted of them applied, or nil.
	// It outlasts them until draftLife more operations have been applied.
	draft     *state
	drafted   int
	draftLife int

	clock jobClock
}

// savedSize estimates what deleting the name would free. It is above zero if that exists.
func (s *slot) savedSize() (bytes int64) {
	for _, h := range s.values {
		bytes += 1 + int64(len(s.space)+len(s.name)) + h.value.Size()
	}
	return bytes
}

// ahead returns the state as the pending operations will leave it.
func (s *slot) ahead() *state {
	if len(s.pending) == 0 {
		return &s.state
	}
	return s.currentDraft()
}

func (s *slot) currentDraft() *state {
	if s.draft == nil {
		s.startDraft()
	}
	for ; s.drafted < len(s.pending); s.drafted++ {
		op := s.pending[s.drafted]
		s.applyToDraft(op)
		if op.head().Replaces {
			s.draft = s.draft.clone() // which may hold the operation's own data
		}
	}
	s.draft.dropEmpty()
	return s.draft
}

func (s *slot) applyToDraft(op Op) {
	s.draft.dropEmpty()   // the last operation may have changed it through Tx.Draft
	_ = s.draft.apply(op) // it has been prepared
}

// startDraft copies the state, unless a pending operation is going to clear it.
func (s *slot) startDraft() {
	s.draftLife = 0
	if i := slices.IndexFunc(s.pending, clears); i >= 0 {
		s.draft, s.drafted = &state{expires: Never}, i
		return
	}
	s.draft, s.drafted = s.clone(), 0
	for _, h := range s.values {
		s.draftLife += h.value.DraftLife()
	}
}

func (k *Kind) bit() uint32 { return 1 << (k.Letter - 'a') }

// admit finds out whether a name will have expired when h's operation is applied, and
// refuses one that will be of another kind.
func (s *slot) admit(h *Head, now Deadline) error {
	h.Freed = 0 // it may have been prepared before
	h.expired = min(s.expires, s.soonest) <= now && s.ahead().expires <= now
	if h.expired {
		h.Freed = s.savedSize()
		return nil
	}
	kind := h.Key.Kind
	if kind == anyKind || !s.mayHoldAnotherKind(kind) {
		return nil
	}
	_, err := s.ahead().read(h.Key, now)
	return err
}

func (s *slot) mayHoldAnotherKind(kind *Kind) bool {
	return s.kinds&^kind.bit() != 0 || len(s.values) > 1 || len(s.values) == 1 && s.values[0].kind != kind
}

func clears(op Op) bool {
	_, deletes := op.(*Delete)
	return deletes || op.head().expired
}

// startsAfresh reports whether the operation leaves nothing of the value before it.
func (h *Head) startsAfresh() bool { return h.expired || h.Replaces }

// push adds an operation that has been prepared.
func (s *slot) push(op Op, h *Head) {
	s.pending = append(s.pending, op)
	s.deepest = max(s.deepest, len(s.pending))
	if h.startsAfresh() {
		s.resets++
	}
	if expire, ok := op.(*Expire); ok {
		s.soonest = min(s.soonest, expire.at)
	} else if kind := h.Key.Kind; kind != anyKind {
		s.kinds |= kind.bit()
	}
}

// applyFirst applies the oldest of the pending operations, whose head is h.
func (s *slot) applyFirst(h *Head) error {
	op := s.pending[0]
	s.pending[0] = nil
	if len(s.pending) == 1 {
		s.pending = s.pending[:0] // which keeps its room for the next
	} else {
		s.pending = s.pending[1:]
	}
	s.draftLife = max(s.draftLife-1, 0)
	switch {
	case s.drafted > 0:
		s.drafted--
	case s.draft != nil && s.draftLife > 0 && !h.startsAfresh():
		s.applyToDraft(op)
	default:
		s.draft = nil
	}
	s.noteGone(h)
	return s.apply(op)
}

// withdraw removes a pending operation whose write has failed.
func (s *slot) withdraw(op Op) {
	for i, pending := range slices.Backward(s.pending) {
		if pending == op {
			s.pending = slices.Delete(s.pending, i, i+1)
			break
		}
	}
	s.draft, s.drafted = nil, 0
	s.noteGone(op.head())
}

func (s *slot) noteGone(h *Head) {
	if h.startsAfresh() {
		s.resets--
	}
	if len(s.pending) > 0 {
		return
	}
	s.soonest, s.kinds = Never, 0
	if s.draftLife == 0 {
		s.draft = nil
	}
	if s.deepest > 1 {
		s.pending, s.deepest = nil, 0 // a large batch must not leave its room behind
	}
}
