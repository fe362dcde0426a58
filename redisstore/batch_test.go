package redisstore

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// checkIn is one request of a check-in product, whose keys have different hash tags.
func checkIn(db *footfall.DB, name string) (b *footfall.Batch, first *bool, sum *int64) {
	b, j := new(footfall.Batch), jobsOn(db, atNoon, 30)
	first = b.CheckIn(j.streaks, "ann", day)
	b.Record(j.streaks, "ann", day.AddDays(-1), day)
	b.Mark(j.actives, "app", 1, day)
	b.Visit(j.visitors, "home", noon, "ann")
	b.Append(db.Stream(name+"events"), "user", "ann")
	b.SetPlace(db.Index(name+"people"), "ann", geo.Point{}, geo.Attrs{Data: "here"})
	return b, first, b.AddToCounter(db.Counter(name+"count"), 1)
}

func checkBatches(t *testing.T, b backend) {
	var execs, sent atomic.Int64
	var lose atomic.Bool
	ctx, c := t.Context(), tagged()
	client := b.clientWith(t, onWrite(func(request []byte) bool {
		execs.Add(int64(bytes.Count(request, []byte("\r\nexec\r\n"))))
		sent.Add(int64(bytes.Count(request, []byte(c.Prefix))))
		return !bytes.Contains(request, []byte("incrby")) || !lose.Swap(false)
	}, nil))
	db := must(New(wrapped{client}, c))
	_, isCluster := client.(*redis.ClusterClient)

	scattered, first, sum := checkIn(db, c.Prefix)
	err := db.Write(ctx, scattered)
	if isCluster {
		if err == nil || !strings.Contains(err.Error(), "WriteBySlot") || !strings.Contains(err.Error(), "Sub") || sent.Load() > 0 {
			t.Errorf("a batch over several slots sent %d keys, and gave %v", sent.Load(), err)
		}
		err = db.WriteBySlot(ctx, scattered)
	}
	if err != nil || !*first || *sum != 1 {
		t.Errorf("the batch gave %v, %v, %v", *first, *sum, err)
	}

	tenant := db.Sub("{acme}")
	together, _, _ := checkIn(tenant, "")
	execs.Store(0)
	if err := tenant.Write(ctx, together); err != nil || execs.Load() != 1 {
		t.Errorf("a batch in one slot took %d transactions, and gave %v", execs.Load(), err)
	}
	lose.Store(true)
	err = tenant.Write(ctx, together)
	if n := must(tenant.Counter("count").Get(ctx)); err == nil || n != 2 {
		t.Errorf("a batch whose reply was lost gave %v, and the count is %d, want 2", err, n)
	}

	var bad footfall.Batch
	bad.AddToCounter(tenant.Counter("count"), 1)
	bad.SetBit(tenant.Bitmap("events"), 1, true)
	if err := tenant.Write(ctx, &bad); !errors.Is(err, ErrWrongType) || !strings.Contains(err.Error(), "operation 2") {
		t.Errorf("a batch with a bad second operation gave %v", err)
	}
}

func checkKeysOfSubs(t *testing.T, b backend) {
	ctx, client, c := t.Context(), b.client(t), tagged()
	c.AttendancePattern = "active:<name>:<yyyy><mm><dd>"
	db := must(New(client, c))
	tenant := db.Sub("{acme}")
	batch, _, _ := checkIn(tenant, "")
	wantErr(t, nil, tenant.Write(ctx, batch), errOf(rosterOf(tenant).ID(ctx, "ann")), errOf(tenant.Counter("roster").Add(ctx, 1)))

	var keys []string
	for _, key := range keysLike(t, client, c.Prefix+"*") {
		keys = append(keys, strings.TrimPrefix(key, c.Prefix+"sub({acme}):"))
	}
	slices.Sort(keys)
	want := []string{"%roster", "active:app:20240110", "attrs:{acme}:people", "count", "events", "people", "roster",
		"streak:{ann}:202401", "uv:{home}:20240110", "uv:{home}:total"}
	if !slices.Equal(keys, want) {
		t.Errorf("the keys are %q, want %q", keys, want)
	}
	wantNames := []footfall.Name{
		{Name: "count", Kind: footfall.KindCounter}, {Name: "events", Kind: footfall.KindStream},
		{Name: "people", Kind: footfall.KindIndex}, {Name: "roster", Kind: footfall.KindCounter},
	}
	if names, subs := must(tenant.Names(ctx)), must(db.Subs(ctx)); !slices.Equal(names, wantNames) || !slices.Equal(subs, []string{"{acme}"}) {
		t.Errorf("the names are %v, and the Subs %q", names, subs)
	}
	for _, n := range must(db.Names(ctx)) {
		if strings.HasPrefix(n.Name, c.Prefix) {
			t.Errorf("the DB lists %q, which is its Sub's", n.Name)
		}
	}
}

