package streams

import (
	"errors"
	"fmt"
	"slices"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/streamcore"
)

// Add is XADD. It is refused with [ErrID] for 0-0, and with [ErrOrder] for an ID that is not
// above the last: see [AddError]. Set it up with [Add.Init].
type Add struct {
	edit
	ID     streamcore.NewID // its String is XADD's argument
	Fields []string
	Trim   streamcore.Trim // made after the add, as a [Trim] is

	Added streamcore.ID

	drafted bool
	removed int // from the front, if it was not drafted
}

// Init checks the input of an add, and sets op up. It keeps fields.
func (op *Add) Init(key engine.Key, id streamcore.NewID, trim streamcore.Trim, fields []string) error {
	op.Key, op.Clocked = key, true
	op.ID, op.Trim, op.Fields = id, trim, fields
	return streamcore.CheckFields(fields)
}

// AddError returns the refusal of an ID, given why [streamcore.NewID.After] refused it.
func AddError(id streamcore.NewID, last streamcore.ID, cause error) error {
	if errors.Is(cause, streamcore.ErrZeroID) {
		return fmt.Errorf("stream: %w: %w", ErrID, cause)
	}
	return fmt.Errorf("stream: %w: adding %v after %v: %w", ErrOrder, id, last, cause)
}

// add is the whole command. It takes pointers since copying would be a tenth of its time.
func (v *Value) add(newID *streamcore.NewID, trim *streamcore.Trim, fields []string, now int64) (streamcore.ID, error) {
	id, err := newID.After(v.core.LastID(), now)
	if err != nil {
		return id, AddError(*newID, v.core.LastID(), err)
	}
	v.core.Append(id, fields)
	if trim.Strategy != streamcore.NoTrim {
		v.trim(trim)
	}
	v.waiting.added(id)
	return id, nil
}

// Prepare implements [engine.Op]. Most adds need no draft.
func (op *Add) Prepare(tx engine.Tx) (err error) {
	safe, ahead := lookAhead(tx)
	now := int64(tx.Now())
	var settled bool
	op.removed, settled = removedByLength(&op.Trim, ahead.length+1)
	op.drafted = !settled
	if op.drafted {
		run := func(v *Value) (err error) {
			op.Added, err = v.add(&op.ID, &op.Trim, op.Fields, now)
			return err
		}
		return op.prepare(tx, run, func(v *Value) { v.waiting.added(op.Added) })
	}
	op.Added, err = op.ID.After(ahead.last, now)
	if err != nil {
		return AddError(op.ID, ahead.last, err)
	}
	op.leaves = outlook{op.Added, ahead.length + 1 - op.removed}
	if op.removed > 0 && safe.Len() > 0 {
		op.Freed = safe.Size() / int64(safe.Len()) * int64(min(op.removed, safe.Len()))
	}
	return nil
}

// lookAhead returns the value, and the outlook that the pending operations will leave.
func lookAhead(tx engine.Tx) (*Value, outlook) {
	value, pending := tx.Pending()
	v := value.(*Value)
	for _, op := range slices.Backward(pending) {
		if ours, ok := op.(interface{ outlook() outlook }); ok {
			return v, ours.outlook()
		}
	}
	return v, outlookOf(v)
}

// removedByLength returns how many entries t takes from the front of a stream, if the
// stream's length alone settles all that t does.
func removedByLength(t *streamcore.Trim, length int) (removed int, settled bool) {
	if t.Strategy != streamcore.ByMaxLen {
		return 0, t.Strategy == streamcore.NoTrim
	}
	surplus := int(max(int64(length)-t.MaxLen, 0))
	return surplus, surplus == 0 || t.Policy == streamcore.KeepRef
}

// AppendRecord implements [engine.Op].
func (op *Add) AppendRecord(b []byte) []byte {
	if op.drafted {
		return op.edit.AppendRecord(b)
	}
	return streamcore.AppendAdd(b, op.Added, op.Fields, op.removed)
}

// Apply implements [engine.Op].
func (op *Add) Apply(value engine.Value) error {
	if op.drafted {
		return op.edit.Apply(value)
	}
	v := value.(*Value)
	v.core.Append(op.Added, op.Fields)
	v.core.RemoveFirst(op.removed)
	v.waiting.added(op.Added)
	return nil
}
