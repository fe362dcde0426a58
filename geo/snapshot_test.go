package geo

import (
	"cmp"
	"io"
	"maps"
	"os"
	"testing"

	"github.com/footfall/footfall/internal/testkit/snapshottest"
)

var goldenPoints = map[string]Point{
	"Palermo":    {13.361389338970184, 38.1155563954963},
	"":           {-179.99999731779099, -85.05112751263943},
	"角落\x00\xff": {180, MaxLat},
	"twin":       {180, MaxLat},
}

func goldenIndex(t testing.TB) *Index {
	x := new(Index)
	if _, err := x.AddAll(maps.All(goldenPoints)); err != nil {
		t.Fatal(err)
	}
	return x
}

func TestGoldenSnapshot(t *testing.T) {
	data, err := os.ReadFile("testdata/index-v1.golden")
	if err != nil {
		t.Fatal(err)
	}
	var x Index
	if err := x.UnmarshalBinary(data); err != nil || !maps.Equal(maps.Collect(x.All()), goldenPoints) {
		t.Errorf("loaded %v, %v", maps.Collect(x.All()), err)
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
	if addErr == nil || addAllErr == nil || x.UnmarshalBinary(saved) == nil {
		t.Error("a write to a nil index succeeded")
	}
	if (*Cursor)(nil).UnmarshalText(nil) == nil {
		t.Error("a write to a nil cursor succeeded")
	}
}

func FuzzSnapshot(f *testing.F) {
	snapshottest.Fuzz(f, indexFormat, func() *Index { return new(Index) }, func(t *testing.T, x *Index) {
		if hits, err := x.Search(Query{}); err != nil || len(hits) != x.Len() {
			t.Errorf("found %d of %d members, %v", len(hits), x.Len(), err)
		}
	}, goldenIndex(f))
}
