package indexes

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/snapshot"
	"github.com/footfall/footfall/internal/testkit/heap"
)

func describe(v *Value) string {
	var members []string
	for e, a := range v.core.Freeze().WithAttrs() {
		members = append(members, fmt.Sprintf("%s=%.0f%s", e.Member, e.Score, a.Unpack().Data))
	}
	return strings.Join(members, " ")
}

// history pins each opcode but that of a push, which the released files have.
var history = []struct{ record, after string }{
	{"\x01\x01a\x05", "a=5"},
	{"\x02\x01a\x06", "a=5"},
	{"\x02\x01b\x06", "a=5 b=6"},
	{"\x03\x01c\x07", "a=5 b=6"},
	{"\x03\x01a\x07", "b=6 a=7"},
	{"\x07\x01c\x08\x04\x01\x00\x00x", "b=6 a=7 c=8x"},
	{"\x08\x01b\x04\x01\x00\x00y", "b=6y a=7 c=8x"},
	{"\x04\x01c\x01\x01d\x02", "c=1x d=2 b=6y a=7"},
	{"\x05\x01b", "c=1x d=2 a=7"},
}

func TestRecordsKeepTheirMeaning(t *testing.T) {
	v := new(Value)
	for _, step := range history {
		op, err := decode([]byte(step.record))
		if err != nil || op.Apply(v) != nil || describe(v) != step.after {
			t.Fatalf("%q gives %s, %v; want %s", step.record, describe(v), err, step.after)
		}
		if put, ok := op.(*Put); ok && put.released {
			if got := op.AppendRecord(nil); got[0] != opPut {
				t.Errorf("a condition is logged, in %q", got)
			}
		} else if got := string(op.AppendRecord(nil)); got != step.record {
			t.Errorf("%q is written as %q", step.record, got)
		}
	}
}

func piecesOf(v *Value) (pieces [][]byte) {
	_ = v.Freeze()(func(piece []byte) error {
		pieces = append(pieces, bytes.Clone(piece))
		return nil
	})
	return pieces
}

// load lends each piece, and then spoils it.
func load(pieces ...[]byte) (*Value, error) {
	v := new(Value)
	var lent []byte
	for _, piece := range pieces {
		lent = append(lent[:0], piece...)
		if err := v.Load(lent); err != nil {
			return nil, err
		}
		clear(lent)
	}
	return v, v.Loaded()
}

func crowd(n int) *Value {
	r, v := rand.New(rand.NewPCG(1, 1)), new(Value)
	_, _ = v.index().AddAll(func(yield func(string, geo.Point) bool) {
		for i := range n {
			if !yield(fmt.Sprint("venue:", i), geo.Point{Lon: r.Float64(), Lat: r.Float64()}) {
				return
			}
		}
	})
	return v
}

func TestEachPieceLoadsWithoutTheOthers(t *testing.T) {
	v := crowd(80_000)
	pieces, want := piecesOf(v), describe(v)
	var parts []string
	for _, piece := range pieces {
		part, err := load(piece)
		if err != nil || len(piece) > 2*engine.PieceSize {
			t.Fatalf("a piece of %d bytes gives %v", len(piece), err)
		}
		parts = append(parts, describe(part))
	}
	if whole, err := load(pieces...); err != nil || describe(whole) != want || strings.Join(parts, " ") != want {
		t.Errorf("the pieces do not make up the index: %v", err)
	}
	slices.Reverse(pieces)
	if _, err := load(pieces...); !errors.Is(err, snapshot.ErrCorrupt) {
		t.Errorf("pieces out of order give %v", err)
	}
}

func TestLoadingMakesLittleGarbage(t *testing.T) {
	pieces := piecesOf(crowd(200_000))
	before := heap.Live()
	var v *Value
	allocated := heap.Allocated(func() { v, _ = load(pieces...) })
	live := heap.Live() - before
	runtime.KeepAlive(pieces)
	t.Logf("%d members in %d pieces: allocated %d bytes, and kept %d", v.Len(), len(pieces), allocated, live)
	if float64(allocated) > 1.4*float64(live) {
		t.Fail()
	}
}

func FuzzRecord(f *testing.F) {
	for _, step := range history {
		f.Add([]byte(step.record))
	}
	f.Add(NewPush(engine.Key{}, crowd(3).index()).AppendRecord(nil))
	f.Fuzz(func(t *testing.T, record []byte) {
		op, err := decode(record)
		if err != nil {
			return
		}
		v := crowd(3)
		if err := op.Apply(v); err != nil {
			t.Fatal(err)
		}
		survivesSaving(t, v)
	})
}

func FuzzPiece(f *testing.F) {
	f.Add([]byte("\x02\x01\x05\x01a\x00\x01\x01b\x04\x01\x00\x00x"))
	f.Add(piecesOf(crowd(5))[0])
	f.Fuzz(func(t *testing.T, piece []byte) {
		if v, err := load(piece); err == nil {
			survivesSaving(t, v)
		}
	})
}

func survivesSaving(t *testing.T, v *Value) {
	if again, err := load(piecesOf(v)...); err != nil || describe(again) != describe(v) {
		t.Fatalf("%s does not load as it was saved: %v", describe(v), err)
	}
}
