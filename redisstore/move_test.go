package redisstore

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/hll"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/job"
	"github.com/footfall/footfall/internal/kind/attendance"
	"github.com/footfall/footfall/internal/kind/streaks"
	"github.com/footfall/footfall/internal/kind/visitors"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/redisstore/internal/wire"
	"github.com/footfall/footfall/streak"
	"github.com/footfall/footfall/stream"
)

func randomIndex(n int) *geo.Index {
	x, r := new(geo.Index), rand.New(rand.NewPCG(6, 6))
	for i := range n {
		must(x.Add(fmt.Sprint("m\x00", i), randomPoint(r)))
	}
	return x
}

func checkPushAndPull(t *testing.T, b backend) {
	ctx, client := t.Context(), b.client(t)
	db, x := must(New(client, Config{})), randomIndex(2500)
	for _, key := range []string{unique(), unique() + "{tag}", unique() + "{}", unique() + "}{", unique() + "{"} {
		wantErr(t, nil, errOf(db.Index(key).Set(ctx, "old", geo.Point{}, geo.Attrs{Data: "old"})), errOf(db.Expire(ctx, key, time.Hour)))
		wantErr(t, nil, db.PushIndex(ctx, key, x))
		if got := must(db.PullIndex(ctx, key)); !maps.Equal(maps.Collect(got.All()), maps.Collect(x.All())) || daysLeft(t, client, key) != -1 {
			t.Errorf("%q: pulled %d of %d members, with %d days left", key, got.Len(), x.Len(), daysLeft(t, client, key))
		}
	}

	key, bits := unique(), new(bitmap.Bitmap)
	for _, offset := range []int64{0, 9, 8*wire.MaxBytes - 1, 8 * wire.MaxBytes} {
		must(bits.Set(offset, true))
	}
	must(bits.Set(12*wire.MaxBytes, false))
	wantErr(t, nil, db.PushBitmap(ctx, key, bits))
	if !bytes.Equal(must(client.Get(ctx, key).Bytes()), bits.Bytes()) || !bytes.Equal(must(db.PullBitmap(ctx, key)).Bytes(), bits.Bytes()) {
		t.Error("the bitmap changed on the way")
	}

	var sketch hll.Sketch
	sketch.Add(contract.Visitors(1, 100_000)...)
	wantErr(t, nil, db.PushSketch(ctx, key, &sketch))
	if there, back := client.PFCount(ctx, key).Val(), must(db.PullSketch(ctx, key)).Count(); there != 100425 || back != 100425 {
		t.Errorf("the sketch counts %d there and %d back", there, back)
	}

	wantErr(t, nil, db.PushBitmap(ctx, key, nil), db.PushIndex(ctx, key, x), db.PushIndex(ctx, key, nil))
	if client.Exists(ctx, key).Val() != 0 {
		t.Error("pushing an empty value left the key")
	}
	if must(db.PullIndex(ctx, key)).Len() != 0 || must(db.PullBitmap(ctx, key)).Len() != 0 ||
		must(db.PullSketch(ctx, key)).Count() != 0 || must(db.PullStream(ctx, key)).Len() != 0 {
		t.Error("a missing key is not empty")
	}
}

var started = time.Now()

// busyStream has more entries, and more of them pending, than one batch holds.
func busyStream(t *testing.T) *stream.Stream {
	s := stream.New(stream.Config{Now: func() time.Time { return started }})
	var ids []stream.ID
	for i := range 2500 {
		ids = append(ids, must(s.Add("z", fmt.Sprint(i), "a", "\xff", "z", "again")))
	}
	g := s.Group("maker")
	wantErr(t, nil, g.Create(stream.Position{}), s.Group("late").Create(stream.Position{AtEnd: true}),
		errOf(g.Read("ann", stream.ReadOptions{Count: 1500})), errOf(g.Ack(ids[:100]...)), errOf(g.CreateConsumer("idle")),
		errOf(g.Claim("bob", stream.ClaimOptions{DeliveredAt: started.Add(-time.Hour)}, ids[200])),
		errOf(s.Delete(ids[50], ids[2499])), errOf(s.Trim(stream.MinID(ids[10]), stream.KeepRef)))
	return s
}

