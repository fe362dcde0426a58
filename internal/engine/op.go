package engine

import (
	"context"
	"encoding/binary"
	"time"

	"github.com/footfall/footfall/internal/snapshot"
)

// An Op is one change to one value. It is a pointer to a struct that embeds a
// [Head], has its input in some fields, and gets its results in others. Its input
// has been checked. The results mean something only once its write has returned nil,
// since a write can prepare and apply it more than once.
type Op interface {
	head() *Head

	// Repeats reports whether the operation would leave v as it is, and if so sets its
	// results. A write whose operations all repeat needs no disk. False is always right.
	Repeats(v Value) bool

	// Prepare decides whatever depends on the value, or refuses the write. It changes
	// no value but a draft.
	Prepare(tx Tx) error

	// AppendRecord appends an opcode and what was decided, and nothing for an operation
	// that a crash may forget. A record means the same for ever.
	AppendRecord(dst []byte) []byte

	// Apply makes the change, as it does when the record is replayed. It fails only for
	// a record that is damaged.
	Apply(v Value) error
}

// A Head is what the engine knows of every operation.
type Head struct {
	Key Key

	// Now is the present by a job's own clock, if its value can expire in parts. The
	// engine then frees those parts after the write.
	Now Deadline

	// Freed estimates how much smaller the operation makes the saved value. Prepare
	// may set it.
	Freed int64

	Sources  []Key // other values that Prepare reads, through [Tx.Source]
	Clocked  bool  // Prepare calls [Tx.Now]
	Replaces bool  // Apply gets an empty value, and the name loses its expiry

	expired bool // the name had expired, so the write deletes it first
	slot    *slot
}

func (h *Head) head() *Head { return h }

// HeadOf returns an operation's head.
func HeadOf(op Op) *Head { return op.head() }

// Repeats implements [Op].
func (*Head) Repeats(Value) bool { return false }

// Prepare implements [Op], for an operation that has nothing to decide.
func (*Head) Prepare(Tx) error { return nil }

// A Writer is a home, as an operation needs it.
type Writer interface {
	// Write applies all of ops or none. A refusal by one of them is an [*OpError].
	Write(ctx context.Context, ops ...Op) error
}

// The opcodes of the operations that work on any name.
const (
	opDelete = 0xF0
	opExpire = 0xF1 // a deadline
)

// Delete removes a name, whatever its kind. Its key is an [AnyKey].
type Delete struct {
	Head
	Was bool
}

// Prepare implements [Op].
func (op *Delete) Prepare(Tx) error {
	op.Freed, op.Replaces = op.slot.savedSize(), true
	return nil
}

// AppendRecord implements [Op].
func (*Delete) AppendRecord(b []byte) []byte { return append(b, opDelete) }

// Apply implements [Op]. The change is to the name, so [state.apply] makes it.
func (*Delete) Apply(Value) error { return nil }

// Expire sets when a name expires, if it exists. Its key is an [AnyKey].
type Expire struct {
	Head
	TTL     time.Duration // above zero
	Persist bool          // in place of TTL: it never expires

	Was bool // the name existed
	Had bool // and had an expiry

	at Deadline
}

// NewExpire returns the operation that is EXPIRE, for a ttl above zero.
func NewExpire(ttl time.Duration) Expire {
	return Expire{Head: Head{Clocked: true}, TTL: ttl}
}

// Prepare implements [Op].
func (op *Expire) Prepare(tx Tx) error {
	op.at = Never
	if !op.Persist {
		whole := (op.TTL-1)/time.Millisecond + 1
		op.at = tx.Now() + Deadline(whole)
	}
	return nil
}

// AppendRecord implements [Op].
func (op *Expire) AppendRecord(b []byte) []byte {
	return binary.AppendVarint(append(b, opExpire), int64(op.at))
}

// Apply implements [Op]. The change is to the name, so [state.apply] makes it.
func (*Expire) Apply(Value) error { return nil }

// A touch does nothing of its own. Like any write, it deletes a name that has expired.
type touch struct{ Head }

func (*touch) AppendRecord(b []byte) []byte { return b }
func (*touch) Apply(Value) error            { return nil }

func decodeNameOp(record []byte) (op Op, err error) {
	r := snapshot.NewReader(record)
	switch opcode := r.Byte(); opcode {
	case opDelete:
		op = new(Delete)
	case opExpire:
		op = &Expire{at: Deadline(r.Varint())}
	default:
		return nil, UnknownOpcode(opcode)
	}
	return op, r.Finish()
}
