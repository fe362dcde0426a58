package streams

import (
	"bytes"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/streamcore"
)

// An edit is what the operations share: each learns what it does by running on a draft.
// Its record is the list of effects that a [streamcore.Recorder] wrote down there.
type edit struct {
	engine.Head
	effects []byte
	echo    func(*Value) // repeats what no record holds, such as waking a reader; or nil
	done    bool         // it ran on the value itself
	leaves  outlook
}

// An outlook is as much of a stream as an add needs to know.
type outlook struct {
	last   streamcore.ID
	length int
}

func outlookOf(v *Value) outlook { return outlook{v.core.LastID(), v.core.Len()} }

func (e *edit) outlook() outlook { return e.leaves }

// prepare calls run, which must change nothing if it fails.
func (e *edit) prepare(tx engine.Tx, run func(*Value) error, echo func(*Value)) error {
	draft, isReal := tx.Draft()
	v := draft.(*Value)
	e.effects, e.echo, e.done = nil, echo, isReal
	if isReal {
		return run(v)
	}
	var recorder streamcore.Recorder
	before := v.Size()
	v.core.RecordTo(&recorder)
	err := run(v)
	v.core.RecordTo(nil)
	e.effects, e.leaves = recorder.Take(), outlookOf(v)
	e.Freed = max(e.Freed, before-v.Size())
	return err
}

// AppendRecord implements [engine.Op].
func (e *edit) AppendRecord(b []byte) []byte { return append(b, e.effects...) }

// Apply implements [engine.Op].
func (e *edit) Apply(value engine.Value) (err error) {
	v := value.(*Value)
	if !e.done && len(e.effects) > 0 {
		err = v.core.Apply(e.effects)
	}
	if !e.done && e.echo != nil {
		e.echo(v)
	}
	if v.Empty() {
		v.Drop() // the engine is about to forget it
	}
	return err
}

// decode tells a snapshot by its magic, whose first byte is no effect's.
func decode(record []byte) (engine.Op, error) {
	if bytes.HasPrefix(record, []byte(Format.Magic)) {
		from, err := Decode(record)
		return NewPush(engine.Key{}, from), err
	}
	if len(record) > 0 && !streamcore.StartsRecord(record[0]) {
		return nil, engine.UnknownOpcode(record[0])
	}
	return &edit{effects: record, echo: wakeFollowers}, nil
}

// wakeFollowers follows a replayed record, which may have added entries.
func wakeFollowers(v *Value) { v.waiting.added(v.core.LastID()) }

// Push replaces a stream, its groups and its expiry. Make one with [NewPush].
type Push struct {
	engine.Head
	From *streamcore.Stream // the operation's own

	record []byte
}

// NewPush returns the operation that makes a stream a copy of from.
func NewPush(key engine.Key, from *streamcore.Stream) *Push {
	return &Push{Head: engine.Head{Key: key, Replaces: true}, From: from}
}

// Encode makes the record ahead of the write, so that no lock is held meanwhile.
func (op *Push) Encode() { op.record = Encode(nil, op.From) }

// Prepare implements [engine.Op].
func (op *Push) Prepare(tx engine.Tx) error {
	op.Freed = tx.Safe().Size()
	return nil
}

// AppendRecord implements [engine.Op].
func (op *Push) AppendRecord(b []byte) []byte {
	if op.record == nil {
		return Encode(b, op.From)
	}
	return append(b, op.record...)
}

// Apply implements [engine.Op].
func (op *Push) Apply(v engine.Value) error {
	v.(*Value).core = op.From.Clone()
	return nil
}
