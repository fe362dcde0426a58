package streams

import (
	"errors"
	"fmt"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/streamcore"
)

// Trim is an exact XTRIM. Unlike Redis's, with Acked it removes nothing while the stream has
// no group. A missing stream stays missing.
type Trim struct {
	edit
	Trim streamcore.Trim // with NoTrim, it removes nothing

	Removed int
}

// Run makes the change.
func (op *Trim) Run(v *Value) error {
	op.Removed = v.trim(&op.Trim)
	return nil
}

// Prepare implements [engine.Op].
func (op *Trim) Prepare(tx engine.Tx) error { return op.prepare(tx, op.Run, nil) }

func (v *Value) trim(t *streamcore.Trim) (removed int) {
	if t.Policy == streamcore.Acked && len(v.core.Groups()) == 0 {
		return 0 // the first group has yet to read them
	}
	return v.core.Trim(*t)
}

// Delete is XDELEX, and with KeepRef XDEL. There may be no IDs.
type Delete struct {
	edit
	IDs    []streamcore.ID
	Policy streamcore.Policy

	Outcomes []streamcore.Outcome // one for each ID
}

// Run makes the change.
func (op *Delete) Run(v *Value) error {
	op.Outcomes = make([]streamcore.Outcome, len(op.IDs))
	for i, id := range op.IDs {
		op.Outcomes[i] = v.core.Delete(id, op.Policy)
	}
	return nil
}

// Prepare implements [engine.Op].
func (op *Delete) Prepare(tx engine.Tx) error { return op.prepare(tx, op.Run, nil) }

// SetID is XSETID, and makes the stream if need be. It is refused with streamcore.ErrOption
// for fewer entries added than the stream holds, and otherwise with [ErrOrder].
type SetID struct {
	edit
	To streamcore.SetID
}

// Run makes the change.
func (op *SetID) Run(v *Value) error {
	err := v.core.CheckSetID(op.To)
	switch {
	case errors.Is(err, streamcore.ErrFewAdded):
		return fmt.Errorf("stream: %w: EntriesAdded %d: %w", streamcore.ErrOption, op.To.EntriesAdded, err)
	case err != nil:
		return fmt.Errorf("stream: %w: %v is %w", ErrOrder, op.To.Last, err)
	}
	v.core.SetID(op.To)
	return nil
}

// Prepare implements [engine.Op].
func (op *SetID) Prepare(tx engine.Tx) error { return op.prepare(tx, op.Run, nil) }
