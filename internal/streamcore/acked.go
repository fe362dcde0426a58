package streamcore

// A sweep remembers how far trimming with Acked has looked, so that trimming on
// every add does not walk the pending entries every time. Each entry up to
// passed is pending in some group, or else is in freed. The zero sweep knows
// nothing, and is always right.
type sweep struct {
	passed ID
	freed  tree[struct{}]
}

// free notes that id has left a group's pending list.
func (w *sweep) free(id ID) {
	if !w.passed.Less(id) {
		w.freed.put(id, struct{}{})
	}
}

// trimAcked is a thorough [Stream.Trim] with Acked.
func (s *Stream) trimAcked(t Trim) {
	// Once this is false of an ID, it is false of every later one.
	inReach := func(id ID) bool { return s.surplus(t, 1, id) && !s.unread(id) }

	w := &s.sweep
	for w.freed.len > 0 {
		id, _, _ := w.freed.ceil(ID{})
		if !inReach(id) {
			return
		}
		w.freed.delete(id)
		if c, ok := s.find(id); ok && !s.needed(id) {
			s.kill(&c)
		}
	}
	start, ok := w.passed.Next()
	if !ok {
		return
	}
	for c := s.seek(start); c.node != nil && inReach(c.id); s.advance(&c) {
		if s.needed(c.id) {
			w.passed = c.id
		} else {
			s.kill(&c)
		}
	}
}
