package fleet_test

import (
	"errors"
	"testing"
	"time"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/fleet"
	"github.com/footfall/footfall/internal/testkit/contract"
)

func TestContract(t *testing.T) {
	contract.Fleet(t, func(*testing.T) fleet.Store { return new(fleet.MemoryStore) })
}

func TestBadConfigs(t *testing.T) {
	for name, c := range map[string]fleet.Config{
		"negative silence": {Silence: -time.Second},
		"typed nil store":  {Store: (*fleet.MemoryStore)(nil)},
	} {
		if _, err := fleet.New(c); !errors.Is(err, fleet.ErrConfig) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAFleetNeedsItsConstructor(t *testing.T) {
	for _, f := range []*fleet.Fleet{nil, {}} {
		_, reported := f.Report(t.Context(), "ann", geo.Point{})
		_, removed := f.Remove(t.Context(), "ann")
		_, searched := f.Search(t.Context(), geo.Query{})
		_, swept := f.Sweep(t.Context())
		for i, err := range []error{reported, removed, searched, swept} {
			if !errors.Is(err, fleet.ErrConfig) {
				t.Errorf("call %d: got %v", i, err)
			}
		}
	}
}
