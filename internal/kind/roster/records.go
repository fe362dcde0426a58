package roster

import (
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/snapshot"
)

// docs/formats.md has the layouts.
const (
	opReleasedEnrol  = 1
	opReleasedForget = 2
	opReleasedMerge  = 3
	opPut            = 4
)

func decode(record []byte) (engine.Op, error) {
	r := snapshot.NewReader(record)
	var op engine.Op
	switch opcode := r.Byte(); opcode {
	case opReleasedEnrol:
		op = &releasedEnrol{user: r.Text()}
	case opReleasedForget:
		op = &releasedForget{user: r.Text()}
	case opReleasedMerge:
		op = readReleasedMerge(r)
	case opPut:
		op = readDecision(r)
	default:
		return nil, engine.UnknownOpcode(opcode)
	}
	return op, r.Finish()
}

func readDecision(r *snapshot.Reader) *decision {
	d := new(decision)
	d.changes = d.one[:0]
	for r.OK() && r.Len() > 0 {
		id := int64(min(r.Uvarint(), uint64(Limit)))
		name, known := readName(r)
		d.changes = append(d.changes, Entry{id, string(name), known})
	}
	return d
}

// The rest is what version 2 files have. Such a record was logged before it was judged, so
// its rule runs again here, and what the rule refuses is no damage.

type released struct{ engine.Head }

func (*released) AppendRecord(b []byte) []byte { return b }

type releasedEnrol struct {
	released
	user string
}

func (op *releasedEnrol) Apply(v engine.Value) error {
	ro := v.(*roster)
	ro.mergeAsReleased(Entry{ro.index.Len(), op.user, true})
	return nil
}

type releasedForget struct {
	released
	user string
}

func (op *releasedForget) Apply(v engine.Value) error {
	index := &v.(*roster).index
	if id, known := index.Find(op.user); known {
		index.Forget(id)
	}
	return nil
}

// A releasedMerge stops at the first entry that it refuses, and keeps those before it.
type releasedMerge struct {
	released
	entries []Entry
}

func readReleasedMerge(r *snapshot.Reader) *releasedMerge {
	op := new(releasedMerge)
	for r.OK() && r.Len() > 0 {
		op.entries = append(op.entries, Entry{ID: r.Varint(), User: r.Text(), Known: r.Byte() != 0})
	}
	return op
}

func (op *releasedMerge) Apply(v engine.Value) error {
	for _, e := range op.entries {
		if !v.(*roster).mergeAsReleased(e) {
			break
		}
	}
	return nil
}

// mergeAsReleased differs from an [Import] in that an entry with no name erases one.
func (ro *roster) mergeAsReleased(e Entry) (accepted bool) {
	next := ro.index.Len()
	switch {
	case e.ID < 0 || e.ID >= Limit || e.ID > next || ValidateName(e.User) != nil:
		return false
	case e.ID < next && e.Known:
		held, named := ro.index.Name(e.ID)
		return !named || string(held) == e.User
	}
	return ro.put(e) == nil
}

var snapshotFormat = snapshot.Format{Name: Spec.Name, Magic: Spec.Magic, Version: 1}

func (ro *roster) LoadSnapshot(data []byte) error {
	err := snapshotFormat.Decode(data, func(r *snapshot.Reader) {
		for n := r.Count(1); n > 0 && r.OK(); n-- {
			ro.loadName(r)
		}
	})
	if err != nil {
		return err
	}
	return ro.Loaded()
}
