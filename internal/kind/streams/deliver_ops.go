package streams

import (
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/streamcore"
)

// A Taker is the consumer that an operation delivers entries to. Each entry's Deliveries is
// its count after the operation, and its Fields are nil if it is deleted or for JUSTID.
type Taker struct {
	Group, Consumer string
	At              int64 // the caller's clock in Unix milliseconds, which a server ignores
}

// see marks the consumer as seen. That has no record, so an idle consumer writes nothing.
func (t *Taker) see(v *Value) {
	if g := v.core.Group(t.Group); g != nil {
		g.Touch(t.Consumer, t.At)
	}
}

// Read is XREADGROUP with ">". Each entry's Deliveries is 1.
type Read struct {
	edit
	Taker
	Count int // zero or less: no limit
	NoAck bool

	Entries []streamcore.Entry
}

// Run makes the change.
func (op *Read) Run(v *Value) error {
	g, err := v.group(op.Group)
	if err != nil {
		return err
	}
	op.Entries = g.ReadNew(op.Consumer, op.Count, op.NoAck, op.At)
	return nil
}

// Prepare implements [engine.Op].
func (op *Read) Prepare(tx engine.Tx) error { return op.prepare(tx, op.Run, op.see) }

// ReadPending is XREADGROUP with an ID.
type ReadPending struct {
	edit
	Taker
	After streamcore.ID
	Count int // zero or less: no limit

	Entries []streamcore.Entry
}

// Run makes the change.
func (op *ReadPending) Run(v *Value) error {
	g, err := v.group(op.Group)
	if err != nil {
		return err
	}
	op.Entries = g.ReadHistory(op.Consumer, op.After, op.Count, op.At)
	return nil
}

// Prepare implements [engine.Op].
func (op *ReadPending) Prepare(tx engine.Tx) error { return op.prepare(tx, op.Run, op.see) }

// Claim is XCLAIM. There may be no IDs.
type Claim struct {
	edit
	Taker
	IDs     []streamcore.ID
	Options streamcore.Claim

	Entries []streamcore.Entry
}

// Run makes the change.
func (op *Claim) Run(v *Value) error {
	g, err := v.group(op.Group)
	if err != nil {
		return err
	}
	op.Entries = g.Claim(op.Consumer, op.IDs, op.Options, op.At)
	return nil
}

// Prepare implements [engine.Op].
func (op *Claim) Prepare(tx engine.Tx) error { return op.prepare(tx, op.Run, op.see) }

// AutoClaim is XAUTOCLAIM.
type AutoClaim struct {
	edit
	Taker
	Start   streamcore.ID
	Count   int   // at least 1
	MinIdle int64 // in milliseconds
	JustID  bool

	Entries []streamcore.Entry
	Deleted []streamcore.ID
	Next    streamcore.ID
}

// Run makes the change.
func (op *AutoClaim) Run(v *Value) error {
	g, err := v.group(op.Group)
	if err != nil {
		return err
	}
	op.Entries, op.Deleted, op.Next = g.AutoClaim(op.Consumer, op.Start, op.Count, op.MinIdle, op.JustID, op.At)
	return nil
}

// Prepare implements [engine.Op].
func (op *AutoClaim) Prepare(tx engine.Tx) error { return op.prepare(tx, op.Run, op.see) }
