package streak

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"iter"
	"sync"
	"time"

	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/snapshot"
	"github.com/footfall/footfall/streak/internal/names"
)

// A MemoryRosterStore is a [RosterStore] and a [Copier] in memory. The zero value
// is empty and ready to use.
type MemoryRosterStore struct {
	mu    sync.RWMutex
	index names.Index
}

// rosterLimit is how many numbers a roster has. Tests lower it.
var rosterLimit = names.Max

// ID implements [RosterStore].
func (s *MemoryRosterStore) ID(ctx context.Context, user string) (int64, error) {
	id, ok, err := s.Lookup(ctx, user)
	if err := cmp.Or(err, validateName(user)); err != nil || ok {
		return id, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if id, ok := s.index.Find(user); ok {
		return id, nil // given out while this call waited
	}
	if s.index.Len() >= rosterLimit {
		return 0, fmt.Errorf("%w: no number is left for %.40q", ErrRosterFull, user)
	}
	return s.index.Add(user), nil
}

// Lookup implements [RosterStore].
func (s *MemoryRosterStore) Lookup(ctx context.Context, user string) (id int64, ok bool, err error) {
	if err := checkCall(ctx, s); err != nil {
		return 0, false, err
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	id, ok = s.index.Find(user)
	return id, ok, nil
}

// Names implements [RosterStore].
func (s *MemoryRosterStore) Names(ctx context.Context, ids []int64) ([]RosterEntry, error) {
	if err := checkCall(ctx, s); err != nil {
		return nil, err
	}
	entries := make([]RosterEntry, len(ids))
	s.mu.RLock()
	defer s.mu.RUnlock()
	for i, id := range ids {
		entries[i] = rosterEntry(&s.index.List, id)
	}
	return entries, nil
}

func rosterEntry(list *names.List, id int64) RosterEntry {
	name, known := list.Name(id)
	return RosterEntry{id, string(name), known}
}

// Forget implements [RosterStore].
func (s *MemoryRosterStore) Forget(ctx context.Context, user string) (was bool, err error) {
	if err := checkCall(ctx, s); err != nil {
		return false, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	id, was := s.index.Find(user)
	if was {
		s.index.Forget(id)
	}
	return was, nil
}

// Len implements [RosterStore].
func (s *MemoryRosterStore) Len(ctx context.Context) (int64, error) {
	if err := checkCall(ctx, s); err != nil {
		return 0, err
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.index.Len(), nil
}

// list returns the names at this moment. A nil store has none.
func (s *MemoryRosterStore) list() *names.List {
	if s == nil {
		return new(names.List)
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	return new(s.index.Snapshot())
}

// Export implements [Copier], with the entries that s has when the loop starts.
func (s *MemoryRosterStore) Export(ctx context.Context, _ time.Time) iter.Seq2[[]RosterEntry, error] {
	if s == nil {
		return buckets.Failure[[]RosterEntry](buckets.ErrNilStore)
	}
	entries := func(yield func(RosterEntry) bool) {
		list := s.list()
		for id := range list.Len() {
			if !yield(rosterEntry(list, id)) {
				return
			}
		}
	}
	return buckets.Batches(ctx, entries, func(e RosterEntry) int64 { return int64(len(e.User)) })
}

// Import implements [Copier]. It stops at the first entry that it refuses, and
// keeps those before it.
func (s *MemoryRosterStore) Import(ctx context.Context, batch []RosterEntry, _ time.Time) error {
	if err := checkCall(ctx, s); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range batch {
		if err := s.merge(e); err != nil {
			return err
		}
	}
	return nil
}

func (s *MemoryRosterStore) merge(e RosterEntry) error {
	if err := cmp.Or(validateUser(e.ID), validateName(e.User)); err != nil {
		return err
	}
	next := s.index.Len()
	held, named := s.index.Name(e.ID)
	switch {
	case e.ID >= rosterLimit:
		return fmt.Errorf("%w: it has no number %d", ErrRosterFull, e.ID)
	case e.ID > next:
		return fmt.Errorf("%w: number %d comes before %d is given out", ErrConflict, e.ID, next)
	case e.ID < next && !e.Known:
		s.index.Forget(e.ID)
	case e.ID < next:
		if named && string(held) != e.User {
			return fmt.Errorf("%w: number %d is %.40q, not %.40q", ErrConflict, e.ID, held, e.User)
		}
	case !e.Known:
		s.index.Skip()
	default:
		if id, ok := s.index.Find(e.User); ok {
			return fmt.Errorf("%w: %.40q is number %d, not %d", ErrConflict, e.User, id, e.ID)
		}
		s.index.Add(e.User)
	}
	return nil
}

// docs/formats.md describes the body.
var rosterFormat = snapshot.Format{Name: "streak.MemoryRosterStore", Magic: "FFRO", Version: 1}

// MarshalBinary returns a snapshot of s at one moment, with a version and a
// checksum. Writers go on while it is taken. The error is always nil.
func (s *MemoryRosterStore) MarshalBinary() ([]byte, error) { return s.AppendBinary(nil) }

// AppendBinary is [MemoryRosterStore.MarshalBinary], appending to b.
func (s *MemoryRosterStore) AppendBinary(b []byte) ([]byte, error) {
	return rosterFormat.AppendFrom(b, rosterBody(s.list())), nil
}

// WriteTo streams what [MemoryRosterStore.MarshalBinary] returns. The moment is
// fixed before the first call of w, which may use the store.
func (s *MemoryRosterStore) WriteTo(w io.Writer) (int64, error) {
	return rosterFormat.Write(w, rosterBody(s.list()))
}

// rosterBody writes each name after its length plus one, and zero for a number
// that is forgotten.
func rosterBody(list *names.List) func(*snapshot.Writer) {
	return func(w *snapshot.Writer) {
		w.Buf = binary.AppendUvarint(w.Buf, uint64(list.Len()))
		for id := int64(0); id < list.Len() && w.Spill(); id++ {
			name, known := list.Name(id)
			size := uint64(len(name))
			if known {
				size++
			}
			w.Buf = binary.AppendUvarint(w.Buf, size)
			w.Buf = append(w.Buf, name...)
		}
	}
}

// UnmarshalBinary replaces the contents of s with a snapshot's. If it returns
// [ErrCorrupt] or [ErrVersion], s is as it was.
func (s *MemoryRosterStore) UnmarshalBinary(data []byte) error {
	if s == nil {
		return wrap(buckets.ErrNilStore)
	}
	var loaded MemoryRosterStore
	if err := rosterFormat.Decode(data, loaded.read); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.index = loaded.index
	return nil
}

// read fills a new store that nobody else has.
func (s *MemoryRosterStore) read(r *snapshot.Reader) {
	n := r.Count(1)
	s.index.Reserve(n)
	for id := 0; id < n && r.OK(); id++ {
		e := RosterEntry{ID: int64(id)}
		if size := r.Uvarint(); size > 0 {
			// A name that is too long is cut to where merge still refuses it.
			e.User = string(r.Next(int(min(size-1, maxNameBytes+1))))
			e.Known = true
		}
		if err := s.merge(e); err != nil {
			r.Failf("%v", err)
		}
	}
}
