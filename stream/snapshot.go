package stream

import (
	"errors"
	"io"

	"github.com/footfall/footfall/internal/snapshot"
	"github.com/footfall/footfall/internal/streamcore"
)

var streamFormat = snapshot.Format{Name: "stream.Stream", Magic: "FFST", Version: 1}

func encode(b []byte, c *streamcore.Stream) []byte { return streamFormat.Append(b, c.AppendBody) }

func decode(data []byte) (c *streamcore.Stream, err error) {
	err = streamFormat.Decode(data, func(r *snapshot.Reader) { c = streamcore.ReadBody(r) })
	return c, err
}

// freeze returns the stream as it is now, to be read without the lock. Cloning
// copies no entries, so it holds nobody up for long.
func (s *Stream) freeze(clone func(*streamcore.Stream) *streamcore.Stream) *streamcore.Stream {
	if s == nil {
		return new(streamcore.Stream)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.core == nil {
		return new(streamcore.Stream)
	}
	return clone(s.core)
}

// MarshalBinary returns a snapshot of the entries and groups at one moment, with
// a version and a checksum. Other calls go on meanwhile. The error is always nil.
func (s *Stream) MarshalBinary() ([]byte, error) { return s.AppendBinary(nil) }

// AppendBinary is [Stream.MarshalBinary], appending to b.
func (s *Stream) AppendBinary(b []byte) ([]byte, error) {
	return encode(b, s.freeze((*streamcore.Stream).Clone)), nil
}

// WriteTo writes what [Stream.MarshalBinary] would return, a little at a time.
// The moment is fixed before the first call of w, and other calls go on however
// slow w is.
func (s *Stream) WriteTo(w io.Writer) (n int64, err error) {
	if w == nil {
		return 0, errors.New("stream: WriteTo a nil Writer")
	}
	return streamFormat.Write(w, s.freeze((*streamcore.Stream).Clone).WriteBody)
}

// UnmarshalBinary replaces the entries and groups of s with a snapshot's, in
// its journal too, which is how a backup is restored. Reads waiting on the old
// groups get [ErrNoGroup]. On an error, s is as it was.
func (s *Stream) UnmarshalBinary(data []byte) error {
	core, err := decode(data)
	if err != nil {
		return err
	}
	if s != nil && s.file != nil {
		return s.rewriteAs(core)
	}
	return s.replace(core)
}

// replace makes c the stream's contents. In a log, that is one record.
func (s *Stream) replace(c *streamcore.Stream) error {
	var record []byte
	if s != nil && s.log != nil {
		record = encode(nil, c)
	}
	if err := s.lock(); err != nil {
		return err
	}
	s.setCore(c)
	s.waiting.replaced()
	if s.log != nil {
		return s.commitRecord(record)
	}
	return s.commit()
}

// Clone returns an independent copy of s in memory, with its groups and clock.
// The two share whatever neither has changed since, so a clone takes the same
// short time however long the stream is. It is COPY.
func (s *Stream) Clone() *Stream {
	if s == nil {
		return new(Stream)
	}
	return &Stream{clock: s.clock, core: s.freeze((*streamcore.Stream).Clone)}
}
