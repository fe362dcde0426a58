package redisstore

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/redisstore/internal/wire"
	"github.com/footfall/footfall/streak"
)

func TestNewRefusesBadInput(t *testing.T) {
	client, ring := redis.NewClient(&redis.Options{}), redis.NewRing(&redis.RingOptions{})
	defer client.Close()
	defer ring.Close()
	wantErr(t, ErrConfig, errOf(New(nil, Config{})), errOf(New((*redis.Client)(nil), Config{})),
		errOf(New((*redis.ClusterClient)(nil), Config{})), errOf(New(ring, Config{})), errOf(New(client, Config{Prefix: "{app}:"})))
}

func TestEachNameHasOneSlotAndItsOwnKeys(t *testing.T) {
	c, owners := keysIn(must(New(fake(t).client(t), Config{Prefix: "app:"}))), map[string]string{}
	for _, name := range []string{"", "%", "%25", "{", "}", "{}", "%7B", "a", "a}:total", "{a}"} {
		keys := []string{c.StreakKey(name, day), c.AttendanceKey(name, day), c.VisitorsKey(name, day), c.TotalKey(name)}
		for _, key := range keys {
			if owner, taken := owners[key]; taken {
				t.Errorf("%q and %q share the key %q", owner, name, key)
			}
			owners[key] = name
			if wire.SlotOf(key) != wire.SlotOf(keys[0]) {
				t.Errorf("%q and %q are in different slots", key, keys[0])
			}
		}
	}
}

func checkPlainValues(t *testing.T, b backend) {
	ctx, client, c := t.Context(), b.client(t), tagged()
	j := jobsOn(must(New(client, c)), civil.Clock{}, 0)
	wantErr(t, nil, j.visit(ctx, 17, day), errOf(j.streaks.CheckIn(ctx, "a:{b}%", contract.Date(987, 6, 1))))
	for key, want := range map[string]string{
		"streak:{17}:202401":           "\x00\x40",
		"streak:{a:%7Bb%7D%25}:098706": "\x80",
		"attend:{7}:20240110":          "\x00\x00\x40",
	} {
		if got := client.Get(ctx, c.Prefix+key).Val(); got != want {
			t.Errorf("GET %s = %q, want %q", key, got, want)
		}
	}
	for _, key := range []string{"uv:{7}:20240110", "uv:{7}:total"} {
		if n := client.PFCount(ctx, c.Prefix+key).Val(); n != 1 {
			t.Errorf("PFCOUNT %s = %d, want 1", key, n)
		}
	}

	// An app's own writes are read as they are.
	c = flat()
	j = jobsOn(must(New(client, c)), civil.Clock{}, 0)
	month := c.StreakKey("1001", day)
	wantErr(t, nil, client.SetBit(ctx, month, 8, 1).Err(), client.SetBit(ctx, month, 9, 1).Err(), client.SetBit(ctx, month, 99, 1).Err(),
		client.PFAdd(ctx, c.VisitorsKey("7", day), "a", "b").Err(), client.PFAdd(ctx, c.VisitorsKey("7", day.AddDays(1)), "b", "c").Err())
	if run, n := must(j.streaks.Current(ctx, "1001", day)), must(j.visitors.Count(ctx, day, day.AddDays(5), "7")); run.Days != 2 || n != 3 {
		t.Errorf("the app's keys give the streak %v and %d visitors", run, n)
	}
}

func checkExpiry(t *testing.T, b backend) {
	eachLayout(t, b, func(t *testing.T, layout func() Config) {
		ctx, client := t.Context(), b.client(t)
		db, clock := must(New(client, layout())), atNoon
		keys := []string{keysIn(db).StreakKey("1", day.FirstOfMonth()), keysIn(db).AttendanceKey("7", day), keysIn(db).VisitorsKey("7", day), keysIn(db).TotalKey("7")}
		for _, step := range []struct {
			keepDays int
			days     []int64 // whole days left of each key; -1: for ever
		}{
			{10, []int64{31, 10, 10, 20}},
			{5, []int64{31, 10, 10, 20}}, // never brought forward
			{200_000, []int64{200_021, 200_000, 200_000, 400_000}},
			{0, []int64{-1, -1, -1, -1}},
			{10, []int64{-1, -1, -1, -1}},
		} {
			wantErr(t, nil, jobsOn(db, clock, step.keepDays).visit(ctx, 1, day))
			var days []int64
			for _, key := range keys {
				days = append(days, daysLeft(t, client, key))
			}
			if !slices.Equal(days, step.days) {
				t.Errorf("after a write with KeepDays %d, the days left are %v, want %v", step.keepDays, days, step.days)
			}
		}
	})
}

