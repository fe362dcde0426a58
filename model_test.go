package footfall

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/fleet"
	"github.com/footfall/footfall/hll"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/streak"
	"github.com/footfall/footfall/stream"
)

// facts are the plain model of a DB: a number for each thing that it holds.
type facts map[string]int

func (f facts) set(key string, holds bool) {
	if holds {
		f[key] = 1
	} else {
		delete(f, key)
	}
}

func (f facts) forget(prefix string) {
	maps.DeleteFunc(f, func(key string, _ int) bool { return strings.HasPrefix(key, prefix) })
}

// A step is one write, to a DB and to the model.
type step struct {
	do    func(context.Context, *DB) error
	model func(facts)
}

var (
	people  = []string{"ann", "bob", "../c\x00"}
	mayDay  = contract.Date(2024, time.May, 1)
	mayDawn = time.Date(2024, time.May, 1, 6, 0, 0, 0, time.UTC)
	juneEnd = time.Date(2024, time.June, 30, 0, 0, 0, 0, time.UTC)
)

func atMayDawn() time.Time { return mayDawn }

func newRand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

func failureOf[T any](_ T, err error) error { return err }

// pointAt returns a point whose longitude rounds to n.
func pointAt(n int) geo.Point { return geo.Point{Lon: float64(n), Lat: 10} }

// courierAt returns a state whose point, zone and deadline all follow from n.
func courierAt(name string, n int) fleet.State {
	deadline := mayDawn.Add(time.Duration(n) * time.Minute)
	return fleet.State{Member: name, Point: pointAt(n), Zones: []string{strconv.Itoa(n)}, Deadline: deadline}
}

// kindsOfStep is how many steps stepOf has: one for each opcode.
const kindsOfStep = 25

