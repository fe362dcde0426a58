package home_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/fleet"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/home"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/streak"
	"github.com/footfall/footfall/stream"
)

const (
	dir         = "/var/app/data" // on a disk in memory
	journalPath = dir + "/" + home.FileName
)

var (
	people  = []string{"ann", "../b\x00"}
	mayDay  = contract.Date(2024, time.May, 1)
	mayDawn = time.Date(2024, time.May, 1, 6, 0, 0, 0, time.UTC)
	quiet   = slog.New(slog.DiscardHandler)
)

func atMayDawn() time.Time { return mayDawn }

func newRand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

func must[T any](v T, err error) T { return contract.Must(v, err) }

func errOf[T any](_ T, err error) error { return err }

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

// start opens a DB as the root package does, with what only a test can set.
func start(open func(string, home.Options) (*engine.Engine, error), o home.Options) (*footfall.DB, error) {
	if o.Now == nil {
		o.Now = atMayDawn
	}
	if o.Logger == nil {
		o.Logger = quiet
	}
	e, err := open(dir, o)
	if err != nil {
		return nil, err
	}
	return (*footfall.DB)(home.NewDB(home.Local(e), "")), nil
}

// opened is start for a DB that must open, and is closed with the test.
func opened(t testing.TB, open func(string, home.Options) (*engine.Engine, error), o home.Options) *footfall.DB {
	t.Helper()
	db, err := start(open, o)
	noError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// An app has every job of one DB.
type app struct {
	*footfall.DB
	tracker    *streak.Tracker
	attendance *streak.Attendance
	roster     *streak.Roster
	visitors   *uv.Counter
	vans       *fleet.Fleet
}

func appOn(db *footfall.DB) app {
	return app{
		db,
		must(streak.NewTracker(streak.Config{Store: db.Streaks()})),
		must(streak.NewAttendance(streak.AttendanceConfig{Store: db.Attendance()})),
		must(streak.NewRoster(streak.RosterConfig{Store: db.Roster()})),
		must(uv.NewCounter(uv.Config{Store: db.Visitors()})),
		must(fleet.New(fleet.Config{Store: db.Fleet("vans"), Now: atMayDawn})),
	}
}

// facts are the plain model of a DB: a number for each thing that it holds.
type facts map[string]int

func (f facts) set(key string, n int) {
	if f[key] = n; n == 0 {
		delete(f, key)
	}
}

func (f facts) forget(prefix string) {
	maps.DeleteFunc(f, func(key string, _ int) bool { return strings.HasPrefix(key, prefix) })
}

// A step is one write, to a DB and to the model.
type step struct {
	do    func(context.Context, app) error
	model func(facts)
}

// pointAt returns a point whose longitude rounds to n.
func pointAt(n int) geo.Point { return geo.Point{Lon: float64(n), Lat: 10} }

// A part is one operation of a batch.
type part struct {
	add   func(*footfall.Batch, app)
	model func(facts)
}

// partsOf returns an operation on each kind of value. Serial must differ for each call.
func partsOf(serial int, rng *rand.Rand) []part {
	who, number, lon := people[rng.IntN(len(people))], rng.Int64N(2), 1+serial%170
	date, text := mayDay.AddDays(rng.IntN(2)), strconv.Itoa(serial)
	return []part{{
		func(b *footfall.Batch, a app) { b.Record(a.tracker, who, date, date) },
		func(f facts) { f[fmt.Sprint("day ", who, " ", date)] = 1 },
	}, {
		func(b *footfall.Batch, a app) { b.Mark(a.attendance, who, number, date) },
		func(f facts) { f[fmt.Sprint("mark ", who, " ", number, " ", date)] = 1 },
	}, {
		func(b *footfall.Batch, a app) { b.Visit(a.visitors, who, mayDawn, text) },
		func(f facts) { f["visits "+who]++ },
	}, {
		func(b *footfall.Batch, a app) { b.Append(a.Stream("events"), "n", text) },
		func(f facts) { f["name events entry "+text]++ },
	}, {
		func(b *footfall.Batch, a app) { b.AddToCounter(a.Sub(who).Counter("n"), 1) },
		func(f facts) { f["counter "+who]++ },
	}, {
		func(b *footfall.Batch, a app) { b.SetBit(a.Bitmap("bits"), int64(lon), true) },
		func(f facts) { f[fmt.Sprint("name bits ", lon)] = 1 },
	}, {
		// A record that read its source again would see a later one after a checkpoint.
		func(b *footfall.Batch, a app) { b.StoreBits(a.Bitmap("copy"), bitmap.OpOr, "bits") },
		func(f facts) {
			f.forget("name copy ")
			for key := range maps.Clone(f) {
				if bit, ok := strings.CutPrefix(key, "name bits "); ok && bit != "expires" {
					f["name copy "+bit] = 1
				}
			}
		},
	}, {
		func(b *footfall.Batch, a app) { b.AddToSketch(a.Sketch("seen"), who) },
		func(f facts) { f["name seen "+who] = 1 },
	}}
}

// stepsOf returns a step of each kind. Serial must differ for each call.
func stepsOf(serial int, rng *rand.Rand) []step {
	who, number, lon := people[rng.IntN(len(people))], rng.Int64N(2), 1+serial%170
	date, name := mayDay.AddDays(rng.IntN(2)), []string{"events", "bits", "seen", "shops"}[rng.IntN(4)]
	parts := partsOf(serial, rng)
	steps := []step{batchOf(parts...), batchOf(parts[:4]...), {
		func(ctx context.Context, a app) error { return errOf(a.tracker.Undo(ctx, who, date)) },
		func(f facts) { delete(f, fmt.Sprint("day ", who, " ", date)) },
	}, {
		func(ctx context.Context, a app) error { return a.tracker.Forget(ctx, who) },
		func(f facts) { f.forget("day " + who) },
	}, {
		func(ctx context.Context, a app) error { return a.attendance.Forget(ctx, who, number) },
		func(f facts) { f.forget(fmt.Sprint("mark ", who, " ", number)) },
	}, {
		func(ctx context.Context, a app) error { return a.visitors.Forget(ctx, who) },
		func(f facts) { delete(f, "visits "+who) },
	}, {
		func(ctx context.Context, a app) error { return errOf(a.roster.ID(ctx, who)) },
		func(f facts) {
			if f["id "+who] == 0 {
				f["ids"]++
				f["id "+who] = f["ids"]
			}
		},
	}, {
		func(ctx context.Context, a app) error { return errOf(a.roster.Forget(ctx, who)) },
		func(f facts) { delete(f, "id "+who) },
	}, {
		func(ctx context.Context, a app) error {
			return errOf(a.Index("shops").Put(ctx, who, pointAt(lon), geo.IfAbsent))
		},
		func(f facts) {
			if f["name shops "+who] == 0 {
				f["name shops "+who] = lon
			}
		},
	}, {
		func(ctx context.Context, a app) error { return errOf(a.Index("shops").Remove(ctx, who)) },
		func(f facts) { delete(f, "name shops "+who) },
	}, {
		func(ctx context.Context, a app) error { return errOf(a.vans.Report(ctx, who, pointAt(lon))) },
		func(f facts) { f["van "+who] = lon },
	}, {
		func(ctx context.Context, a app) error {
			return errOf(a.Stream("events").Trim(ctx, stream.MaxLen(0), stream.KeepRef))
		},
		func(f facts) { f.forget("name events entry") },
	}, {
		func(ctx context.Context, a app) error { return errOf(a.Delete(ctx, name)) },
		func(f facts) { f.forget("name " + name + " ") },
	}, batchOf(parts[5], part{
		func(b *footfall.Batch, _ app) { b.Expire("bits", time.Duration(lon)*time.Hour) },
		func(f facts) { f["name bits expires"] = lon },
	})}
	return steps
}

func batchOf(parts ...part) step {
	return step{
		func(ctx context.Context, a app) error {
			var b footfall.Batch
			for _, p := range parts {
				p.add(&b, a)
			}
			return a.Write(ctx, &b)
		},
		func(f facts) {
			for _, p := range parts {
				p.model(f)
			}
		},
	}
}

// script returns every kind of step, some times over, in a seeded order.
func script(seed uint64, rounds int) []step {
	rng := newRand(seed)
	var steps []step
	for range rounds {
		for _, kind := range rng.Perm(len(stepsOf(0, rng))) {
			steps = append(steps, stepsOf(len(steps), rng)[kind])
		}
	}
	return steps
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// factsOf reads all that a script can leave in db.
func factsOf(db *footfall.DB) facts {
	ctx, a, f := context.Background(), appOn(db), facts{}
	for _, who := range people {
		calendar := must(a.tracker.Calendar(ctx, who, mayDay, mayDay.AddDays(1)))
		for day := range 2 {
			date := mayDay.AddDays(day)
			f.set(fmt.Sprint("day ", who, " ", date), count(calendar.Has(date)))
			for user := range must(a.attendance.Any(ctx, who, date, date)).Ones() {
				f[fmt.Sprint("mark ", who, " ", user, " ", date)] = 1
			}
		}
		f.set("visits "+who, int(must(a.visitors.Total(ctx, who))))
		f.set("counter "+who, int(must(a.Sub(who).Counter("n").Get(ctx))))
		f.set("name seen "+who, count(!must(a.PullSketch(ctx, "seen")).Add(who)))
		if id, known, err := a.roster.Lookup(ctx, who); must(known, err) {
			f["id "+who] = int(id) + 1
		}
	}
	f.set("ids", int(must(a.roster.Len(ctx))))
	for _, name := range []string{"bits", "copy"} {
		for bit := range must(a.PullBitmap(ctx, name)).Ones() {
			f[fmt.Sprint("name ", name, " ", bit)] = 1
		}
	}
	ttl, _, err := a.TTL(ctx, "bits")
	f.set("name bits expires", int(must(ttl, err).Hours()))
	for member, p := range must(a.PullIndex(ctx, "shops")).All() {
		f["name shops "+member] = int(p.Lon + 0.5)
	}
	for _, hit := range must(a.vans.Search(ctx, geo.Query{Limit: 10})) {
		f["van "+hit.Member] = int(hit.Point.Lon + 0.5)
	}
	for _, e := range must(a.Stream("events").Range(ctx, stream.ID{}, stream.MaxID(), 0)) {
		f["name events entry "+e.Fields.Get("n")]++
	}
	return f
}

func wantFacts(t testing.TB, db *footfall.DB, want facts) {
	t.Helper()
	if got := factsOf(db); !maps.Equal(got, want) {
		t.Fatalf("(-want +got):\n%s", cmp.Diff(want, got))
	}
}

func (f facts) isOneOf(allowed []facts) bool {
	return slices.ContainsFunc(allowed, func(other facts) bool { return maps.Equal(f, other) })
}

// play does steps to db, and to the model.
func play(t testing.TB, db *footfall.DB, model facts, steps []step) {
	t.Helper()
	for _, s := range steps {
		noError(t, s.do(t.Context(), appOn(db)))
		s.model(model)
	}
}

// eventually fails the test unless a condition comes to hold.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never came true that", what)
		}
	}
}
