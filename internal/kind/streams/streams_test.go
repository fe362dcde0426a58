package streams

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/footfall/footfall/internal/streamcore"
)

// sample has entries of two shapes, a deletion, and groups with and without consumers.
func sample(entries int) *Value {
	v := newValue()
	for i := range entries {
		v.core.Append(streamcore.ID{Ms: uint64(1 + i)}, []string{fmt.Sprint("name", i/7%2), fmt.Sprint(i)})
	}
	v.core.CreateGroup("idle", streamcore.ID{Ms: 2}, streamcore.Unknown)
	g := v.core.CreateGroup("busy", streamcore.ID{}, 0)
	g.ReadNew("a", entries/2, false, 1000)
	g.ReadNew("b", 1, false, 2000)
	g.CreateConsumer("c", 3000)
	v.core.Delete(streamcore.ID{Ms: 1}, streamcore.KeepRef)
	return v
}

func piecesOf(v *Value, size int) (pieces [][]byte) {
	_ = v.core.WritePieces(size, func(piece []byte) error {
		pieces = append(pieces, bytes.Clone(piece))
		return nil
	})
	return pieces
}

func load(t *testing.T, pieces [][]byte) *Value {
	t.Helper()
	v := newValue()
	for _, piece := range pieces {
		lent := bytes.Clone(piece)
		if err := v.Load(lent); err != nil {
			t.Fatal(err)
		}
		clear(lent)
	}
	return v
}

func TestPiecesLoadWholeOrWithAnyOneLost(t *testing.T) {
	const size = 200
	v := sample(500)
	pieces := piecesOf(v, size)
	if !bytes.Equal(Encode(nil, load(t, pieces).core), Encode(nil, v.core)) {
		t.Error("the loaded stream differs")
	}
	for i, piece := range pieces {
		if len(piece) > 2*size {
			t.Errorf("piece %d has %d bytes", i, len(piece))
		}
		if n := load(t, slices.Delete(slices.Clone(pieces), i, i+1)).Len(); n < v.Len()-size/4 {
			t.Errorf("without piece %d, only %d entries are left", i, n)
		}
	}
}

func TestSavingStopsAtAnError(t *testing.T) {
	calls := 0
	err := sample(500).core.WritePieces(100, func([]byte) error { calls++; return ErrClosed })
	if calls != 1 || !errors.Is(err, ErrClosed) {
		t.Errorf("got %d calls and error %v", calls, err)
	}
}

func TestGroups(t *testing.T) {
	want := []GroupStats{{Name: "busy", Lag: 4, Pending: 6, OldestID: streamcore.ID{Ms: 1}}, {Name: "idle", Lag: 8}}
	if got := sample(10).Groups(); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// wantSound checks that a value which took arbitrary bytes can be saved and loaded.
func wantSound(t *testing.T, v *Value) {
	if !bytes.Equal(Encode(nil, load(t, piecesOf(v, 50)).core), Encode(nil, v.core)) {
		t.Error("the loaded stream differs")
	}
}

func FuzzLoad(f *testing.F) {
	pieces := piecesOf(sample(10), 1000)
	for _, piece := range pieces {
		f.Add(pieces[0], piece)
	}
	f.Fuzz(func(t *testing.T, first, second []byte) {
		if v := newValue(); v.Load(first) == nil && v.Load(second) == nil {
			wantSound(t, v)
		}
	})
}

func FuzzDecode(f *testing.F) {
	var recorder streamcore.Recorder
	v := sample(10)
	v.core.RecordTo(&recorder)
	v.core.Group("busy").ReadNew("d", 2, false, 4000)
	f.Add(recorder.Take())
	f.Add(streamcore.AppendAdd(nil, streamcore.ID{Ms: 99}, []string{"k", "v"}, 2))
	f.Add(Encode(nil, v.core))
	f.Fuzz(func(t *testing.T, record []byte) {
		op, err := decode(record)
		if v := sample(10); err == nil && op.Apply(v) == nil {
			wantSound(t, v)
		}
	})
}
