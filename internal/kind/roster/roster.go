// Package roster is the kind of value that numbers users' names in order of first sight.
// A number is given out once. A name that is forgotten leaves its number with no name.
package roster

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/job"
	"github.com/footfall/footfall/internal/kind/attendance"
	"github.com/footfall/footfall/internal/kind/roster/internal/names"
	"github.com/footfall/footfall/internal/snapshot"
)

// Kind is this kind, for an engine.
var Kind = &engine.Kind{
	Letter: 'r',
	Name:   "roster",
	New:    func() engine.Value { return new(roster) },
	Decode: decode,
}

// Spec is how a streak.MemoryRosterStore keeps this kind.
var Spec = job.Spec[Reader]{Kind: Kind, Local: Local, Name: "streak.MemoryRosterStore", Magic: "FFRO"}

// Package streak exports these, as ErrRosterFull and ErrConflict.
var (
	ErrFull     = errors.New("the roster is full")
	ErrConflict = errors.New("the rosters disagree")
)

// Limit is how many numbers a roster has.
const Limit = names.Max

// limit is Limit, unless a test has lowered it.
var limit = Limit

// maxNameBytes is the longest name that a roster takes.
const maxNameBytes = 64 << 10

// ValidateName refuses a name that is too long.
func ValidateName(user string) error {
	if len(user) > maxNameBytes {
		return fmt.Errorf("%w %.40q: it has %d bytes, above %d", attendance.ErrUser, user, len(user), maxNameBytes)
	}
	return nil
}

// An Entry is a number and its name.
type Entry struct {
	ID    int64
	User  string
	Known bool // false if the number was forgotten, or never given out
}

func entryOf(list *names.List, id int64) Entry {
	name, known := list.Name(id)
	return Entry{id, string(name), known}
}

type roster struct {
	engine.Plain
	index names.Index
	lost  int64 // numbers that were skipped, as a damaged file had lost their names
}

func (ro *roster) Empty() bool { return ro.index.Len() == 0 }
func (ro *roster) Size() int64 { return ro.index.Len() + ro.index.Bytes() }

// Len returns, in constant time, how many numbers a value of this kind has given out.
func Len(v engine.Value) int64 { return v.(*roster).index.Len() }

// maxLost bounds the memory that a few bytes of a file can ask for.
const maxLost = 1 << 22

// skipTo makes id the next number. There is a gap only in what is salvaged from a damaged file,
// and the numbers in it must not be given out again.
func (ro *roster) skipTo(id int64) error {
	gap := id - ro.index.Len()
	if gap < 0 || gap > maxLost-ro.lost || id >= Limit {
		return fmt.Errorf("%w: number %d comes in place of %d", snapshot.ErrCorrupt, id, ro.index.Len())
	}
	ro.lost += gap
	for range gap {
		ro.index.Skip()
	}
	return nil
}

// A piece is its first number, and then names in order.
func (ro *roster) Freeze() engine.Frozen {
	list := ro.index.Snapshot()
	return func(emit func([]byte) error) error {
		var piece []byte
		for id := int64(0); id < list.Len(); {
			piece = binary.AppendUvarint(piece[:0], uint64(id))
			for ; id < list.Len() && len(piece) < engine.PieceSize; id++ {
				name, known := list.Name(id)
				piece = appendName(piece, name, known)
			}
			if err := emit(piece); err != nil {
				return err
			}
		}
		return nil
	}
}

func (ro *roster) Load(piece []byte) error {
	r := snapshot.NewReader(piece)
	if err := ro.skipTo(int64(min(r.Uvarint(), uint64(Limit)))); err != nil {
		return err
	}
	for r.OK() && r.Len() > 0 {
		ro.loadName(r)
	}
	return r.Finish()
}

func (ro *roster) loadName(r *snapshot.Reader) {
	name, known := readName(r)
	switch {
	case ro.index.Len() == Limit:
		r.Failf("it has more than %d numbers", Limit)
	case known:
		ro.index.Append(name)
	default:
		ro.index.Skip()
	}
}

func (ro *roster) Loaded() error {
	if !ro.index.Build() {
		return fmt.Errorf("%w: a name has two numbers", snapshot.ErrCorrupt)
	}
	return nil
}

// appendName appends a name after its length plus one, or zero for a number with no name.
func appendName[T string | []byte](b []byte, name T, known bool) []byte {
	if !known {
		return append(b, 0)
	}
	return append(binary.AppendUvarint(b, uint64(len(name))+1), name...)
}

func readName(r *snapshot.Reader) (name []byte, known bool) {
	size := r.Uvarint()
	if size == 0 {
		return nil, false
	}
	if size-1 > maxNameBytes {
		r.Failf("a name has %d bytes", size-1)
		return nil, false
	}
	return r.Next(int(size - 1)), true
}
