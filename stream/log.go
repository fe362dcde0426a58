package stream

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/internal/streamcore/bridge"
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
	to       bridge.Log
	recorder streamcore.Recorder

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

// setCore makes c the stream's contents. If there is a log, c must be all that
// it holds, and be durable. The lock must be held.
func (s *Stream) setCore(c *streamcore.Stream) {
	s.core = c
	if l := s.log; l != nil {
		l.safe, l.safeAt = c.Clone(), l.position()
		l.since, l.bytes = nil, 0
		c.RecordTo(&l.recorder)
	}
}

// position returns that of the latest record.
func (l *log) position() uint64 {
	if len(l.since) == 0 {
		return l.safeAt
	}
	return l.since[len(l.since)-1].position
}

// commitToLog is [Stream.commit]. A write that has changed nothing waits too,
// since its answer can rest on another's.
func (s *Stream) commitToLog() error {
	l := s.log
	if err := s.appendToLog(); err != nil {
		s.mu.Unlock()
		return err
	}
	position, nextSafe := l.position(), l.cloneIfDue(s.core)
	s.mu.Unlock()

	if err := l.to.Wait(position); err != nil {
		s.undoFrom(position)
		return fmt.Errorf("stream: syncing the journal: %w", err)
	}
	if nextSafe != nil {
		s.advanceSafe(nextSafe, position)
	}
	return nil
}

// appendToLog logs the effects of the write under way, if it has had any and
// there is a log. If that fails, it undoes them.
func (s *Stream) appendToLog() error {
	l := s.log
	if l == nil {
		return nil
	}
	record := l.recorder.Take()
	if record == nil {
		return nil
	}
	position, err := l.to.Append(record)
	if err != nil {
		s.rebuild()
		return fmt.Errorf("stream: writing the journal: %w", err)
	}
	l.since = append(l.since, logged{position, bytes.Clone(record)})
	l.bytes += len(record)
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

// undoFrom undoes the record at position, and all after it.
func (s *Stream) undoFrom(position uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if l := s.log; position <= l.position() {
		l.since = slices.DeleteFunc(l.since, func(r logged) bool { return r.position >= position })
		s.rebuild()
	}
}

// rebuild drops whatever the core has that the log lacks.
func (s *Stream) rebuild() {
	l := s.log
	s.core = l.safe.Clone()
	for _, r := range l.since {
		_ = s.core.Apply(r.record) // it was recorded from this very state
	}
	s.core.RecordTo(&l.recorder)
	s.waiting.wakeAll()
}
