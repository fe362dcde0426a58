package roster

import (
	"encoding/binary"
	"errors"
	"slices"
	"strconv"
	"testing"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/snapshot"
)

func named(id int64, user string) Entry { return Entry{id, user, true} }

// entriesOf also checks that each name is found.
func entriesOf(t *testing.T, ro *roster) (entries []Entry) {
	t.Helper()
	for id := range ro.index.Len() {
		e := entryOf(&ro.index.List, id)
		if found, ok := ro.index.Find(e.User); e.Known && (!ok || found != id) {
			t.Fatalf("%v is found as %d, %v", e, found, ok)
		}
		entries = append(entries, e)
	}
	return entries
}

func piecesOf(ro *roster) (pieces [][]byte) {
	_ = ro.Freeze()(func(piece []byte) error { // which cannot fail
		pieces = append(pieces, slices.Clone(piece))
		return nil
	})
	return pieces
}

func load(pieces ...[]byte) (*roster, error) {
	ro := new(roster)
	for _, piece := range pieces {
		if err := ro.Load(piece); err != nil {
			return nil, err
		}
	}
	return ro, ro.Loaded()
}

func writer(t *testing.T) func(...engine.Op) error {
	ref := engine.NewSingle(Kind, Spec.Name, Spec.Magic)
	return func(ops ...engine.Op) error {
		for _, op := range ops {
			engine.HeadOf(op).Key = ref.Key
		}
		return ref.Engine.Write(t.Context(), ops...)
	}
}

func TestOperationsSeeThoseThatArePending(t *testing.T) {
	write := writer(t)
	ann, again, back, bob := &Enrol{User: "ann"}, &Enrol{User: "ann"}, &Enrol{User: "ann"}, &Enrol{User: "bob"}
	gone, goneAgain := &Forget{User: "ann"}, &Forget{User: "ann"}
	merge := &Import{Entries: []Entry{{ID: 0}, named(1, "ann"), named(2, "bob")}}
	err := write(ann, again, gone, goneAgain, back, merge, bob)
	if got := []int64{ann.ID, again.ID, back.ID, bob.ID}; err != nil || !slices.Equal(got, []int64{0, 0, 1, 2}) || !gone.Was || goneAgain.Was {
		t.Errorf("the numbers are %v, and the Forgets gave %v and %v: %v", got, gone.Was, goneAgain.Was, err)
	}
	if err := write(&Enrol{User: "cy"}, &Import{Entries: []Entry{named(3, "di")}}); !errors.Is(err, ErrConflict) {
		t.Errorf("a number that was being given out was imported: %v", err)
	}
}

func TestAFullRosterRefusesNewUsers(t *testing.T) {
	defer func() { limit = Limit }()
	limit = 2
	write, ann := writer(t), &Enrol{User: "ann"}
	if err := write(&Enrol{User: "gone"}, ann, &Forget{User: "gone"}); err != nil {
		t.Fatal(err)
	}
	for _, op := range []engine.Op{&Enrol{User: "bob"}, &Import{Entries: []Entry{named(2, "bob")}}} {
		if err := write(op); !errors.Is(err, ErrFull) {
			t.Errorf("a new user got error %v", err)
		}
	}
	if err := write(ann); ann.ID != 1 || err != nil {
		t.Errorf("an old user got %d, %v", ann.ID, err)
	}
}

func TestALostPieceLeavesItsNumbersUsedUp(t *testing.T) {
	ro := new(roster)
	for i := range 30_000 {
		ro.index.Add(strconv.Itoa(i))
	}
	ro.index.Forget(29_000)
	pieces, want := piecesOf(ro), entriesOf(t, ro)
	if whole, err := load(pieces...); err != nil || !slices.Equal(entriesOf(t, whole), want) || whole.Size() != ro.Size() {
		t.Fatalf("it loads as another roster: %v", err)
	}
	kept, _ := binary.Uvarint(pieces[1])
	for id := range int64(kept) {
		want[id] = Entry{ID: id}
	}
	if rest, err := load(pieces[1:]...); err != nil || !slices.Equal(entriesOf(t, rest), want) {
		t.Errorf("without its first piece, it loads as another roster: %v", err)
	}
	if _, err := load(pieces[0], pieces[0]); !errors.Is(err, snapshot.ErrCorrupt) {
		t.Errorf("with a piece twice: %v", err)
	}
}

func releasedMergeRecord(entries ...Entry) []byte {
	b := []byte{opReleasedMerge}
	for _, e := range entries {
		b = append(snapshot.AppendText(binary.AppendVarint(b, e.ID), e.User), map[bool]byte{true: 1}[e.Known])
	}
	return b
}

var releasedRecords = [][]byte{
	[]byte("\x01\x03ann"), []byte("\x01\x03ann"), []byte("\x01\x03bob"), []byte("\x02\x03bob"), []byte("\x02\x02cy"),
	releasedMergeRecord(Entry{ID: 0}, named(1, "bob"), named(2, "cy"), named(3, "cy"), named(3, "di")),
}

func TestReleasedRecordsKeepTheirRules(t *testing.T) {
	ro := new(roster)
	for _, record := range releasedRecords {
		if op, err := decode(record); err != nil || op.Apply(ro) != nil {
			t.Fatalf("%q does not replay: %v", record, err)
		}
	}
	if got, want := entriesOf(t, ro), []Entry{{ID: 0}, {ID: 1}, named(2, "cy")}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// survives checks that a roster can be saved and loaded.
func survives(t *testing.T, ro *roster) {
	if ro.lost > 1000 {
		return // only slow
	}
	if loaded, err := load(piecesOf(ro)...); err != nil || !slices.Equal(entriesOf(t, loaded), entriesOf(t, ro)) {
		t.Errorf("it loads as another roster: %v", err)
	}
}

func FuzzRecord(f *testing.F) {
	for _, record := range releasedRecords {
		f.Add(record)
	}
	f.Add((&decision{changes: []Entry{{ID: 0}, named(1, "bob")}}).AppendRecord(nil))
	f.Fuzz(func(t *testing.T, record []byte) {
		ro := new(roster)
		ro.index.Add("ann")
		if op, err := decode(record); err == nil && op.Apply(ro) == nil {
			survives(t, ro)
		}
	})
}

// A piece and the body of a snapshot are both a number and then names.
func FuzzPieceAndSnapshot(f *testing.F) {
	f.Add([]byte("\x03\x04ann\x00\x01"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if ro, err := load(data); err == nil {
			survives(t, ro)
		}
		if ro := new(roster); ro.LoadSnapshot(snapshotFormat.Append(nil, func(b []byte) []byte { return append(b, data...) })) == nil {
			survives(t, ro)
		}
	})
}
