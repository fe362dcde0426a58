package stream

import (
	"bytes"
	"fmt"
	"io"

	"github.com/footfall/footfall/internal/journal"
	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/stream/internal/journalv1"
)

// A kept is a stream as a value in a journal: its own, or a directory's.
type kept struct{ s *Stream }

// keep makes s, which is new, write to a journal under key.
func keep(s *Stream, key string, to func() *journal.Log) kept {
	s.log = &log{to: to, key: key}
	s.restartFrom(new(streamcore.Stream))
	return kept{s}
}

// Load sets the stream's contents, before it is in use.
func (k kept) Load(v journal.Value) (err error) {
	if v.Key != k.s.log.key {
		return fmt.Errorf("%w: it is not a stream's", ErrCorrupt)
	}
	c := new(streamcore.Stream)
	if v.Base != nil {
		c, err = decode(v.Base)
		if err != nil {
			return err
		}
	}
	if v.Version == 1 {
		err = replayCalls(c, v.Records)
	} else {
		c, err = replayEffects(c, v.Records)
	}
	if err != nil {
		return err
	}
	k.s.restartFrom(c)
	return nil
}

func replayCalls(c *streamcore.Stream, records [][]byte) error {
	replay := journalv1.New(c)
	for i, record := range records {
		if err := replay.Record(record); err != nil {
			return fmt.Errorf("record %d: %w", i+1, err)
		}
	}
	replay.Flush()
	return nil
}

func replayEffects(c *streamcore.Stream, records [][]byte) (_ *streamcore.Stream, err error) {
	for i, record := range records {
		c, err = applyRecord(c, record)
		if err != nil {
			return nil, fmt.Errorf("record %d: %w", i+1, err)
		}
	}
	return c, nil
}

// applyRecord returns c as it is after a record: a list of effects, or a
// snapshot that takes its place.
func applyRecord(c *streamcore.Stream, record []byte) (*streamcore.Stream, error) {
	if isSnapshot(record) {
		return decode(record)
	}
	return c, c.Apply(record)
}

// isSnapshot can tell by the magic, whose first byte is no effect's.
func isSnapshot(record []byte) bool { return bytes.HasPrefix(record, []byte(streamFormat.Magic)) }

// Save saves the stream as it is now, while writes go on.
func (k kept) Save(saver *journal.Saver) error {
	k.s.mu.Lock()
	frozen, position := k.s.core.Clone(), k.s.log.position()
	k.s.mu.Unlock()
	return k.saveAs(saver, frozen, position)
}

// saveAs saves c as what the records up to position have made of the stream.
func (k kept) saveAs(saver *journal.Saver, c *streamcore.Stream, position uint64) error {
	return saver.Save(k.s.log.key, func(w io.Writer) (uint64, error) {
		_, err := streamFormat.Write(w, c.WriteBody)
		return position, err
	})
}

// Replace makes the stream a copy of another, in one write.
func (k kept) Replace(with *Stream) error {
	return k.s.replace(with.freeze((*streamcore.Stream).Clone))
}

// Blank reports whether the stream is as a new one is.
func (k kept) Blank() bool {
	return view(k.s, func(c *streamcore.Stream) bool {
		return c.LastID() == streamcore.ID{} && c.EntriesAdded() == 0 && len(c.Groups()) == 0
	})
}
