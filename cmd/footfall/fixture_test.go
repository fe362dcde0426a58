package main

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/fleet"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/redisstore"
	"github.com/footfall/footfall/redistest"
	"github.com/footfall/footfall/streak"
	"github.com/footfall/footfall/stream"
)

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// november returns a day of November 2024, whose 15th is a Friday.
func november(day int) civil.Date { return contract.Date(2024, time.November, day) }

func fill(t *testing.T, db *footfall.DB) {
	ctx, noon := t.Context(), time.Date(2024, 11, 19, 12, 0, 0, 0, time.UTC)
	tracker := contract.Must(streak.NewTracker(streak.Config{Store: db.Streaks()}))
	attendance := contract.Must(streak.NewAttendance(streak.AttendanceConfig{Store: db.Attendance()}))
	visitors := contract.Must(uv.NewCounter(uv.Config{Store: db.Visitors(), Views: true}))
	bikes := contract.Must(fleet.New(fleet.Config{Store: db.Fleet("bikes")}))

	var b footfall.Batch
	for _, day := range []int{15, 18, 20} {
		b.CheckIn(tracker, "ann", november(day))
	}
	b.Freeze(tracker, "ann", november(19))
	b.CheckIn(tracker, "=1+1", november(30))
	b.Mark(attendance, "app", 7, november(19))
	b.Mark(attendance, "app", 7, november(20))
	b.Mark(attendance, "app", 9, november(20))
	b.Visit(visitors, "/home", noon, "ann", "bo")
	b.Visit(visitors, "/home", noon.AddDate(0, 0, 1), "ann")
	b.ReportWith(bikes, "bo", geo.Point{Lon: -73.5, Lat: 40.5}, noon, geo.Attrs{Tags: []string{"free"}})
	b.SetPlace(db.Index("shops\n"), "tea", geo.Point{Lon: 120, Lat: 30},
		geo.Attrs{Tags: []string{"wifi"}, Numbers: map[string]float64{"stars": 4.5}, Data: "\x1b[2J\u009b"})
	b.AddPlace(db.Index("shops\n"), "cake", geo.Point{Lon: 121, Lat: 30})
	b.AppendWith(db.Stream("orders"), stream.AddOptions{ID: stream.Exactly(stream.ID{Ms: 1000})}, "item", "@tea", "n", "2")
	b.AppendWith(db.Stream("orders"), stream.AddOptions{ID: stream.Exactly(stream.ID{Ms: 2000})}, "item", "\x1b[2J")
	b.SetBit(db.Bitmap("bits"), 3, true)
	b.SetBit(db.Bitmap("bits"), 70, true)
	b.AddToSketch(db.Sketch("seen"), "a", "b", "c")
	b.AddToCounter(db.Counter("debt"), -5)
	b.Expire("debt", 90*time.Minute+30*time.Second)
	b.AddToCounter(db.Sub("acme").Sub("eu").Counter("likes"), 12)
	noError(t, db.Write(ctx, &b))

	roster := contract.Must(streak.NewRoster(streak.RosterConfig{Store: db.Roster()}))
	contract.Must(roster.ID(ctx, "gone"))
	contract.Must(roster.ID(ctx, "+ann"))
	contract.Must(roster.Forget(ctx, "gone"))
	kitchen := db.Stream("orders").Group("kitchen")
	noError(t, kitchen.Create(ctx, stream.Position{}))
	contract.Must(kitchen.Read(ctx, "cook", stream.ReadOptions{Count: 1}))
}

// openDir returns a filled directory, and the DB that has it open.
func openDir(t *testing.T) (string, *footfall.DB) {
	dir := t.TempDir()
	db := contract.Must(footfall.Open(dir, footfall.Config{}))
	t.Cleanup(func() { _ = db.Close() })
	fill(t, db)
	return dir, db
}

func closedDir(t *testing.T) string {
	dir, db := openDir(t)
	noError(t, db.Close())
	return dir
}

// inEachHome runs a test on the same data in each kind of HOME.
func inEachHome(t *testing.T, test func(t *testing.T, place string)) {
	open, _ := openDir(t)
	file := filepath.Join(t.TempDir(), "backup")
	call(t, 0, "", "backup", open, file)
	url := "redis://" + contract.Must(redistest.Start(t).Listen())
	server := contract.Must(connect(t.Context(), url, redisstore.Config{}))
	defer server.Close()
	fill(t, server.DB)

	for name, place := range map[string]string{"open": open, "closed": closedDir(t), "backup": file, "Redis": url} {
		t.Run(name, func(t *testing.T) { test(t, place) })
	}
}
