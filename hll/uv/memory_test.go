package uv_test

import (
	"errors"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/internal/testkit/snapshottest"
)

var leapDay = contract.Date(2024, 2, 29)

func counterAt(store *uv.MemoryStore, now time.Time) *uv.Counter {
	return must(uv.NewCounter(uv.Config{Store: store, KeepHours: 1, Views: true, Clock: civil.Clock{Now: func() time.Time { return now }}}))
}

func loadGolden(t *testing.T, name string) *uv.MemoryStore {
	store := new(uv.MemoryStore)
	if err := store.UnmarshalBinary(snapshottest.Golden(t, name)); err != nil {
		t.Fatal(err)
	}
	return store
}

// Each page has the visitors u1 to u<n> on the leap day. The large counts are Redis's.
func TestGoldenFiles(t *testing.T) {
	ctx, expiry := t.Context(), time.Unix(1_800_000_000, 0)
	for name, pages := range map[string]map[string]int64{
		"store-v1": {"one": 1, "small": 300, "large": 100425},
		"store-v2": {"one": 1, "small": 300, "large": 3972},
	} {
		store := loadGolden(t, name)
		before, after := counterAt(store, expiry.Add(-time.Millisecond)), counterAt(store, expiry)
		for page, n := range pages {
			got := []int64{must(before.Count(ctx, leapDay, leapDay, page)), must(after.Count(ctx, leapDay, leapDay, page)), must(after.Total(ctx, page))}
			if !slices.Equal(got, []int64{n, 0, n}) {
				t.Errorf("%s, %s: the day, the expired day and the total have %v; want %d, 0 and %d", name, page, got, n, n)
			}
		}
	}
	if n := must(counterAt(loadGolden(t, "store-v2"), expiry).Count(ctx, leapDay, leapDay, "merged")); n != 2 {
		t.Errorf("the merged page has %d visitors, want 2", n)
	}

	noon := civil.Clock{}.StartOf(leapDay).Add(12 * time.Hour)
	c := counterAt(loadGolden(t, "store-v3"), noon)
	for page, want := range map[string][]int64{"one": {1, 1, 1, 1}, "small": {300, 300, 300, 300}, "large": {3972, 3972, 3972, 4000}} {
		got := []int64{
			must(c.Total(ctx, page)), must(c.Count(ctx, leapDay, leapDay, page)),
			must(c.CountBetween(ctx, noon, noon.Add(time.Hour), page)), must(c.Views(ctx, leapDay, leapDay, page)),
		}
		if !slices.Equal(got, want) {
			t.Errorf("store-v3, %s: the total, day, hour and views are %v, want %v", page, got, want)
		}
	}
}

func TestADamagedSnapshotChangesNothing(t *testing.T) {
	now, saved, store := time.Now(), new(uv.MemoryStore), new(uv.MemoryStore)
	visit(t, counterAt(saved, now), "a", now, "ann", "bob")
	visit(t, counterAt(store, now), "b", now, "cy")
	good := must(saved.MarshalBinary())
	flipped := slices.Clone(good)
	flipped[len(good)*3/4] ^= 1
	damaged := [][]byte{flipped}
	for n := range good {
		damaged = append(damaged, good[:n])
	}
	for _, data := range damaged {
		if err := store.UnmarshalBinary(data); !errors.Is(err, uv.ErrCorrupt) {
			t.Fatalf("%d bytes of %d: got error %v", len(data), len(good), err)
		}
	}
	c := counterAt(store, now)
	before := must(c.Total(t.Context(), "a", "b"))
	err := store.UnmarshalBinary(good)
	if after := must(c.Total(t.Context(), "a", "b")); before != 1 || after != 2 || err != nil {
		t.Errorf("it had %d visitors after the refusals, and %d after a load (%v); want 1 and 2", before, after, err)
	}
}

// A meddler is a writer that changes the store that is being written.
type meddler struct {
	change  func()
	written []byte
}

func (m *meddler) Write(p []byte) (int, error) {
	m.change()
	m.written = append(m.written, p...)
	return len(p), nil
}

func TestWriteToIsOneMoment(t *testing.T) {
	const pages = 40
	now, store, rounds := time.Now(), new(uv.MemoryStore), 0
	c := counterAt(store, now)
	round := func() {
		rounds++
		for page := range pages {
			visit(t, c, strconv.Itoa(page), now, "round "+strconv.Itoa(rounds))
		}
	}
	for page := range pages {
		visit(t, c, strconv.Itoa(page), now, contract.Visitors(1, 1000)...)
	}
	w := &meddler{change: round}
	must(store.WriteTo(w))
	if err := store.UnmarshalBinary(w.written); err != nil || rounds < 2 {
		t.Fatalf("after %d writes: %v", rounds, err)
	}
	today := civil.Clock{}.DateOf(now)
	want := must(c.Views(t.Context(), today, today, "0"))
	for page := range pages {
		name := strconv.Itoa(page)
		if total, views := must(c.Total(t.Context(), name)), must(c.Views(t.Context(), today, today, name)); total != want || views != want {
			t.Fatalf("page %d has %d visitors and %d views, and the first has %d views", page, total, views, want)
		}
	}
}

func TestAMergeKeepsSmallCountsExact(t *testing.T) {
	ctx, now, src, dst := t.Context(), time.Now(), new(uv.MemoryStore), new(uv.MemoryStore)
	from, to := counterAt(src, now), counterAt(dst, now)
	for page := range 300 {
		visit(t, from, strconv.Itoa(page), now, contract.Visitors(1000*page, 1000*page+2*page)...)
	}
	var first []byte
	for range 2 {
		if err := src.MergeInto(ctx, dst); err != nil {
			t.Fatal(err)
		}
		saved := must(dst.MarshalBinary())
		if first != nil && !slices.Equal(saved, first) {
			t.Error("the second merge changed something")
		}
		first = saved
	}
	for page := range 300 {
		if got, want := must(to.Total(ctx, strconv.Itoa(page))), must(from.Total(ctx, strconv.Itoa(page))); got != want {
			t.Errorf("page %d has %d visitors, and its copy %d", page, want, got)
		}
	}
}
