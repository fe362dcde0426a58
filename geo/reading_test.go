package geo_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"reflect"
	"strconv"
	"testing"
	"time"

	"github.com/footfall/footfall/geo"
)

// A meddler is a context that runs a function each time that a read asks it whether
// to go on, except at the read's start.
type meddler struct {
	context.Context
	asked  int
	meddle func()
}

func (m *meddler) Err() error {
	if m.asked++; m.asked > 1 {
		m.meddle()
	}
	return m.Context.Err()
}

func TestLongReads(t *testing.T) {
	const n = 50_000
	r := rand.New(rand.NewPCG(30, 30))
	whole, other := new(geo.Index), town(t, r, geo.Point{}, 1, 100)
	for i := range n {
		// They lie along the edge of the area, so a count must look at each.
		must(whole.Set(strconv.Itoa(i), geo.Point{Lon: r.Float64() * 100, Lat: 1 + r.NormFloat64()*1e-3}, geo.Attrs{Tags: []string{"a"}}))
	}
	area, where := geo.Bounds(0, 0, 100, 1.001), []geo.Match{geo.Tagged("a")}
	for name, read := range map[string]func(context.Context, *geo.Index) (any, error){
		"search": func(ctx context.Context, x *geo.Index) (any, error) { return geo.SearchContext(ctx, geo.Query{}, x) },
		"several": func(ctx context.Context, x *geo.Index) (any, error) {
			return geo.SearchContext(ctx, geo.Query{Where: where, WithAttrs: true}, x, other)
		},
		"count": func(ctx context.Context, x *geo.Index) (any, error) {
			return x.CountContext(ctx, geo.Query{Within: area, Where: where})
		},
		"clusters": func(ctx context.Context, x *geo.Index) (any, error) { return x.ClustersContext(ctx, area, 8) },
	} {
		t.Run(name, func(t *testing.T) {
			x := whole.Clone()
			want, writes := must(read(t.Context(), x)), 0
			got, err := read(&meddler{Context: t.Context(), meddle: func() {
				finishes(t, func() {
					for range 500 {
						x.Remove(strconv.Itoa(writes))
						writes++
					}
				})
			}}, x)
			if err != nil || writes == 0 || !reflect.DeepEqual(got, want) {
				t.Errorf("with %d writes during it, the read gave %v or another result", writes, err)
			}

			ctx, cancel := context.WithCancel(t.Context())
			cancelling := &meddler{Context: ctx, meddle: cancel}
			got, err = read(cancelling, whole)
			if !errors.Is(err, context.Canceled) || !reflect.ValueOf(got).IsZero() || cancelling.asked != 2 {
				t.Errorf("a read that was cancelled midway asked %d times, and gave a result or %v", cancelling.asked, err)
			}
			if _, err := read(ctx, nil); !errors.Is(err, context.Canceled) {
				t.Errorf("a read that was cancelled beforehand gave %v", err)
			}
		})
	}
}

// finishes fails the test, rather than hang it, if f is stuck on a lock.
func finishes(t *testing.T, f func()) {
	done := make(chan struct{})
	go func() {
		f()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(time.Minute):
		t.Fatal("a write waited for the read")
	}
}