func checkStreams(t *testing.T, b backend) {
	ctx, client, key := t.Context(), b.client(t), unique()
	db, busy, emptied, large := must(New(client, Config{})), busyStream(t), busyStream(t), new(stream.Stream)
	must(emptied.Trim(stream.MaxLen(0), stream.DelRef))
	for range 20 {
		must(large.Add("f", strings.Repeat("x", wire.MaxBytes/16)))
	}
	must(large.AddWith(stream.AddOptions{ID: stream.Exactly(stream.MaxID())}, "last", ""))
	noTimes := cmp.Options{
		cmpopts.IgnoreFields(stream.ConsumerInfo{}, "Seen", "Active"),
		cmpopts.IgnoreFields(stream.Pending{}, "DeliveredAt", "Idle"),
	}
	var got *stream.Stream
	for _, s := range []*stream.Stream{nil, emptied, large, busy} {
		wantErr(t, nil, db.PushStream(ctx, key, s))
		got = must(db.PullStream(ctx, key))
		if diff := cmp.Diff(s.Info(), got.Info(), noTimes); diff != "" {
			t.Errorf("the stream changed on the way:\n%.2000s", diff)
		}
		if !slices.EqualFunc(slices.Collect(s.All()), slices.Collect(got.All()), func(a, b stream.Entry) bool {
			return a.ID == b.ID && slices.Equal(a.Fields, b.Fields)
		}) {
			t.Error("the entries changed on the way")
		}
	}
	pending := func(s *stream.Stream, q stream.PendingQuery) []stream.Pending {
		return must(s.Group("maker").Pending(q))
	}
	for _, q := range []stream.PendingQuery{{}, {MinIdle: time.Hour - time.Minute}} {
		if diff := cmp.Diff(pending(busy, q), pending(got, q), noTimes); diff != "" {
			t.Errorf("the pending entries changed on the way:\n%.2000s", diff)
		}
	}
	next := must(client.XReadGroup(ctx, &redis.XReadGroupArgs{Group: "maker", Consumer: "c", Streams: []string{key, ">"}, Count: 1, Block: -1}).Result())
	if z := next[0].Messages[0].ID; z != fmt.Sprint(started.UnixMilli(), "-1500") {
		t.Errorf("on the server, the group goes on at %v", z)
	}
}

// checkFailedPush breaks a push after its first batch.
func checkFailedPush(t *testing.T, b backend) {
	other, x := b.client(t), randomIndex(3500)
	for _, fault := range []string{"cancelled", "evicted", "disconnected"} {
		ctx, cancel := context.WithCancel(t.Context())
		c, key, batches := tagged(), unique(), 0
		db := must(New(b.clientWith(t, onWrite(func(request []byte) (reply bool) {
			if bytes.Contains(request, []byte("pexpire")) {
				batches++
			}
			return fault != "disconnected" || batches < 2 || !bytes.Contains(request, []byte("pexpire"))
		}, func() {
			switch left := keysLike(t, other, c.Prefix+"tmp:*"); {
			case len(left) == 0 || batches != 1:
			case daysLeft(t, other, left[0]) != 0:
				t.Error("the temporary key has no expiry")
			case fault == "cancelled":
				cancel()
			case fault == "evicted":
				other.Del(ctx, left[0])
			}
		})), c))
		must(other.ZAdd(ctx, key, redis.Z{Member: "old"}).Result())
		err := db.PushIndex(ctx, key, x)
		cancel()
		if old, left := strings.Join(other.ZRange(t.Context(), key, 0, 1).Val(), ","), keysLike(t, other, c.Prefix+"*"); err == nil || old != "old" || len(left) > 0 {
			t.Errorf("%s: the error is %v, the value %q and the temporary keys %q", fault, err, old, left)
		}
	}
}

// importAt is MergeInto for each of three stores, by a clock that need not be the real one.
func importAt(t *testing.T, now time.Time, db *footfall.DB, months streak.Store, days streak.AttendanceStore, sketches uv.Store) {
	importJob(t, now, streaks.Spec, months, db.Streaks(), func(b []streaks.Bucket) engine.Op { return &streaks.Import{Buckets: b} })
	importJob(t, now, attendance.Spec, days, db.Attendance(), func(b []attendance.Item) engine.Op { return &attendance.Import{Items: b} })
	importJob(t, now, visitors.Spec, sketches, db.Visitors(), func(b []visitors.Item) engine.Op { return &visitors.Import{Items: b} })
}

