package released

import (
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/fleet"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/redisstore"
	"github.com/footfall/footfall/redistest"
	"github.com/footfall/footfall/streak"
)

func errOf[T any](_ T, err error) error { return err }

// The keys and values are those of "Key layout" in the release's docs/scaling.md.
func TestRedisKeysStayWhereTheyAre(t *testing.T) {
	ctx := t.Context()
	client := redis.NewClient(&redis.Options{Addr: redistest.Start(t).Addr()})
	defer client.Close()
	db, err := redisstore.New(client, redisstore.Config{Prefix: "app:"})
	must(t, err)

	noon := time.Date(2025, time.March, 10, 12, 0, 0, 0, time.UTC)
	clock := civil.Clock{Now: func() time.Time { return noon }}
	tracker, err := streak.NewTracker(streak.Config{Store: db.Streaks(), Clock: clock})
	must(t, err)
	attendance, err := streak.NewAttendance(streak.AttendanceConfig{Store: db.Attendance(), Clock: clock})
	must(t, err)
	roster, err := streak.NewRoster(streak.RosterConfig{Store: db.Roster()})
	must(t, err)
	counter, err := uv.NewCounter(uv.Config{Store: db.Visitors(), Clock: clock})
	must(t, err)
	vans, err := fleet.New(fleet.Config{Store: db.Fleet("vans"), Silence: time.Minute, Now: clock.Now})
	must(t, err)

	palermo := geo.Point{Lon: 13.361389, Lat: 38.115556}
	must(t, errOf(tracker.CheckIn(ctx, "{a}%", march(10))))
	must(t, errOf(tracker.Freeze(ctx, "", march(1))))
	must(t, errOf(attendance.Mark(ctx, "web", 17, march(10))))
	must(t, errOf(roster.ID(ctx, "ann")))
	must(t, counter.Visit(ctx, "home", noon, "a", "b"))
	must(t, errOf(vans.Report(ctx, "van", palermo)))
	must(t, errOf(db.Index("shops").Add(ctx, "shop", palermo)))
	must(t, errOf(db.Stream("jobs").Add(ctx, "n", "1")))

	const palermoScore = 3479099956230698.0
	checks := []struct{ got, want any }{
		{slices.Sorted(slices.Values(client.Keys(ctx, "*").Val())), []string{
			"app:attend:{web}:20250310",
			"app:fleet:{vans}:deadlines", "app:fleet:{vans}:places", "app:fleet:{vans}:states", "app:fleet:{vans}:times",
			"app:freeze:{%}:202503", "app:roster", "app:streak:{%7Ba%7D%25}:202503",
			"app:uv:{home}:20250310", "app:uv:{home}:total",
			"jobs", "shops", // an index or a stream is the key of its name, with no prefix
		}},
		{client.Get(ctx, "app:streak:{%7Ba%7D%25}:202503").Val(), "\x00\x40"},
		{client.Get(ctx, "app:freeze:{%}:202503").Val(), "\x80"},
		{client.Get(ctx, "app:attend:{web}:20250310").Val(), "\x00\x00\x40"},
		{client.HGetAll(ctx, "app:roster").Val(), map[string]string{"u:ann": "0", "n:0": "ann", "len": "1"}},
		{client.PFCount(ctx, "app:uv:{home}:20250310").Val(), int64(2)},
		{client.PFCount(ctx, "app:uv:{home}:total").Val(), int64(2)},
		{client.HKeys(ctx, "app:fleet:{vans}:states").Val(), []string{"van"}},
		{client.ZScore(ctx, "app:fleet:{vans}:places", "van").Val(), palermoScore},
		{client.ZScore(ctx, "app:fleet:{vans}:deadlines", "van").Val(), float64(noon.Add(time.Minute).UnixMilli())},
		{client.ZScore(ctx, "shops", "shop").Val(), palermoScore},
		{client.XLen(ctx, "jobs").Val(), int64(1)},
	}
	for i, c := range checks {
		if diff := cmp.Diff(c.want, c.got); diff != "" {
			t.Errorf("check %d (-want +got)\n%s", i, diff)
		}
	}
}
