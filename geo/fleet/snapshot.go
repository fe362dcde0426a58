package fleet

import (
	"encoding/binary"
	"io"
	"math"
	"sync"
	"time"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/snapshot"
)

// docs/formats.md has the layouts.
var (
	storeFormat = snapshot.Format{Name: "fleet.MemoryStore", Magic: "FFFL", Version: 1}
	stateFormat = snapshot.Format{Name: "fleet.State", Magic: "FFFS", Version: 1}
)

const (
	noDeadline   = math.MaxInt64
	minStateSize = 4 // a byte for each of its four parts
)

func appendState(b []byte, s *State) []byte {
	score, _ := s.Point.Score() // s is valid
	deadline := int64(noDeadline)
	if !s.Deadline.IsZero() {
		deadline = s.Deadline.UnixMilli()
	}
	b = snapshot.AppendText(b, s.Member)
	b = binary.AppendUvarint(b, score)
	b = binary.AppendVarint(b, deadline)
	b = binary.AppendUvarint(b, uint64(len(s.Zones)))
	for _, name := range s.Zones {
		b = snapshot.AppendText(b, name)
	}
	return b
}

func readState(r *snapshot.Reader) State {
	s := State{Member: r.Text()}
	score := r.Uvarint()
	s.Point = geo.FromScore(score)
	if again, _ := s.Point.Score(); again != score {
		r.Failf("member %.100q has score %d, which no point has", s.Member, score)
	}
	if deadline := r.Varint(); deadline != noDeadline {
		s.Deadline = time.UnixMilli(deadline)
	}
	for range r.Count(1) {
		s.Zones = append(s.Zones, r.Text())
	}
	if err := s.Validate(); err != nil {
		r.Failf("%v", err)
	}
	return s
}

// MarshalBinary returns s as a store keeps it, with a version and a checksum, or
// the error of [State.Validate].
func (s State) MarshalBinary() ([]byte, error) { return s.AppendBinary(nil) }

// AppendBinary is [State.MarshalBinary], appending to b.
func (s State) AppendBinary(b []byte) ([]byte, error) {
	if err := s.Validate(); err != nil {
		return b, wrap(err)
	}
	s = s.asStored()
	return stateFormat.Append(b, func(b []byte) []byte { return appendState(b, &s) }), nil
}

// UnmarshalBinary replaces s. If it returns [ErrCorrupt] or [ErrVersion], s is as
// it was.
func (s *State) UnmarshalBinary(data []byte) error {
	var loaded State
	if err := stateFormat.Decode(data, func(r *snapshot.Reader) { loaded = readState(r) }); err != nil {
		return err
	}
	*s = loaded
	return nil
}

// WriteTo writes the bytes of [MemoryStore.MarshalBinary] to w, a few at a time.
// Its moment is fixed before it first calls w.
func (s *MemoryStore) WriteTo(w io.Writer) (int64, error) {
	if s == nil {
		s = new(MemoryStore)
	}
	begun := s.beginWalk()
	members := sync.OnceValue(func() []*entry { return s.finish(begun) })
	defer members() // even if w fails at once
	return storeFormat.Write(w, func(out *snapshot.Writer) { writeStates(out, members()) })
}

func writeStates(w *snapshot.Writer, members []*entry) {
	w.Buf = binary.AppendUvarint(w.Buf, uint64(len(members)))
	for _, e := range members {
		w.Buf = appendState(w.Buf, &e.State)
		if !w.Spill() {
			return
		}
	}
}

// MarshalBinary returns a snapshot of s at one moment, with a version and a
// checksum. Other calls go on meanwhile. The error is always nil.
func (s *MemoryStore) MarshalBinary() ([]byte, error) { return s.AppendBinary(nil) }

// AppendBinary is [MemoryStore.MarshalBinary], appending to b.
func (s *MemoryStore) AppendBinary(b []byte) ([]byte, error) {
	if s == nil {
		s = new(MemoryStore)
	}
	members := s.finish(s.beginWalk())
	return storeFormat.AppendFrom(b, func(out *snapshot.Writer) { writeStates(out, members) }), nil
}

// UnmarshalBinary replaces the contents of s with a snapshot's. If it returns
// [ErrCorrupt] or [ErrVersion], s is as it was.
func (s *MemoryStore) UnmarshalBinary(data []byte) error {
	if s == nil {
		return wrap(errNilStore)
	}
	var loaded contents
	err := storeFormat.Decode(data, func(r *snapshot.Reader) {
		for left := r.Count(minStateSize); left > 0 && r.OK(); left-- {
			state := readState(r)
			if loaded.members[state.Member] != nil {
				r.Failf("member %.100q is repeated", state.Member)
				return
			}
			loaded.put(nil, state)
		}
	})
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.contents = loaded
	s.walks = nil // they go on over the old members, which no writer can reach
	return nil
}
