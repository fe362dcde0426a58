package stream

import (
	"github.com/footfall/footfall/internal/snapshot"
	"github.com/footfall/footfall/internal/streamcore"
)

var streamFormat = snapshot.Format{Name: "stream.Stream", Magic: "FFST", Version: 1}

func encode(b []byte, c *streamcore.Stream) []byte { return streamFormat.Append(b, c.AppendBody) }

func decode(data []byte) (c *streamcore.Stream, err error) {
	err = streamFormat.Decode(data, func(r *snapshot.Reader) { c = streamcore.ReadBody(r) })
	return c, err
}

// MarshalBinary returns a snapshot of the entries and groups, with a version
// and a checksum. Writers wait while it is taken. The error is always nil.
func (s *Stream) MarshalBinary() ([]byte, error) { return s.AppendBinary(nil) }

// AppendBinary is [Stream.MarshalBinary], appending to b.
func (s *Stream) AppendBinary(b []byte) ([]byte, error) {
	return view(s, func(c *streamcore.Stream) []byte { return encode(b, c) }), nil
}

// UnmarshalBinary replaces the entries and groups of s with a snapshot's, in
// its journal too. Reads waiting on the old groups get [ErrNoGroup]. On an
// error, s is as it was.
func (s *Stream) UnmarshalBinary(data []byte) error {
	core, err := decode(data)
	if err != nil {
		return err
	}
	if err := s.lock(); err != nil {
		return err
	}
	defer s.unlock()
	if s.disk != nil {
		if err := s.disk.rewrite(core); err != nil {
			return err
		}
	}
	s.core = core
	s.wake()
	return nil
}

// Clone returns an independent copy of s in memory, with its groups and clock.
// The two share their entries' bytes, so a clone is a cheap way to read a busy
// stream at one moment. It is COPY.
func (s *Stream) Clone() *Stream {
	if s == nil {
		return new(Stream)
	}
	return &Stream{clock: s.clock, core: view(s, (*streamcore.Stream).Clone)}
}