// stepOf returns a step of the given kind. Serial must differ for each step.
func stepOf(kind, serial int, rng *rand.Rand) step {
	who, number, value := people[rng.IntN(len(people))], rng.Int64N(2), rng.IntN(4) > 0
	date := mayDay.AddDays(rng.IntN(2))
	day := streak.SetRequest{User: who, Date: date, Value: value, Expires: juneEnd, Now: mayDawn}
	mark := streak.MarkRequest{Scope: who, User: number, Date: date, Now: mayDawn}
	came, frozen := fmt.Sprint("day ", who, " came ", date), fmt.Sprint("day ", who, " frozen ", date)
	marks := fmt.Sprint("mark ", who, " ", number, " ")
	visitor, visits := "visitor"+strconv.Itoa(serial), fmt.Sprint("visits ", who, " ", date)
	member, lon := strconv.FormatInt(number, 10), 1+serial%170
	point := "point " + who + " " + member
	couriers := "fleet " + member + " "

	put := func(cond geo.Condition, allowed func(present bool) bool) step {
		return step{
			func(ctx context.Context, db *DB) error {
				return failureOf(db.Index(who).Put(ctx, member, pointAt(lon), cond))
			},
			func(f facts) {
				if allowed(f[point] != 0) {
					f[point] = lon
				}
			},
		}
	}
	enrol := func(f facts, name string) {
		if f["id "+name] == 0 {
			f["ids"]++
			f["id "+name] = f["ids"]
		}
	}
	return [kindsOfStep]step{{
		func(ctx context.Context, db *DB) error { return failureOf(db.Streaks().Set(ctx, day)) },
		func(f facts) { f.set(came, value) },
	}, {
		func(ctx context.Context, db *DB) error {
			_, _, err := streakStore{db}.Record(ctx, day, streak.MonthsRequest{User: who, From: date, To: date})
			return err
		},
		func(f facts) { f.set(came, value) },
	}, {
		func(ctx context.Context, db *DB) error { return failureOf(streakStore{db}.SetFrozen(ctx, day)) },
		func(f facts) { f.set(frozen, value) },
	}, {
		func(ctx context.Context, db *DB) error { return streakStore{db}.Forget(ctx, who) },
		func(f facts) { f.forget("day " + who) },
	}, {
		func(ctx context.Context, db *DB) error {
			month := streak.StoredMonth{User: who, First: mayDay, Days: streak.Month{0x80 >> (date.Day - 1)}}
			return streakStore{db}.Import(ctx, []streak.MonthBucket{{StoredMonth: month}}, mayDawn)
		},
		func(f facts) { f.set(came, true) },
	}, {
		func(ctx context.Context, db *DB) error { return failureOf(db.Attendance().Mark(ctx, mark)) },
		func(f facts) { f.set(marks+date.String(), true) },
	}, {
		func(ctx context.Context, db *DB) error { return failureOf(attendanceStore{db}.Unmark(ctx, mark)) },
		func(f facts) { f.set(marks+date.String(), false) },
	}, {
		func(ctx context.Context, db *DB) error { return attendanceStore{db}.Forget(ctx, who, number) },
		func(f facts) { f.forget(marks) },
	}, {
		func(ctx context.Context, db *DB) error {
			users := new(bitmap.Bitmap)
			contract.Must(users.Set(number, true))
			return attendanceStore{db}.Import(ctx, []streak.StoredDay{{Scope: who, Date: date, Users: users}}, mayDawn)
		},
		func(f facts) { f.set(marks+date.String(), true) },
	}, {
		func(ctx context.Context, db *DB) error {
			return db.Visitors().Add(ctx, uv.AddRequest{Page: who, Date: date, Visitors: []string{visitor}, Now: mayDawn})
		},
		func(f facts) {
			f[visits]++
			f[fmt.Sprint("visits ", who, " ", civil.Date{})]++
		},
	}, {
		func(ctx context.Context, db *DB) error { return visitorStore{db}.Forget(ctx, who) },
		func(f facts) { f.forget("visits " + who) },
	}, {
		func(ctx context.Context, db *DB) error {
			sketch := new(hll.Sketch)
			sketch.Add(visitor)
			return visitorStore{db}.Import(ctx, []uv.StoredSketch{{Page: who, Date: date, Visitors: sketch}}, mayDawn)
		},
		func(f facts) { f[visits]++ },
	}, {
		func(ctx context.Context, db *DB) error { return failureOf(db.Roster().ID(ctx, who)) },
		func(f facts) { enrol(f, who) },
	}, {
		func(ctx context.Context, db *DB) error { return failureOf(db.Roster().Forget(ctx, who)) },
		func(f facts) { delete(f, "id "+who) },
	}, {
		func(ctx context.Context, db *DB) error {
			next := streak.RosterEntry{ID: contract.Must(db.Roster().Len(ctx)), User: "guest" + strconv.Itoa(serial), Known: true}
			return rosterStore{db}.Import(ctx, []streak.RosterEntry{next}, mayDawn)
		},
		func(f facts) { enrol(f, "guest"+strconv.Itoa(serial)) },
	},
		put(geo.Always, func(bool) bool { return true }),
		put(geo.IfAbsent, func(present bool) bool { return !present }),
		put(geo.IfPresent, func(present bool) bool { return present }),
		{
			func(ctx context.Context, db *DB) error {
				return failureOf(db.Index(who).AddAll(ctx, maps.All(map[string]geo.Point{"0": pointAt(lon), "1": pointAt(lon)})))
			},
			func(f facts) { f["point "+who+" 0"], f["point "+who+" 1"] = lon, lon },
		}, {
			func(ctx context.Context, db *DB) error { return failureOf(db.Index(who).Remove(ctx, member)) },
			func(f facts) { delete(f, point) },
		}, {
			func(ctx context.Context, db *DB) error {
				var index geo.Index
				contract.Must(index.Add(member, pointAt(lon)))
				return db.PushIndex(ctx, who, &index)
			},
			func(f facts) {
				f.forget("point " + who)
				f[point] = lon
			},
		}, {
			func(ctx context.Context, db *DB) error {
				return failureOf(db.Stream("events").Add(ctx, "n", strconv.Itoa(serial)))
			},
			func(f facts) { f["entry "+strconv.Itoa(serial)]++ },
		}, {
			func(ctx context.Context, db *DB) error {
				_, _, err := db.Fleet(member).Swap(ctx, courierAt(who, lon))
				return err
			},
			func(f facts) { f[couriers+who] = lon },
		}, {
			func(ctx context.Context, db *DB) error {
				_, _, err := db.Fleet(member).Remove(ctx, who)
				return err
			},
			func(f facts) { delete(f, couriers+who) },
		}, {
			func(ctx context.Context, db *DB) error {
				return failureOf(db.Fleet(member).Sweep(ctx, fleet.SweepRequest{Now: courierAt(who, lon).Deadline, Limit: 1}))
			},
			func(f facts) {
				first, earliest := "", lon+1
				for _, name := range slices.Sorted(slices.Values(people)) {
					if at := f[couriers+name]; at != 0 && at < earliest {
						first, earliest = couriers+name, at
					}
				}
				delete(f, first)
			},
		},
	}[kind]
}

