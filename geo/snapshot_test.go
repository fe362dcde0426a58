package geo

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"math"
	"reflect"
	"testing"

	"github.com/footfall/footfall/internal/testkit/snapshottest"
)

var goldenPoints = map[string]Point{
	"Palermo":    {13.361389338970184, 38.1155563954963},
	"":           {-179.99999731779099, -85.05112751263943},
	"角落\x00\xff": {180, MaxLat},
	"twin":       {180, MaxLat},
}

var goldenAttrs = map[string]Attrs{
	"Palermo": {Tags: []string{"port", "città"}, Numbers: map[string]float64{"rating": 4.5, "depth": math.Inf(-1)}, Data: "\x00{}"},
	"twin":    {Data: "d"},
}

func goldenIndex(t testing.TB) *Index {
	x := new(Index)
	if _, err := x.AddAll(maps.All(goldenPoints)); err != nil {
		t.Fatal(err)
	}
	for member, a := range goldenAttrs {
		if _, err := x.SetAttrs(member, a); err != nil {
			t.Fatal(err)
		}
	}
	return x
}

func TestGoldenSnapshots(t *testing.T) {
	for name, wantAttrs := range map[string]map[string]Attrs{"index-v1": nil, "index-v2": goldenAttrs} {
		var x Index
		if err := x.UnmarshalBinary(snapshottest.Golden(t, name)); err != nil || !maps.Equal(maps.Collect(x.All()), goldenPoints) {
			t.Errorf("%s: loaded %v, %v", name, maps.Collect(x.All()), err)
		}
		for member := range goldenPoints {
			if got, _ := x.Attrs(member); !reflect.DeepEqual(got, wantAttrs[member]) {
				t.Errorf("%s: %q has %+v", name, member, got)
			}
		}
	}
}

func TestAttrsEncoding(t *testing.T) {
	const saved = "\x01" + "\x02\x01b\x01a" + "\x01\x01n\x00\x00\x00\x00\x00\x00\xf0\x3f" + "data"
	want := Attrs{Tags: []string{"b", "a"}, Numbers: map[string]float64{"n": 1}, Data: "data"}
	if got, err := want.AppendBinary([]byte("prefix")); string(got) != "prefix"+saved || err != nil {
		t.Errorf("AppendBinary = %q, %v", got, err)
	}
	var got Attrs
	err := got.UnmarshalBinary([]byte(saved))
	cutErr, newerErr := got.UnmarshalBinary([]byte(saved[:12])), got.UnmarshalBinary([]byte("\x02"+saved[1:]))
	if err != nil || !errors.Is(cutErr, ErrCorrupt) || !errors.Is(newerErr, ErrVersion) || !reflect.DeepEqual(got, want) {
		t.Errorf("loaded %+v, with the errors %v, %v and %v", got, err, cutErr, newerErr)
	}
	if none, _ := (Attrs{Tags: []string{}}).MarshalBinary(); len(none) > 0 || got.UnmarshalBinary(none) != nil || got.Data != "" {
		t.Errorf("no attributes save as %q, and load as %+v", none, got)
	}
}

func TestSnapshotRefusesRepeatsAndDisorder(t *testing.T) {
	for body, want := range map[string]error{
		"\x00\x02\x05\x01a\x00\x01b": nil,
		"\x00\x02\x05\x01a\x01\x01a": ErrCorrupt,
		"\x00\x02\x05\x01b\x00\x01a": ErrCorrupt,
		"\x01\x01\x05\x01a\x01\x01":  ErrCorrupt, // its attributes are cut short
		"\x02\x00":                   ErrCorrupt,
	} {
		data := indexFormat.Append(nil, func(b []byte) []byte { return append(b, body...) })
		if err := new(Index).UnmarshalBinary(data); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", body, err, want)
		}
	}
}

func TestSnapshotRefusesDamage(t *testing.T) {
	var receiver Index
	if _, err := receiver.Add("kept", Point{1, 2}); err != nil {
		t.Fatal(err)
	}
	snapshottest.RefusesDamage(t, indexFormat, goldenIndex(t), &receiver)
}

func TestNilIndexReadsAsEmpty(t *testing.T) {
	var x *Index
	_, hasPos := x.Pos("m")
	_, hasDist := x.Dist("m", "m")
	hits, err := x.Search(Query{})
	saved, _ := x.MarshalBinary()
	if hasPos || hasDist || x.Len()+len(hits)+len(maps.Collect(x.All())) != 0 || err != nil || x.Remove("m") ||
		new(Index).UnmarshalBinary(saved) != nil {
		t.Error("a nil index is not empty")
	}
	count, countErr := x.Count(Query{})
	clusters, clustersErr := x.Clusters(Area{}, 0)
	written, writeErr := x.WriteTo(io.Discard)
	if err := cmp.Or(countErr, clustersErr, writeErr); err != nil || count+len(clusters)+x.Clone().Len() != 0 || written != int64(len(saved)) {
		t.Errorf("a nil index is not empty: %v", err)
	}
	_, addErr := x.Add("m", Point{})
	_, addAllErr := x.AddAll(nil)
	_, setErr := x.Set("m", Point{}, Attrs{})
	_, setAttrsErr := x.SetAttrs("m", Attrs{})
	if _, hasAttrs := x.Attrs("m"); hasAttrs || setErr == nil || setAttrsErr == nil || addErr == nil || addAllErr == nil || x.UnmarshalBinary(saved) == nil {
		t.Error("a write to a nil index succeeded")
	}
	if (*Cursor)(nil).UnmarshalText(nil) == nil || (*Attrs)(nil).UnmarshalBinary(nil) == nil {
		t.Error("a write to a nil cursor or nil attributes succeeded")
	}
	if _, err := x.WriteTo(nil); err == nil {
		t.Error("a write to a nil writer succeeded")
	}
}

func FuzzSnapshot(f *testing.F) {
	snapshottest.Fuzz(f, indexFormat, func() *Index { return new(Index) }, func(t *testing.T, x *Index) {
		if hits, err := x.Search(Query{WithAttrs: true}); err != nil || len(hits) != x.Len() {
			t.Errorf("found %d of %d members, %v", len(hits), x.Len(), err)
		}
	}, goldenIndex(f))
}