// checkOwnExpiry has an app that sets the expiry of its keys itself.
func checkOwnExpiry(t *testing.T, b backend) {
	ctx, client, c := t.Context(), b.client(t), tagged()
	c.KeepTTL = true
	db := must(New(client, c))
	keys := []string{"streak:{1}:202401", "attend:{7}:20240110", "uv:{7}:20240110", "uv:{7}:total"}
	wantErr(t, nil, jobsOn(db, atNoon, 10).visit(ctx, 1, day))
	for i, want := range []int64{31, 10, 10, 20} {
		if got := daysLeft(t, client, c.Prefix+keys[i]); got != want {
			t.Errorf("the new key %s has %d days left, want %d", keys[i], got, want)
		}
		must(client.Expire(ctx, c.Prefix+keys[i], 84*time.Hour).Result())
	}
	for _, keepDays := range []int{0, 100} {
		months, days, sketches := new(streak.MemoryStore), new(streak.MemoryAttendanceStore), new(uv.MemoryStore)
		wantErr(t, nil, jobsOn(db, atNoon, keepDays).visit(ctx, 1, day), jobsOver(atNoon, keepDays, months, days, sketches).visit(ctx, 1, day))
		importAt(t, noon, db, months, days, sketches)
		for _, key := range keys {
			if got := daysLeft(t, client, c.Prefix+key); got != 3 {
				t.Errorf("after writes with KeepDays %d, %s has %d days left, want 3", keepDays, key, got)
			}
		}
	}
}

// daysLeft is TTL in whole days, or its negative reply.
func daysLeft(t *testing.T, client redis.UniversalClient, key string) int64 {
	seconds := must(client.Do(t.Context(), "ttl", key).Int64())
	return min(seconds, seconds/(24*60*60))
}

func checkLongRanges(t *testing.T, b backend) {
	ctx, client := t.Context(), b.client(t)
	j, s := jobsOn(must(New(client, flat())), civil.Clock{}, 0), spyOn(client)
	first, last := contract.Date(1, 1, 1), contract.Date(9999, 12, 31)
	if trips, _ := s.cost(func() {
		wantErr(t, civil.ErrRange, errOf(j.streaks.Calendar(ctx, "1", first, last)), errOf(j.actives.Any(ctx, "7", first, last)),
			errOf(j.actives.Retention(ctx, "7", day, day.AddDays(maxKeys))), errOf(j.visitors.Count(ctx, day, day.AddDays(maxKeys/2), "7", "8")))
	}); trips > 0 {
		t.Errorf("refusals took %d round trips", trips)
	}

	wantErr(t, nil, j.visit(ctx, 1, day), j.visit(ctx, 1, day.AddDays(999)), j.visit(ctx, 2, day.AddDays(999)))
	from, to := contract.Date(1900, 1, 1), contract.Date(2100, 1, 1)
	if got := slices.Collect(must(j.streaks.Calendar(ctx, "1", from, to)).Dates()); !slices.Equal(got, []civil.Date{day, day.AddDays(999)}) {
		t.Errorf("two centuries have the dates %v", got)
	}
	if n := must(j.visitors.Count(ctx, day, day.AddDays(999), "7")); n != 2 {
		t.Errorf("a thousand days have %d visitors, want 2", n)
	}
}

