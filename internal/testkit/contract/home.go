package contract

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/footfall/footfall"
)

// A Home is one of the places where a DB can live.
type Home struct {
	// New returns an empty DB, which is closed with the test. Now is its Config.Now, and
	// may be nil.
	New func(t *testing.T, now func() time.Time) *footfall.DB

	// Reopen returns a DB from New as the app would find it after a restart. Db and its
	// handles must not be used again.
	Reopen func(t *testing.T, db *footfall.DB) *footfall.DB

	// OnRedis is for what the docs say differs there. The server has a clock of its own.
	OnRedis bool

	// HasSlots is true of a cluster.
	HasSlots bool
}

// suites has every suite by name. Each adds itself, in its own file.
var suites = map[string]func(*testing.T, Home){}

// All runs every suite.
func All(t *testing.T, h Home) {
	for _, name := range slices.Sorted(maps.Keys(suites)) {
		t.Run(name, func(t *testing.T) { suites[name](t, h) })
	}
}