// checkSideKeys holds an index's attributes to the life of its GEO key.
func checkSideKeys(t *testing.T, b backend) {
	ctx, client, c := t.Context(), b.client(t), tagged()
	db := must(New(client, c))
	for _, name := range []string{unique(), unique() + "}", unique() + "{}"} {
		x := db.Index(name)
		set := func() { must(x.Set(ctx, "a", geo.Point{}, geo.Attrs{Tags: []string{"cafe"}})) }
		set()
		side := keysLike(t, client, c.Prefix+"attrs:*")[0]
		for i, step := range []struct {
			do   func()
			days int64
		}{
			{func() { must(db.Expire(ctx, name, 84*time.Hour)) }, 3},
			{func() { must(x.SetAttrs(ctx, "a", geo.Attrs{})) }, noSuchKey},
			{set, 3},
			{func() { must(db.Persist(ctx, name)) }, noExpiry},
			{func() { must(x.Remove(ctx, "a")) }, noSuchKey},
			{set, noExpiry},
			{func() { wantErr(t, nil, db.PushIndex(ctx, name, randomIndex(1))) }, noSuchKey},
			{set, noExpiry},
			{func() { wantErr(t, nil, client.ZRem(ctx, name, "a").Err(), errOf(x.Add(ctx, "a", geo.Point{}))) }, noSuchKey},
			{set, noExpiry},
			{func() { must(db.Delete(ctx, name)) }, noSuchKey},
		} {
			step.do()
			if got := daysLeft(t, client, side); got != step.days || wire.SlotOf(side) != wire.SlotOf(name) {
				t.Errorf("after step %d, %q has %d days left, want %d", i, side, got, step.days)
			}
		}
	}
}

func checkOtherTypesAreKept(t *testing.T, b backend) {
	ctx, client, key, other := t.Context(), b.client(t), unique(), unique()
	db, large := must(New(client, Config{})), new(bitmap.Bitmap)
	must(large.Set(8*uploadBytes, true))
	wantErr(t, nil, client.HSet(ctx, key, "the app's", "own").Err(), errOf(db.Bitmap(other).Set(ctx, 1, true)))
	wantErr(t, ErrWrongType, db.PushIndex(ctx, key, randomIndex(1)), db.PushIndex(ctx, key, nil), db.PushBitmap(ctx, key, nil),
		db.PushBitmap(ctx, key, large), db.PushSketch(ctx, key, nil), db.PushStream(ctx, key, nil),
		db.Bitmap(key).Store(ctx, bitmap.OpOr, other), db.Bitmap(key).Store(ctx, bitmap.OpNot, "{"+key+"}"), db.Sketch(key).Merge(ctx),
		errOf(db.Counter(other).Add(ctx, 1)), errOf(db.Counter(other).Get(ctx)))
	if client.HGet(ctx, key, "the app's").Val() != "own" {
		t.Error("the app's hash is gone")
	}
}

func checkHoursAndViews(t *testing.T, b backend) {
	ctx, client, c := t.Context(), b.client(t), tagged()
	counter := must(uv.NewCounter(uv.Config{Clock: atNoon, KeepHours: 48, Views: true, Store: must(New(client, c)).Visitors()}))
	wantErr(t, nil, counter.Visit(ctx, "7", noon, "ann", "bob", "ann"))
	hour, views := client.PFCount(ctx, c.Prefix+"hour:{7}:20240110T120000Z").Val(), client.Get(ctx, c.Prefix+"views:{7}:20240110").Val()
	if hour != 2 || views != "3" {
		t.Errorf("the hour's key has %d visitors, and the day's %q views", hour, views)
	}
	wantErr(t, nil, counter.Forget(ctx, "7"))
	if left := keysLike(t, client, c.Prefix+"*"); len(left) > 0 {
		t.Errorf("a forgotten page has the keys %q", left)
	}
}

func checkClosed(t *testing.T, b backend) {
	ctx, client := t.Context(), b.client(t)
	db := must(New(client, tagged()))
	wantErr(t, errors.ErrUnsupported, db.Compact(ctx))
	wantErr(t, nil, db.Close(), db.Close(), client.Ping(ctx).Err())
	for name, err := range calls(ctx, db) {
		t.Run(name, func(t *testing.T) { wantErr(t, footfall.ErrClosed, err) })
	}
}