func importJob[T any, R buckets.Exporter[T]](t *testing.T, now time.Time, spec job.Spec[R], src, dst job.Sealed[R], newImport func([]T) engine.Op) {
	from, to := must(spec.Open(src)), must(spec.Open(dst))
	for _, batch := range must(collect(from.Reader.Export(t.Context(), from.Key, engine.At(now)))) {
		op := newImport(batch)
		engine.HeadOf(op).Now = engine.At(now)
		wantErr(t, nil, to.Write(t.Context(), op))
	}
}

func checkImport(t *testing.T, b backend) {
	eachLayout(t, b, func(t *testing.T, layout func() Config) {
		ctx, client, now := t.Context(), b.client(t), noon
		db, clock := must(New(client, layout())), civil.Clock{Now: func() time.Time { return now }}
		months, days, sketches := new(streak.MemoryStore), new(streak.MemoryAttendanceStore), new(uv.MemoryStore)
		here, there, both := jobsOver(clock, 30, months, days, sketches), jobsOn(db, clock, 40), jobsOver(clock, 0, nil, nil, nil)
		const far = 3 * wire.MaxBytes // a day too large for one command
		visit := func(j jobs, user int64, d civil.Date) {
			wantErr(t, nil, j.visit(ctx, user, d), both.visit(ctx, user, d))
		}
		for user := range int64(1100) {
			visit(here, user, day.AddDays(int(user%3)))
		}
		visit(here, far, day.AddDays(3))
		visit(there, 1, day)
		visit(there, 5000, day)
		stale := day.AddDays(-30)
		must(here.actives.Mark(ctx, "7", 1, stale))
		now = now.AddDate(0, 0, 1)

		for range 2 {
			importAt(t, now, db, months, days, sketches)
		}

		last := day.AddDays(3)
		for _, user := range []string{"0", "1", "1099", "5000", fmt.Sprint(far)} {
			if got, want := must(there.streaks.Current(ctx, user, day.AddDays(1))), must(both.streaks.Current(ctx, user, day.AddDays(1))); got != want {
				t.Errorf("user %s has the streak %v, want %v", user, got, want)
			}
		}
		for d := day; d != last.AddDays(1); d = d.AddDays(1) {
			if !bytes.Equal(must(there.actives.Any(ctx, "7", d, d)).Bytes(), must(both.actives.Any(ctx, "7", d, d)).Bytes()) {
				t.Errorf("the users of %v differ", d)
			}
		}
		var all hll.Sketch
		for user := range must(both.actives.Any(ctx, "7", day, last)).Ones() {
			all.Add(fmt.Sprint(user))
		}
		if n, total := must(there.visitors.Count(ctx, day, last, "7")), must(there.visitors.Total(ctx, "7")); n != all.Count() || total != n {
			t.Errorf("the days have %d visitors and the total %d, want %d", n, total, all.Count())
		}
		for key, want := range map[string]int64{
			keysIn(db).StreakKey("0", day.FirstOfMonth()): 50, // imported
			keysIn(db).StreakKey("1", day.FirstOfMonth()): 61, // the server's expiry was later
			keysIn(db).AttendanceKey("7", day):            40,
			keysIn(db).AttendanceKey("7", last):           32,
			keysIn(db).AttendanceKey("7", stale):          -2,
			keysIn(db).VisitorsKey("7", last):             32,
			keysIn(db).TotalKey("7"):                      80,
		} {
			if got := daysLeft(t, client, key); got != want {
				t.Errorf("%s has %d days left, want %d", key, got, want)
			}
		}
	})
}

// checkImportOfUndone imports months whose only check-in was taken back.
func checkImportOfUndone(t *testing.T, b backend) {
	ctx, db, months := t.Context(), must(New(b.client(t), tagged())), new(streak.MemoryStore)
	here, there := jobsOver(atNoon, 30, months, nil, nil), jobsOn(db, atNoon, 30)
	must(there.streaks.CheckIn(ctx, "known", day))
	for _, user := range []string{"known", "new"} {
		wantErr(t, nil, errOf(here.streaks.CheckIn(ctx, user, day)), errOf(here.streaks.Undo(ctx, user, day)))
	}
	importAt(t, noon, db, months, nil, nil)
	for user, want := range map[string]int{"known": 1, "new": 0} {
		if run := must(there.streaks.Current(ctx, user, day)); run.Days != want {
			t.Errorf("user %s has the streak %v, want %d days", user, run, want)
		}
	}
}
