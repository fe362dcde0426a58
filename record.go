package footfall

import (
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/snapshot"
)

// These are the fields that several kinds of record have. docs/durability.md
// lists the records.

// refusedRecord returns the error for a record that could not be replayed. Only
// checked writes are logged, so it is damaged unless it is too new.
func refusedRecord(err error) error {
	if errors.Is(err, ErrVersion) || errors.Is(err, ErrCorrupt) {
		return err
	}
	return fmt.Errorf("%w: a record is refused: %w", ErrCorrupt, err)
}

// appendTime appends t in Unix milliseconds. The zero time stays zero.
func appendTime(b []byte, t time.Time) []byte { return binary.AppendVarint(b, t.UnixMilli()) }

// appendExpiry is appendTime, but rounds up as a store does.
func appendExpiry(b []byte, t time.Time) []byte { return appendTime(b, buckets.DeadlineOf(t).Time()) }

func readTime(r *snapshot.Reader) time.Time { return time.UnixMilli(r.Varint()) }

func appendBool(b []byte, v bool) []byte {
	if v {
		return append(b, 1)
	}
	return append(b, 0)
}

func readBool(r *snapshot.Reader) bool { return r.Byte() != 0 }

// justText returns the encoder of a record that has one field, s.
func justText(s string) func([]byte) []byte {
	return func(b []byte) []byte { return snapshot.AppendText(b, s) }
}