// checkLargeDays has days of different lengths, which take several round trips.
func checkLargeDays(t *testing.T, b backend) {
	eachLayout(t, b, func(t *testing.T, layout func() Config) {
		ctx, j, model := t.Context(), jobsOn(must(New(b.client(t), layout())), civil.Clock{}, 0), jobsOver(civil.Clock{}, 0, nil, nil, nil)
		const edge = wire.MaxBytes / 4 * 8 // where the first read of four days ends
		for i, users := range [][]int64{{3, edge - 1, edge, 3 * edge}, {3, edge - 1}, {3, edge, 2 * edge}, {3}} {
			for _, user := range users {
				wantErr(t, nil, errOf(j.actives.Mark(ctx, "7", user, day.AddDays(i))), errOf(model.actives.Mark(ctx, "7", user, day.AddDays(i))))
			}
		}
		last := day.AddDays(3)
		if got := slices.Collect(must(j.actives.Any(ctx, "7", day, last)).Ones()); !slices.Equal(got, []int64{3, edge - 1, edge, 2 * edge, 3 * edge}) {
			t.Errorf("the users are %v", got)
		}
		if got, want := must(j.actives.Retention(ctx, "7", day, last)), must(model.actives.Retention(ctx, "7", day, last)); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("the retention is %v, want %v", got, want)
		}
	})
}

func checkRoundTrips(t *testing.T, b backend) {
	ctx, client := t.Context(), b.client(t)
	j, s := jobsOn(must(New(client, tagged())), atNoon, 1000), spyOn(client)
	for i := range 366 {
		must(j.streaks.CheckIn(ctx, "1", day.AddDays(-i)))
	}
	for name, call := range map[string]func() error{
		"CheckIn":    func() error { return errOf(j.streaks.CheckIn(ctx, "1", day)) },
		"Record":     func() error { return errOf(j.streaks.Record(ctx, "1", day, day)) },
		"Current":    func() error { return errOf(j.streaks.Current(ctx, "1", day.AddDays(1))) },
		"Mark":       func() error { return errOf(j.actives.Mark(ctx, "7", 1, day)) },
		"CountEvery": func() error { return errOf(j.actives.CountEvery(ctx, "7", day, day.AddDays(30))) },
		"Visit":      func() error { return j.visitors.Visit(ctx, "7", noon, "1") },
		"Count":      func() error { return errOf(j.visitors.Count(ctx, day, day.AddDays(30), "7")) },
	} {
		if trips, _ := s.cost(func() { wantErr(t, nil, call()) }); trips != 1 {
			t.Errorf("%s took %d round trips", name, trips)
		}
	}
}

func checkWrongTypes(t *testing.T, b backend) {
	eachLayout(t, b, func(t *testing.T, layout func() Config) {
		ctx, client := t.Context(), b.client(t)
		db := must(New(client, layout()))
		j := jobsOn(db, atNoon, 100)
		set, text := keysIn(db).StreakKey("1", day.FirstOfMonth()), keysIn(db).VisitorsKey("7", day)
		for _, key := range []string{set, keysIn(db).AttendanceKey("7", day)} {
			must(client.ZAdd(ctx, key, redis.Z{Score: 0.5, Member: "half"}).Result())
		}
		must(client.Set(ctx, text, "not a sketch", 0).Result())
		before, after := day.AddDays(-1), day.AddDays(1)
		wantErr(t, ErrWrongType,
			errOf(j.streaks.CheckIn(ctx, "1", day)), errOf(j.streaks.Current(ctx, "1", day)),
			errOf(j.actives.Mark(ctx, "7", 1, day)), errOf(j.actives.CountAny(ctx, "7", day, day)),
			errOf(j.actives.CountAny(ctx, "7", before, after)), errOf(j.actives.Every(ctx, "7", before, after)),
			j.visitors.Visit(ctx, "7", noon, "1"), errOf(j.visitors.Count(ctx, before, after, "7")),
			errOf(db.PullBitmap(ctx, set)), errOf(db.PullSketch(ctx, set)), errOf(db.PullSketch(ctx, text)),
			errOf(db.PullIndex(ctx, text)), errOf(db.PullIndex(ctx, set)), errOf(db.PullStream(ctx, text)),
			errOf(db.Search(ctx, geo.Query{}, text)), errOf(db.Search(ctx, geo.Query{}, set)), errOf(db.Index(text).Add(ctx, "a", geo.Point{})))
		if _, err := j.streaks.Current(ctx, "1", day); !strings.Contains(err.Error(), set) {
			t.Errorf("the error does not name the key: %v", err)
		}
		if daysLeft(t, client, set) != -1 || daysLeft(t, client, text) != -1 {
			t.Error("a refused write gave another's key an expiry")
		}
	})
}
