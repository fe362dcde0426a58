// Package kindtest holds the checks of a kind's records and pieces.
package kindtest

import (
	"errors"
	"slices"
	"testing"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/snapshot"
)

// Pieces returns the saved form of a value.
func Pieces(t testing.TB, v engine.Value) (pieces []string) {
	t.Helper()
	err := v.Freeze()(func(piece []byte) error {
		pieces = append(pieces, string(piece))
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return pieces
}

// Replay returns the value that some records make.
func Replay(t testing.TB, kind *engine.Kind, records ...string) engine.Value {
	t.Helper()
	v := kind.New()
	for _, record := range records {
		op, err := kind.Decode([]byte(record))
		if err == nil {
			err = op.Apply(v)
		}
		if err != nil {
			t.Fatalf("record %q: %v", record, err)
		}
	}
	return v
}

// FuzzRecord applies arbitrary records to the value that the seeds make.
func FuzzRecord(f *testing.F, kind *engine.Kind, seeds ...string) {
	fuzz(f, kind, seeds, func(t *testing.T, record []byte) (engine.Value, error) {
		op, err := kind.Decode(record)
		if err != nil {
			return nil, err
		}
		v := Replay(t, kind, seeds...)
		return v, op.Apply(v)
	})
}

// FuzzPiece loads arbitrary pieces.
func FuzzPiece(f *testing.F, kind *engine.Kind, seeds ...string) {
	fuzz(f, kind, seeds, func(_ *testing.T, piece []byte) (engine.Value, error) {
		v := kind.New()
		return v, v.Load(piece)
	})
}

// FuzzSnapshot loads arbitrary bodies in the frame of an older format, as a fuzzer would
// never get past the checksum. The seed is a whole snapshot, whose version is used.
func FuzzSnapshot(f *testing.F, kind *engine.Kind, format snapshot.Format, seed []byte) {
	var body string
	if err := format.Decode(seed, func(r *snapshot.Reader) { body = string(r.Next(r.Len())) }); err != nil {
		f.Fatal(err)
	}
	format.Version = snapshot.VersionOf(seed)
	fuzz(f, kind, []string{body}, func(_ *testing.T, body []byte) (engine.Value, error) {
		v := kind.New()
		return v, v.LoadSnapshot(format.Append(nil, func(b []byte) []byte { return append(b, body...) }))
	})
}

// fuzz checks that whatever load accepts can be saved and loaded again unchanged.
func fuzz(f *testing.F, kind *engine.Kind, seeds []string, load func(*testing.T, []byte) (engine.Value, error)) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := load(t, data)
		if errors.Is(err, snapshot.ErrCorrupt) || errors.Is(err, snapshot.ErrVersion) {
			return
		}
		if err != nil {
			t.Fatalf("the error is of no known sort: %v", err)
		}
		saved, again := Pieces(t, v), kind.New()
		for _, piece := range saved {
			if err := again.Load([]byte(piece)); err != nil {
				t.Fatalf("loading what was just saved: %v", err)
			}
		}
		if !slices.Equal(Pieces(t, again), saved) || again.NextExpiry() != v.NextExpiry() {
			t.Fatal("saving and loading changed the value")
		}
	})
}
