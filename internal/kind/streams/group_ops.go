package streams

import (
	"fmt"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/streamcore"
)

// An operation on a group that does not exist is refused with [NoGroup], unless it says
// otherwise. Its At is the caller's clock in Unix milliseconds, which a server ignores.

// CreateGroup is XGROUP CREATE with MKSTREAM. A name in use is refused with [ErrGroupExists].
type CreateGroup struct {
	edit
	Group string
	Start streamcore.Position
}

// Run makes the change.
func (op *CreateGroup) Run(v *Value) error {
	if v.core.CreateGroup(op.Group, op.Start.In(v.core), op.Start.EntriesRead) == nil {
		return fmt.Errorf("stream: %w: %.100q", ErrGroupExists, op.Group)
	}
	return nil
}

// Prepare implements [engine.Op].
func (op *CreateGroup) Prepare(tx engine.Tx) error { return op.prepare(tx, op.Run, nil) }

// MoveGroup is XGROUP SETID.
type MoveGroup struct {
	edit
	Group string
	To    streamcore.Position
}

// Run makes the change.
func (op *MoveGroup) Run(v *Value) error {
	g, err := v.group(op.Group)
	if err != nil {
		return err
	}
	g.SetID(op.To.In(v.core), op.To.EntriesRead)
	op.wake(v)
	return nil
}

// Prepare implements [engine.Op].
func (op *MoveGroup) Prepare(tx engine.Tx) error { return op.prepare(tx, op.Run, op.wake) }

func (op *MoveGroup) wake(v *Value) { v.waiting.wakeOne(op.Group) }

// DestroyGroup is XGROUP DESTROY. A missing group or stream is no error.
type DestroyGroup struct {
	edit
	Group string

	Existed bool
}

// Run makes the change.
func (op *DestroyGroup) Run(v *Value) error {
	op.Existed = v.core.DestroyGroup(op.Group)
	op.dismiss(v)
	return nil
}

// Prepare implements [engine.Op].
func (op *DestroyGroup) Prepare(tx engine.Tx) error { return op.prepare(tx, op.Run, op.dismiss) }

func (op *DestroyGroup) dismiss(v *Value) { v.waiting.dismiss(op.Group) }

// CreateConsumer is XGROUP CREATECONSUMER.
type CreateConsumer struct {
	edit
	Group    string
	Consumer string
	At       int64

	Created bool
}

// Run makes the change.
func (op *CreateConsumer) Run(v *Value) error {
	g, err := v.group(op.Group)
	if err != nil {
		return err
	}
	op.Created = g.CreateConsumer(op.Consumer, op.At)
	return nil
}

// Prepare implements [engine.Op].
func (op *CreateConsumer) Prepare(tx engine.Tx) error { return op.prepare(tx, op.Run, nil) }

// DeleteConsumer is XGROUP DELCONSUMER.
type DeleteConsumer struct {
	edit
	Group    string
	Consumer string

	Pending int
}

// Run makes the change.
func (op *DeleteConsumer) Run(v *Value) error {
	g, err := v.group(op.Group)
	if err != nil {
		return err
	}
	op.Pending = g.DeleteConsumer(op.Consumer)
	return nil
}

// Prepare implements [engine.Op].
func (op *DeleteConsumer) Prepare(tx engine.Tx) error { return op.prepare(tx, op.Run, nil) }

// Ack is XACK, which on Redis does not refuse a missing group. There may be no IDs.
type Ack struct {
	edit
	Group string
	IDs   []streamcore.ID

	Acked int
}

// Run makes the change.
func (op *Ack) Run(v *Value) (err error) {
	op.Acked, err = v.ack(op.Group, op.IDs)
	return err
}

// Prepare implements [engine.Op].
func (op *Ack) Prepare(tx engine.Tx) error { return op.prepare(tx, op.Run, nil) }

func (v *Value) ack(group string, ids []streamcore.ID) (acked int, err error) {
	g, err := v.group(group)
	if err != nil {
		return 0, err
	}
	for _, id := range ids {
		if wasPending := g.Ack(id); wasPending {
			acked++
		}
	}
	return acked, nil
}

// AckDelete is XACKDEL. There may be no IDs.
type AckDelete struct {
	edit
	Group  string
	IDs    []streamcore.ID
	Policy streamcore.Policy

	Outcomes []streamcore.Outcome // one for each ID
}

// Run makes the change.
func (op *AckDelete) Run(v *Value) error {
	g, err := v.group(op.Group)
	if err != nil {
		return err
	}
	op.Outcomes = make([]streamcore.Outcome, len(op.IDs))
	for i, id := range op.IDs {
		op.Outcomes[i] = g.AckDelete(id, op.Policy)
	}
	return nil
}

// Prepare implements [engine.Op].
func (op *AckDelete) Prepare(tx engine.Tx) error { return op.prepare(tx, op.Run, nil) }
