package uv

import (
	"bytes"
	"context"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll"
	"github.com/footfall/footfall/internal/testkit/snapshottest"
)

var (
	leapDay  = civil.Date{Year: 2024, Month: 2, Day: 29}
	deadline = time.Unix(1_800_000_000, 0)
)

// sampleStore gives each page the visitors u1 to u<n> on the leap day.
func sampleStore(t testing.TB, pages map[string]int) *MemoryStore {
	s := new(MemoryStore)
	for page, n := range pages {
		r := AddRequest{Page: page, Date: leapDay, Expires: deadline}
		for i := range n {
			r.Visitors = append(r.Visitors, "u"+strconv.Itoa(i+1))
		}
		if err := s.Add(context.Background(), r); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func TestGoldenSnapshot(t *testing.T) {
	data, err := os.ReadFile("testdata/store-v1.golden")
	var s MemoryStore
	if err != nil || s.UnmarshalBinary(data) != nil {
		t.Fatal(err, s.UnmarshalBinary(data))
	}
	// The large page has u1 to u100000, for which Redis answers 100425.
	for page, want := range map[string]int64{"one": 1, "small": 300, "large": 100425} {
		n, _ := s.Count(t.Context(), CountRequest{Pages: []string{page}, From: leapDay, To: leapDay})
		total, _ := s.Total(t.Context(), TotalRequest{Pages: []string{page}})
		if n != want || total != want {
			t.Errorf("%s: %d visitors on the day and %d in all, want %d", page, n, total, want)
		}
	}
	s.pages.Sweep(deadline)
	if s.Len() != 3 {
		t.Errorf("%d buckets are left after the day expired, want the 3 totals", s.Len())
	}
}

func TestSnapshotRefusesDamage(t *testing.T) {
	snapshottest.RefusesDamage(t, codec.Format, sampleStore(t, map[string]int{"a": 1, "b": 30}), sampleStore(t, map[string]int{"c": 2}))
}

func FuzzSnapshot(f *testing.F) {
	snapshottest.Fuzz(f, codec.Format, func() *MemoryStore { return new(MemoryStore) }, func(t *testing.T, s *MemoryStore) {
		for b := range s.All() {
			if err := s.Add(t.Context(), AddRequest{Page: b.Page, Date: leapDay, Visitors: []string{"new"}}); err != nil {
				t.Error(err)
			}
			if n, err := s.Total(t.Context(), TotalRequest{Pages: []string{b.Page}}); err != nil || n == 0 {
				t.Errorf("after a visit, %q has a total of %d, %v", b.Page, n, err)
			}
		}
	}, sampleStore(f, map[string]int{"a": 1, "b": 30}))
}

func TestGoldenVersion2(t *testing.T) {
	built := sampleStore(t, map[string]int{"one": 1, "small": 300, "large": 4000})
	sketch := new(hll.Sketch)
	sketch.Add("u1", "u2")
	if err := built.Import(t.Context(), []StoredSketch{{Page: "merged", Date: leapDay, Visitors: sketch}}, time.Time{}); err != nil {
		t.Fatal(err)
	}
	want, _ := built.MarshalBinary()
	var s MemoryStore
	err := s.UnmarshalBinary(snapshottest.Golden(t, "store-v2"))
	if got, _ := s.MarshalBinary(); err != nil || !bytes.Equal(got, want) {
		t.Errorf("the golden file loads as another store (%v)", err)
	}
}

func FuzzVersion1(f *testing.F) {
	format := codec.Format
	format.Version = 1
	snapshottest.AddBody(f, snapshottest.Golden(f, "store-v1"))
	snapshottest.Fuzz(f, format, func() *MemoryStore { return new(MemoryStore) }, func(_ *testing.T, s *MemoryStore) {
		s.pages.Sweep(deadline)
	})
}
