package footfall_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"reflect"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/fleet"
	"github.com/footfall/footfall/internal/testkit/contract"
)

// A meddler is a context that runs a function each time that a read asks it whether to go on,
// except at the read's start.
type meddler struct {
	context.Context
	asked  int
	meddle func()
}

const asksAtTheStart = 2

func (m *meddler) Err() error {
	if m.asked++; m.asked > asksAtTheStart {
		m.meddle()
	}
	return m.Context.Err()
}

// writeSoon fails the test, rather than hang it, if a write is stuck on a lock.
func writeSoon(t *testing.T, db *footfall.DB, b *footfall.Batch) {
	done := make(chan error, 1)
	go func() { done <- db.Write(t.Context(), b) }()
	select {
	case err := <-done:
		contract.Must(0, err)
	case <-time.After(time.Minute):
		t.Fatal("a write waited for the read")
	}
}

func TestALongReadOfAnIndexHoldsUpNoWrite(t *testing.T) {
	r, whole := rand.New(rand.NewPCG(30, 30)), new(geo.Index)
	for i := range 50_000 {
		// They lie along the edge of the area, so a count must look at each.
		contract.Must(whole.Set(strconv.Itoa(i), geo.Point{Lon: r.Float64() * 100, Lat: 1 + r.NormFloat64()*1e-3}, geo.Attrs{Tags: []string{"a"}}))
	}
	db := footfall.New(footfall.Config{})
	x, area, where := db.Index("x"), geo.Bounds(0, 0, 100, 1.001), []geo.Match{geo.Tagged("a")}
	contract.Must(db.Index("other").Set(t.Context(), "far", geo.Point{}, geo.Attrs{Tags: []string{"a"}}))
	for name, read := range map[string]func(context.Context) (any, error){
		"search": func(ctx context.Context) (any, error) { return x.Search(ctx, geo.Query{}) },
		"several": func(ctx context.Context) (any, error) {
			return db.Search(ctx, geo.Query{Where: where, WithAttrs: true}, "x", "other")
		},
		"count":    func(ctx context.Context) (any, error) { return x.Count(ctx, geo.Query{Within: area, Where: where}) },
		"clusters": func(ctx context.Context) (any, error) { return x.Clusters(ctx, area, 8) },
	} {
		t.Run(name, func(t *testing.T) {
			contract.Must(0, db.PushIndex(t.Context(), "x", whole))
			ctx, cancel := context.WithCancel(t.Context())
			cancelling := &meddler{Context: ctx, meddle: cancel}
			got, err := read(cancelling)
			if !errors.Is(err, context.Canceled) || !reflect.ValueOf(got).IsZero() || cancelling.asked != asksAtTheStart+1 {
				t.Errorf("a read that was cancelled midway asked %d times, and gave a result or %v", cancelling.asked, err)
			}

			want, writes := contract.Must(read(t.Context())), 0
			got, err = read(&meddler{Context: t.Context(), meddle: func() {
				var b footfall.Batch
				for range 500 {
					b.RemovePlace(x, strconv.Itoa(writes))
					writes++
				}
				writeSoon(t, db, &b)
			}})
			if err != nil || writes == 0 || !reflect.DeepEqual(got, want) {
				t.Errorf("with %d writes during it, the read gave %v or another result", writes, err)
			}
		})
	}
}

func TestASearchNeverSeesHalfABatch(t *testing.T) {
	ctx, db := t.Context(), footfall.New(footfall.Config{})
	pair, sides := db.Index("pair"), []*footfall.Index{db.Index("left"), db.Index("right")}
	longAgo := contract.Must(fleet.New(fleet.Config{Silence: 1, Now: func() time.Time { return time.Unix(1, 0) }, Store: db.Fleet("vans")}))
	vans := contract.Must(fleet.New(fleet.Config{Store: db.Fleet("vans")}))
	write := func(i int) {
		var b footfall.Batch
		p := geo.Point{Lon: float64(i % 100)}
		for _, member := range []string{"a", "b"} {
			b.AddPlace(pair, member, p)
			b.Report([]*fleet.Fleet{vans, longAgo}[i%2], member, p) // both go silent, and both come back
		}
		b.RemovePlace(sides[i%2], "moving")
		b.AddPlace(sides[1-i%2], "moving", p)
		contract.Must(0, db.Write(ctx, &b))
	}
	write(0)
	var done atomic.Bool
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() {
		defer done.Store(true)
		for i := range 10_000 {
			write(i)
		}
	})
	for !done.Load() {
		if hits := contract.Must(pair.Search(ctx, geo.Query{})); hits[0].Point != hits[1].Point {
			t.Fatalf("the pair is apart: %v", hits)
		}
		if hits := contract.Must(db.Search(ctx, geo.Query{}, "left", "right")); len(hits) != 1 {
			t.Fatalf("the member that moves is in %v", hits)
		}
		if hits := contract.Must(vans.Search(ctx, geo.Query{})); len(hits) == 1 || len(hits) == 2 && hits[0].Point != hits[1].Point {
			t.Fatalf("the vans are apart: %v", hits)
		}
	}
}

func TestAFilterMayWriteToItsIndex(t *testing.T) {
	ctx, db := t.Context(), footfall.New(footfall.Config{})
	x := db.Index("x")
	contract.Must(x.Add(ctx, "a", geo.Point{}))
	hits, err := x.Search(ctx, geo.Query{Filter: func(member string) bool {
		var b footfall.Batch
		was := b.RemovePlace(x, member)
		writeSoon(t, db, &b)
		return *was
	}})
	if err != nil || len(hits) != 1 {
		t.Errorf("got %v, %v", hits, err)
	}
}

func TestAnIndexNeedsAnOpenDB(t *testing.T) {
	closed := footfall.New(footfall.Config{})
	closeDB(t, closed)
	for x, want := range map[*footfall.Index]error{nil: footfall.ErrConfig, {}: footfall.ErrConfig, closed.Index("x"): footfall.ErrClosed} {
		for i, err := range contract.IndexErrors(t.Context(), x) {
			if !errors.Is(err, want) {
				t.Errorf("call %d: got %v, want %v", i, err, want)
			}
		}
	}
}
