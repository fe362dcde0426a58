package footfall

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/footfall/footfall/geo/fleet"
	"github.com/footfall/footfall/internal/testkit/contract"
)

func TestFleetContract(t *testing.T) {
	t.Run("memory", func(t *testing.T) {
		contract.Fleet(t, func(*testing.T) fleet.Store { return New(Config{}).Fleet("couriers") })
	})
	t.Run("directory", func(t *testing.T) {
		contract.Fleet(t, func(t *testing.T) fleet.Store {
			return openDir(t, t.TempDir(), Config{SyncEvery: time.Hour}).Fleet("couriers")
		})
	})
}

func TestASweptMemberStaysSweptAfterReopening(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	db := openDir(t, dir, Config{})
	for i, name := range []string{"removed", "swept", "silent", "live"} {
		state := fleet.State{Member: name, Point: pointAt(i), Zones: []string{"a", "b"}, Deadline: mayDawn.Add(time.Duration(i) * time.Hour)}
		_, _, err := db.Fleet("couriers").Swap(ctx, state)
		noError(t, err)
	}
	_, _, err := db.Fleet("couriers").Remove(ctx, "removed")
	noError(t, err)
	contract.Must(db.Fleet("couriers").Sweep(ctx, fleet.SweepRequest{Now: mayDawn.Add(2 * time.Hour), Limit: 1}))

	for _, from := range []string{"records", "a checkpoint"} {
		noError(t, db.Close())
		db = openDir(t, dir, Config{})
		var got []string
		for s, err := range db.Fleet("couriers").All(ctx) {
			noError(t, err)
			got = append(got, fmt.Sprintf("%s %.0f %v %v", s.Member, s.Point.Lon, s.Zones, s.Deadline.Sub(mayDawn)))
		}
		if want := []string{"live 3 [a b] 3h0m0s", "silent 2 [a b] 2h0m0s"}; !slices.Equal(got, want) {
			t.Errorf("from %s: got %q, want %q", from, got, want)
		}
		noError(t, db.Compact(ctx))
	}
	for name, data := range filesIn(dir) {
		if strings.Contains(data, "swept") || strings.Contains(data, "removed") {
			t.Errorf("%s still has a member that is gone", name)
		}
	}
}

func swap(t testing.TB, s fleet.Store, state fleet.State) {
	t.Helper()
	_, _, err := s.Swap(t.Context(), state)
	noError(t, err)
}

const fleetsGolden = "testdata/fleets-v2.golden"

// The golden's checkpoint has the vans ann, bob, cat and dan, at 1 to 4. Its
// records move ann to 5, add the bike eve at 6, remove dan, and sweep one van at
// cat's deadline.
func TestGoldenFleets(t *testing.T) {
	db := openDir(t, dirWith(t, contract.Must(os.ReadFile(fleetsGolden))), Config{})
	wantFacts(t, db, facts{"fleet vans ann": 5, "fleet vans cat": 3, "fleet bikes eve": 6})
}
