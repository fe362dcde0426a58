package stream

import (
	"errors"
	"io"

	"github.com/footfall/footfall/internal/kind/streams"
	"github.com/footfall/footfall/internal/streamcore"
)

// freeze returns the stream as it is now, to be read without the lock. Cloning
// copies no entries, so it holds nobody up for long.
func (s *Stream) freeze() *streamcore.Stream { return s.inner().Freeze((*streamcore.Stream).Clone) }

// MarshalBinary returns a snapshot of the entries and groups at one moment, with
// a version and a checksum. Other calls go on meanwhile. The error is always nil.
func (s *Stream) MarshalBinary() ([]byte, error) { return s.AppendBinary(nil) }

// AppendBinary is [Stream.MarshalBinary], appending to b.
func (s *Stream) AppendBinary(b []byte) ([]byte, error) {
	return streams.Encode(b, s.freeze()), nil
}

// WriteTo writes what [Stream.MarshalBinary] would return, a little at a time.
// The moment is fixed before the first call of w, and other calls go on however
// slow w is.
func (s *Stream) WriteTo(w io.Writer) (n int64, err error) {
	if w == nil {
		return 0, errors.New("stream: WriteTo a nil Writer")
	}
	return streams.Format.Write(w, s.freeze().WriteBody)
}

// UnmarshalBinary replaces the entries and groups of s with a snapshot's, in
// its journal too, which is how a backup is restored. Reads waiting on the old
// groups get [ErrNoGroup]. On an error, s is as it was.
func (s *Stream) UnmarshalBinary(data []byte) error {
	core, err := streams.Decode(data)
	if err != nil {
		return err
	}
	return s.inner().Replace(core)
}

// Clone returns an independent copy of s in memory, with its groups and Config.
// The two share whatever neither has changed since, so a clone takes the same
// short time however long the stream is. It is COPY.
func (s *Stream) Clone() *Stream {
	return (*Stream)(streams.NewBare(s.inner().Settings(), s.freeze()))
}