// script returns every kind of step, some times over, in a seeded order.
func script(seed uint64, rounds int) []step {
	rng := newRand(seed)
	var steps []step
	for range rounds {
		for _, kind := range rng.Perm(kindsOfStep) {
			steps = append(steps, stepOf(kind, len(steps), rng))
		}
	}
	return steps
}

// factsOf reads all that db holds.
func factsOf(db *DB) facts {
	ctx, f := context.Background(), facts{}
	for batch, err := range (streakStore{db}).Export(ctx, mayDawn) {
		for _, m := range contract.Must(batch, err) {
			what := map[bool]string{false: " came ", true: " frozen "}[m.Frozen]
			for day := range 8 {
				f.set(fmt.Sprint("day ", m.User, what, m.First.AddDays(day)), m.Days[0]&(0x80>>day) != 0)
			}
		}
	}
	for batch, err := range (attendanceStore{db}).Export(ctx, mayDawn) {
		for _, d := range contract.Must(batch, err) {
			for user := range d.Users.Ones() {
				f[fmt.Sprint("mark ", d.Scope, " ", user, " ", d.Date)] = 1
			}
		}
	}
	for batch, err := range (visitorStore{db}).Export(ctx, mayDawn) {
		for _, s := range contract.Must(batch, err) {
			f[fmt.Sprint("visits ", s.Page, " ", s.Date)] = int(s.Visitors.Count())
		}
	}
	for batch, err := range (rosterStore{db}).Export(ctx, mayDawn) {
		for _, e := range contract.Must(batch, err) {
			f["ids"]++
			if e.Known {
				f["id "+e.User] = int(e.ID) + 1
			}
		}
	}
	for _, name := range contract.Must(db.IndexNames(ctx)) {
		for member, p := range contract.Must(db.PullIndex(ctx, name)).All() {
			f["point "+name+" "+member] = int(p.Lon + 0.5)
		}
	}
	for _, name := range contract.Must(db.FleetNames(ctx)) {
		for s, err := range db.Fleet(name).All(ctx) {
			lon := int(contract.Must(s, err).Point.Lon + 0.5)
			if want := courierAt(s.Member, lon); !slices.Equal(s.Zones, want.Zones) || !s.Deadline.Equal(want.Deadline) {
				lon = -lon
			}
			f["fleet "+name+" "+s.Member] = lon
		}
	}
	for _, e := range contract.Must(db.Stream("events").Range(ctx, stream.ID{}, stream.MaxID(), 0)) {
		f["entry "+e.Fields.Get("n")]++
	}
	return f
}

func wantFacts(t testing.TB, db *DB, want facts) {
	t.Helper()
	if diff := cmp.Diff(want, factsOf(db)); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// play does steps to db, and to the model.
func play(t testing.TB, db *DB, model facts, steps []step) {
	t.Helper()
	for _, s := range steps {
		noError(t, s.do(t.Context(), db))
		s.model(model)
	}
}
