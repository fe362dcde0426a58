package stream

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/footfall/footfall/internal/journal"
	"github.com/footfall/footfall/internal/streamcore"
)

// A log makes a stream's writes durable, and undoes those that fail to be.
//
//	lock ─ change the core, recording the effects ─ append ─ unlock ─ wait
//
// Writers wait for the disk without the lock, so they share its syncs. By the
// time that an append or a sync fails, though, the core has changed. So the log
// keeps a clone from not long ago, and the records since, and can rebuild the
// stream as it was before any of those:
//
//	safe ── record ── record ── record (lost) ── record (lost) ── core
//	                          ^ rebuilt to here
//
// The stream's lock guards it.
type log struct {
	to       func() *journal.Log
	key      string
	recorder streamcore.Recorder
	weight   int64 // the core's, as of the latest record

	safe   *streamcore.Stream // all of it is durable
	safeAt uint64             // the position that it is as of
	since  []logged
	bytes  int // of the records since a new safe was last cloned
}

// A logged is a record that has been appended.
type logged struct {
	position uint64
	record   []byte
}

// A new safe clone is due after undoBytes of records, and undoBytesPerConsumer
// more for each consumer, which is what the time to clone grows with.
const (
	undoBytes            = 32 << 10
	undoBytesPerConsumer = 64
)

// setCore makes c the stream's contents. The lock must be held.
func (s *Stream) setCore(c *streamcore.Stream) {
	s.core = c
	if s.log != nil {
		c.RecordTo(&s.log.recorder)
	}
}

// restartFrom is setCore for a c that is durable, and all that the journal holds.
func (s *Stream) restartFrom(c *streamcore.Stream) {
	l := s.log
	l.safe, l.safeAt = c.Clone(), l.position()
	l.since, l.bytes, l.weight = nil, 0, c.Weight()
	s.setCore(c)
}

// position returns that of the latest record.
func (l *log) position() uint64 {
	if len(l.since) == 0 {
		return l.safeAt
	}
	return l.since[len(l.since)-1].position
}

// commitRecord is [Stream.commit] for a write with this record. One that has
// changed nothing has none, and waits too, since its answer can rest on another's.
func (s *Stream) commitRecord(record []byte) error {
	l := s.log
	if err := l.append(record, s.core.Weight()); err != nil {
		if record != nil {
			s.rebuild()
		}
		s.mu.Unlock()
		return journalError("writing", err)
	}
	position, nextSafe := l.position(), l.cloneIfDue(s.core)
	s.mu.Unlock()

	if err := l.to().Wait(position); err != nil {
		s.undoFrom(position)
		return journalError("writing", err)
	}
	if nextSafe != nil {
		s.advanceSafe(nextSafe, position)
	}
	return nil
}

// append logs the record, if there is one, of a write that left this weight.
func (l *log) append(record []byte, weight int64) error {
	if record == nil {
		return l.to().Err()
	}
	freed := max(l.weight-weight, 0)
	if isSnapshot(record) {
		freed = l.weight
	}
	position, err := l.to().Append(journal.Record{Key: l.key, Data: record, Freed: freed, After: l.position()})
	if err != nil {
		return err
	}
	l.since = append(l.since, logged{position, bytes.Clone(record)})
	l.bytes += len(record)
	l.weight = weight
	return nil
}

// cloneIfDue returns a clone to replace safe, or nil. One is also due when c has
// shrunk, since safe keeps in memory what c has removed.
func (l *log) cloneIfDue(c *streamcore.Stream) *streamcore.Stream {
	shrunk := l.safe.Weight() > 2*c.Weight()+undoBytes
	if l.bytes < undoBytes && !shrunk {
		return nil
	}
	consumers := 0
	for _, g := range c.Groups() {
		consumers += g.NumConsumers()
	}
	if l.bytes < consumers*undoBytesPerConsumer && !shrunk {
		return nil
	}
	l.bytes = 0
	return c.Clone()
}

// advanceSafe takes c, which is the stream as of position and is now durable.
func (s *Stream) advanceSafe(c *streamcore.Stream, position uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if l := s.log; l.safeAt < position {
		l.safe, l.safeAt = c, position
		l.since = slices.DeleteFunc(l.since, func(r logged) bool { return r.position <= position })
	}
}

// undoFrom undoes the record at position and all after it, unless another
// writer has. The journal can have taken good records again since then.
func (s *Stream) undoFrom(position uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	l := s.log
	if i := slices.IndexFunc(l.since, func(r logged) bool { return r.position == position }); i >= 0 {
		l.since = slices.Delete(l.since, i, len(l.since))
		s.rebuild()
	}
}

// rebuild drops whatever the core has that the log lacks.
func (s *Stream) rebuild() {
	l := s.log
	c := l.safe.Clone()
	for _, r := range l.since {
		c, _ = applyRecord(c, r.record) // it was recorded from this very state
	}
	l.weight = c.Weight()
	s.setCore(c)
	s.waiting.undone()
}

// journalError says what failed, unless err is nil.
func journalError(doing string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrClosed): // while the call was under way
		err = fmt.Errorf("%w: %w", ErrClosed, err)
	}
	return fmt.Errorf("stream: %s the journal: %w", doing, err)
}
