package roster

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/attendance"
	"github.com/footfall/footfall/internal/snapshot"
)

// Enrol gives a user the next number, unless they have one. If that would be [Limit], it is
// refused with [ErrFull].
type Enrol struct {
	decision
	User string // passes ValidateName

	ID int64 // the result: the user's number
}

// Repeats implements [engine.Op].
func (op *Enrol) Repeats(v engine.Value) (known bool) {
	op.ID, known = v.(*roster).index.Find(op.User)
	return known
}

// Prepare implements [engine.Op].
func (op *Enrol) Prepare(tx engine.Tx) error {
	o := outlookOf(tx)
	op.changes = op.one[:0]
	var known bool
	if op.ID, known = o.find(op.User); known {
		return nil
	}
	if op.ID = o.len(); op.ID >= limit {
		return fmt.Errorf("%w: no number is left for %.40q", ErrFull, op.User)
	}
	op.changes = append(op.changes, Entry{op.ID, op.User, true})
	return nil
}

// Forget erases a user's name. Their number stays given out.
type Forget struct {
	decision
	User string

	Was bool // the result: they had a number
}

// Repeats implements [engine.Op].
func (op *Forget) Repeats(v engine.Value) bool {
	_, op.Was = v.(*roster).index.Find(op.User)
	return !op.Was
}

// Prepare implements [engine.Op].
func (op *Forget) Prepare(tx engine.Tx) error {
	op.changes, op.Freed = op.one[:0], 0
	var id int64
	if id, op.Was = outlookOf(tx).find(op.User); op.Was {
		op.changes, op.Freed = append(op.changes, Entry{ID: id}), int64(len(op.User))+1
	}
	return nil
}

// Import merges another roster's entries in, so doing it again changes nothing. It never
// erases a name or brings one back. If one entry is refused, all are.
//
//	the entry's number is   the entry has a name                 it has none
//	beyond the next         ErrConflict                          ErrConflict
//	the next                added; ErrConflict if the name       the number is used up
//	                        has a number
//	held by a name          ErrConflict unless it is that name   ErrConflict
//	forgotten               nothing changes                      nothing changes
//
// The last ErrConflict is because nothing shows that the two rosters meant the same user. Entries
// that fail [Import.Validate] are refused first.
type Import struct {
	decision
	Entries []Entry
}

// Validate refuses entries whose numbers do not rise, or that no roster can have.
func (op *Import) Validate() error {
	last := int64(-1)
	for _, e := range op.Entries {
		switch {
		case e.ID <= last:
			return fmt.Errorf("%w %d: it must be above %d", attendance.ErrUser, e.ID, last)
		case e.ID >= limit:
			return fmt.Errorf("%w: it has no number %d", ErrFull, e.ID)
		}
		if err := ValidateName(e.User); err != nil {
			return err
		}
		last = e.ID
	}
	return nil
}

// Repeats implements [engine.Op].
func (op *Import) Repeats(v engine.Value) bool {
	added, err := op.newEntries(outlook{safe: v.(*roster)})
	return err == nil && len(added) == 0
}

// Prepare implements [engine.Op].
func (op *Import) Prepare(tx engine.Tx) (err error) {
	op.changes, err = op.newEntries(outlookOf(tx))
	return err
}

// newEntries returns the entries whose numbers are not given out yet, unless any is refused.
func (op *Import) newEntries(o outlook) ([]Entry, error) {
	if err := op.Validate(); err != nil {
		return nil, err
	}
	next, added := o.len(), op.Entries
	for ; len(added) > 0 && added[0].ID < next; added = added[1:] {
		e := added[0]
		switch held := o.entry(e.ID); {
		case held.Known && !e.Known:
			return nil, fmt.Errorf("%w: number %d is %.40q, but the source has forgotten it", ErrConflict, e.ID, held.User)
		case held.Known && held.User != e.User:
			return nil, fmt.Errorf("%w: number %d is %.40q, not %.40q", ErrConflict, e.ID, held.User, e.User)
		}
	}
	numbers := make(map[string]int64, len(added))
	for _, e := range added {
		if e.ID != next {
			return nil, fmt.Errorf("%w: number %d comes before %d is given out", ErrConflict, e.ID, next)
		}
		next++
		if !e.Known {
			continue
		}
		id, taken := numbers[e.User]
		if !taken {
			id, taken = o.find(e.User)
		}
		if taken {
			return nil, fmt.Errorf("%w: %.40q is number %d, not %d", ErrConflict, e.User, id, e.ID)
		}
		numbers[e.User] = e.ID
	}
	return added, nil
}

// A decision is what an operation has decided to do, and is all that its record holds.
type decision struct {
	engine.Head

	// Each change either gives out the next number, or takes the name from an earlier one. Their
	// numbers rise.
	changes []Entry
	one     [1]Entry // room for most
}

func (d *decision) decided() []Entry { return d.changes }

// AppendRecord implements [engine.Op].
func (d *decision) AppendRecord(b []byte) []byte {
	if len(d.changes) == 0 {
		return b
	}
	b = append(b, opPut)
	for _, e := range d.changes {
		b = appendName(binary.AppendUvarint(b, uint64(e.ID)), e.User, e.Known)
	}
	return b
}

// Apply implements [engine.Op].
func (d *decision) Apply(v engine.Value) error {
	for _, e := range d.changes {
		if err := v.(*roster).put(e); err != nil {
			return err
		}
	}
	return nil
}

func (ro *roster) put(e Entry) error {
	if !e.Known && e.ID < ro.index.Len() {
		ro.index.Forget(e.ID)
		return nil
	}
	if err := ro.skipTo(e.ID); err != nil {
		return err
	}
	if !e.Known {
		ro.index.Skip()
		return nil
	}
	if id, taken := ro.index.Find(e.User); taken {
		return fmt.Errorf("%w: %.40q is number %d and %d", snapshot.ErrCorrupt, e.User, id, e.ID)
	}
	ro.index.Add(e.User)
	return nil
}

// An outlook is a roster as the pending writes will leave it.
type outlook struct {
	safe    *roster
	pending []engine.Op
}

func outlookOf(tx engine.Tx) outlook {
	v, pending := tx.Pending()
	return outlook{v.(*roster), pending}
}

// changes yields those of the pending writes, the last first.
func (o outlook) changes(yield func(Entry) bool) {
	for _, op := range slices.Backward(o.pending) {
		for _, e := range slices.Backward(op.(interface{ decided() []Entry }).decided()) {
			if !yield(e) {
				return
			}
		}
	}
}

func (o outlook) len() int64 {
	n := o.safe.index.Len()
	for e := range o.changes {
		n = max(n, e.ID+1)
	}
	return n
}

func (o outlook) entry(id int64) Entry {
	for e := range o.changes {
		if e.ID == id {
			return e
		}
	}
	return entryOf(&o.safe.index.List, id)
}

func (o outlook) find(user string) (id int64, known bool) {
	id, known = o.safe.index.Find(user)
	for e := range o.changes {
		if e.Known && e.User == user {
			id, known = e.ID, true
			break
		}
	}
	for e := range o.changes {
		if e.ID == id && !e.Known {
			return 0, false
		}
	}
	return id, known
}
