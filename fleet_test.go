package footfall_test

import (
	"maps"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/fleet"
	"github.com/footfall/footfall/internal/home"
	"github.com/footfall/footfall/internal/testkit/contract"
)

// The golden's checkpoint has the vans ann, bob, cat and dan, at 1 to 4. Its records move ann
// to 5, add the bike eve at 6, remove dan, and sweep one van at cat's deadline.
func TestReleasedFleets(t *testing.T) {
	dir := t.TempDir()
	contract.Must(0, os.WriteFile(filepath.Join(dir, home.FileName), contract.Must(os.ReadFile("testdata/fleets-v2.golden")), 0o600))
	db := contract.Must(footfall.Open(dir, footfall.Config{}))
	defer closeDB(t, db)
	got := map[string]float64{}
	for _, name := range contract.Must(db.FleetNames(t.Context())) {
		f := contract.Must(fleet.New(fleet.Config{Store: db.Fleet(name), Now: func() time.Time { return time.Unix(0, 0) }}))
		for _, hit := range contract.Must(f.Search(t.Context(), geo.Query{})) {
			got[name+" "+hit.Member] = math.Round(hit.Point.Lon)
		}
	}
	if want := map[string]float64{"vans ann": 5, "vans cat": 3, "bikes eve": 6}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
