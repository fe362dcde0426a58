package engine

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/footfall/footfall/internal/journal"
	"github.com/footfall/footfall/internal/snapshot"
)

// A memory store, or a stream with a file of its own, is an engine with one value.

// NewSingle returns an empty value in an engine of its own, in memory. Name and magic
// are those of its saved form.
func NewSingle(kind *Kind, name, magic string) Ref {
	c := Config{Kinds: []*Kind{kind}, Single: true, Journal: journal.Config{Name: name, Magic: magic}}
	return Ref{New(c), kind.Key("", "")}
}

// Write writes one operation on the value.
func (r Ref) Write(ctx context.Context, op Op) error {
	op.head().Key = r.Key
	return r.Engine.Write(ctx, op)
}

// WriteTo saves a value from [NewSingle] as of one moment, in one pass, while writes go
// on. The bytes are laid out as a backup's.
func (r Ref) WriteTo(w io.Writer) (int64, error) {
	if w == nil {
		return 0, fmt.Errorf("%w: the writer is nil", ErrConfig)
	}
	counted := &countingWriter{to: w}
	err := journal.Save(counted, r.Engine.config.Journal, r.Engine.save)
	return counted.n, err
}

// AppendBinary appends what [Ref.WriteTo] writes.
func (r Ref) AppendBinary(b []byte) ([]byte, error) {
	buffer := bytes.NewBuffer(b)
	_, err := r.WriteTo(buffer)
	return buffer.Bytes(), err
}

// UnmarshalBinary replaces a value from [NewSingle] with what [Ref.WriteTo] wrote, or
// with a snapshot that [Value.LoadSnapshot] takes. After an error it is as it was.
func (r Ref) UnmarshalBinary(data []byte) (err error) {
	c := r.Engine.config
	fresh := newEngine(c)
	if snapshot.VersionOf(data) < journal.Version {
		err = fresh.newLoader().Snapshot(nil, data)
	} else {
		err = journal.ReadWhole(journal.Bytes(data), c.Journal, fresh.newLoader())
	}
	if err == nil {
		r.Engine.adopt(fresh)
	}
	return err
}

type countingWriter struct {
	to io.Writer
	n  int64
}

func (w *countingWriter) Write(b []byte) (int, error) {
	n, err := w.to.Write(b)
	w.n += int64(n)
	return n, err
}
