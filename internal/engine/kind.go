package engine

import (
	"fmt"
	"hash/maphash"
	"math/bits"
	"strings"

	"github.com/footfall/footfall/internal/snapshot"
)

// A Kind is one sort of value, such as an index or the streaks.
type Kind struct {
	Letter byte   // from 'a' to 'z'; files hold it, so it never changes
	Name   string // for errors and listings

	// Named kinds share one set of names, as Redis's types do: a name has one kind,
	// and can be deleted or given an expiry. The others are jobs.
	Named bool

	// Shared is for values that lock themselves, and whose operations need no
	// Prepare. In memory, several are then applied at once.
	Shared bool

	// New returns an empty value. It must be cheap, as reading a missing value calls it.
	New func() Value

	// Decode undoes [Op.AppendRecord]. The operation may keep record until it has been
	// applied. Opcodes from 0xF0 up are the engine's own.
	Decode func(record []byte) (Op, error)

	// Unpack undoes [Value.Pack], or fails with snapshot.ErrCorrupt. It is nil if that
	// never succeeds.
	Unpack func(packed string) (Value, error)
}

// anyKind stands for whichever kind a name has.
var anyKind = &Kind{Letter: '*', Name: "any", Named: true, Decode: decodeNameOp}

// A Value is what an engine holds under one key. It is changed only under its key's
// lock, and read under the shared side of that lock, unless its kind is Shared. One
// that is empty is dropped. Embed [Plain] for the methods that a kind has no use for.
type Value interface {
	// Empty reports, in constant time, whether the value is as a new one is.
	Empty() bool

	// Size estimates, in constant time, how many bytes the saved value takes.
	Size() int64

	// Freeze fixes the value as it is now, quickly. The result is then called once,
	// with no lock held, while writes go on.
	Freeze() Frozen

	// Load takes the next piece that a Frozen gave, and keeps none of its bytes. Loaded
	// follows the last.
	Load(piece []byte) error
	Loaded() error

	// LoadSnapshot fills a new value from a version 2 journal.
	LoadSnapshot(data []byte) error

	// Clone returns a copy that can be changed. Only named values, and those whose
	// operations call [Tx.Ahead] or [Tx.Draft], need it.
	Clone() Value

	// DraftLife returns for how many operations a clone is worth keeping up to date,
	// to spare making another.
	DraftLife() int

	// Pack appends the whole of a small value, so that it can be kept as bytes.
	Pack(dst []byte) (packed []byte, isSmall bool)

	// NextExpiry returns, in constant time, a time before which no part of the value expires.
	NextExpiry() Deadline

	// Expired returns an operation that frees a bounded amount of what has expired, or
	// nil if there is none. It is called under the key's lock. See [SweepBytes].
	Expired(now Deadline) Op

	// Expiring is called when the value's name is given an expiry, or loses it.
	Expiring()

	// Drop is called when the value is deleted or replaced, or its engine is closed.
	Drop()
}

// A Frozen hands out a value in pieces, until emit fails. Each piece is lent. Keep
// them to about [PieceSize], and let each be loaded without the others: a load then
// needs little memory beyond the value, and damage to a file costs only some pieces.
type Frozen func(emit func(piece []byte) error) error

// PieceSize is a good size for a piece of a saved value.
const PieceSize = 64 << 10

// Plain has the methods of a [Value] that many kinds have no use for.
type Plain struct{}

// Loaded implements [Value].
func (Plain) Loaded() error { return nil }

// LoadSnapshot implements [Value], for a kind that is newer than version 2.
func (Plain) LoadSnapshot([]byte) error {
	return fmt.Errorf("%w: no such file has this kind", snapshot.ErrCorrupt)
}

// Clone implements [Value], for a job that never needs it.
func (Plain) Clone() Value { return nil }

// DraftLife implements [Value].
func (Plain) DraftLife() int { return 0 }

// Pack implements [Value].
func (Plain) Pack(dst []byte) ([]byte, bool) { return dst, false }

// NextExpiry implements [Value].
func (Plain) NextExpiry() Deadline { return Never }

// Expired implements [Value].
func (Plain) Expired(Deadline) Op { return nil }

// Expiring implements [Value].
func (Plain) Expiring() {}

// Drop implements [Value].
func (Plain) Drop() {}

// A Key says which value an operation or a read is about. Make one with [Kind.Key].
type Key struct {
	Kind  *Kind
	Space Space
	Name  string // empty for a job that a space has one of

	hash uint64 // the same for every named kind
}

var seed = maphash.MakeSeed()

// Key returns the key of a value of kind k.
func (k *Kind) Key(space Space, name string) Key {
	hash := maphash.String(seed, name)
	if space != "" {
		hash ^= bits.RotateLeft64(maphash.String(seed, string(space)), 1)
	}
	if !k.Named {
		hash += uint64(k.Letter) // so one space's jobs never share a stripe
	}
	return Key{k, space, name, hash}
}

// AnyKey returns the key of a name, whatever its kind.
func AnyKey(space Space, name string) Key { return anyKind.Key(space, name) }

// A place is where a key's value is kept. All named kinds share the place of a name.
type place struct {
	space Space
	name  string
	job   *Kind // nil for a name
}

func (k *Key) place() place {
	if k.Kind.Named {
		return place{k.Space, k.Name, nil}
	}
	return place{k.Space, k.Name, k.Kind}
}

// String describes the key for a person.
func (k Key) String() string {
	text := k.Kind.Name
	if k.Kind.Named || k.Name != "" {
		text = fmt.Sprintf("%s %.100q", text, k.Name)
	}
	if k.Space != "" {
		text += " in " + strings.TrimSuffix(string(k.Space), ":")
	}
	return text
}

// isOf is p == key.place(), without making that.
func (p *place) isOf(key *Key) bool {
	sameKind := p.job == key.Kind || p.job == nil && key.Kind.Named
	return sameKind && p.name == key.Name && p.space == key.Space
}
