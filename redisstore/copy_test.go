package redisstore

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/geo/fleet"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/internal/testkit/redisproc"
	"github.com/footfall/footfall/streak"
	"github.com/footfall/footfall/stream"
)

func jobsAt(home Home, keepDays int) jobs {
	return jobsOver(atNoon, keepDays, home.Streaks(), home.Attendance(), home.Visitors())
}

func inMemory() *footfall.DB { return footfall.New(footfall.Config{Now: atNoon.Now}) }

// fill gives home some of every job. Its index and stream start with prefix.
func fill(t *testing.T, home Home, prefix string) {
	ctx, expiring, lasting := t.Context(), jobsAt(home, 30), jobsAt(home, 0)
	for user := range int64(40) {
		wantErr(t, nil, expiring.visit(ctx, user, day.AddDays(int(user))), errOf(home.Roster().ID(ctx, fmt.Sprint("user", user))))
	}
	_, _, err := home.Fleet("{vans}").Swap(ctx, fleet.State{Member: "van", Zones: []string{"west"}, Deadline: noon})
	wantErr(t, nil, err)
	log := new(stream.Stream)
	must(log.Add("k", "v"))
	wantErr(t, nil, lasting.visit(ctx, 99, day.AddDays(-60)), errOf(expiring.streaks.Freeze(ctx, "{%}", day)),
		expiring.visitors.Visit(ctx, "", noon, contract.Visitors(1, 5000)...), errOf(home.Roster().Forget(ctx, "user39")),
		home.PushIndex(ctx, prefix+"shops", randomIndex(30)), home.PushStream(ctx, prefix+"log", log))
}

// describe returns a line for each thing that fill may have put in home.
func describe(t *testing.T, home Home, prefix string) []string {
	ctx := t.Context()
	var lines []string
	say := func(a ...any) { lines = append(lines, fmt.Sprintln(a...)) }
	hour := func(expires time.Time) time.Time { return expires.UTC().Round(time.Hour) }
	for _, m := range exported[streak.MonthBucket](ctx, home.Streaks()) {
		say("month", m.User, m.First, m.Frozen, m.Days, hour(m.Expires))
	}
	for _, d := range exported[streak.StoredDay](ctx, home.Attendance()) {
		say("day", d.Scope, d.Date, d.Users.Bytes(), hour(d.Expires))
	}
	for _, s := range exported[uv.StoredSketch](ctx, home.Visitors()) {
		say("sketch", s.Page, s.Date, s.Visitors.Count(), hour(s.Expires))
	}
	say(exported[streak.RosterEntry](ctx, home.Roster()))
	say(maps.Collect(must(home.PullIndex(ctx, prefix+"shops")).All()))
	say(slices.Collect(must(home.PullStream(ctx, prefix+"log")).All()))
	for _, s := range must(contract.Collect(home.Fleet("{vans}").All(ctx))) {
		say(s.Member, s.Point, s.Zones, s.Deadline.UTC())
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func exported[B any](ctx context.Context, store any) []B {
	return slices.Concat(must(contract.Collect(store.(streak.Copier[B]).Export(ctx, noon)))...)
}

// checkCopy goes from memory to Redis, to another layout there, and to a directory.
func checkCopy(t *testing.T, b backend) {
	ctx, client, prefix := t.Context(), b.client(t), unique()
	dir := must(footfall.Open(t.TempDir(), footfall.Config{Now: atNoon.Now, SyncEvery: time.Hour}))
	defer dir.Close()
	homes := []Home{inMemory(), must(New(client, tagged())), must(New(client, patterned())), dir}
	fill(t, homes[0], prefix)
	want := describe(t, homes[0], prefix)
	for i, dst := range homes[1:] {
		for range 2 {
			done, foreseen := map[string]int{}, map[string]int{}
			wantErr(t, nil, Copy(ctx, dst, homes[i], CopyOptions{
				Indexes: []string{prefix + "*"}, Streams: []string{prefix + "log"}, Now: atNoon.Now,
				Progress: func(p CopyProgress) {
					done[p.Job] = p.Done
					if p.Done == 0 {
						foreseen[p.Job] = p.Total
					}
				},
			}))
			if diff := cmp.Diff(want, describe(t, dst, prefix)); diff != "" {
				t.Fatalf("copy %d changed the data:\n%.2000s", i, diff)
			}
			if i == 0 {
				foreseen["streaks"]++ // Stats leaves out the month of frozen days
			}
			if want := map[string]int{"roster": 40, "streaks": 42, "attendance": 41, "visitors": 44, "fleets": 1, "indexes": 1, "streams": 1}; !maps.Equal(done, want) || !maps.Equal(foreseen, want) {
				t.Errorf("copy %d foresaw %v and reported %v, want %v", i, foreseen, done, want)
			}
		}
	}
}

func TestCopyOfAnAppsOwnKeys(t *testing.T) {
	t.Parallel()
	ctx, client, home := t.Context(), server(t, redisproc.Redis, 3).client(t), inMemory()
	wantErr(t, nil, client.Set(ctx, "sign:user:1001:202402", "\xc0\x00\x00\xff", 48*time.Hour).Err(),
		client.Set(ctx, "sign:user:1001:latest", "other data", 0).Err())
	db := must(New(client, Config{StreakPattern: "sign:user:<name>:<yyyy><mm>"}))
	wantErr(t, nil, Copy(ctx, home, db, CopyOptions{Now: atNoon.Now}))
	got := exported[streak.MonthBucket](ctx, home.Streaks())
	if len(got) != 1 || got[0].User != "1001" || got[0].First != contract.Date(2024, 2, 1) || got[0].Days != (streak.Month{0xc0, 0, 0, 0xf8}) ||
		!got[0].Expires.Round(time.Hour).Equal(noon.Add(48*time.Hour)) {
		t.Errorf("the copy holds %v", got)
	}
}

func TestCopyKeepsALaterReport(t *testing.T) {
	ctx, src, dst := t.Context(), inMemory(), inMemory()
	report := func(home Home, member string, deadline time.Time) {
		_, _, err := home.Fleet("vans").Swap(ctx, fleet.State{Member: member, Deadline: deadline})
		wantErr(t, nil, err)
	}
	later := noon.Add(time.Minute)
	report(src, "a", noon)
	report(dst, "a", later)
	report(src, "b", later)
	report(dst, "b", noon)
	wantErr(t, nil, Copy(ctx, dst, src, CopyOptions{}))
	got := must(contract.Collect(dst.Fleet("vans").All(ctx)))
	if len(got) != 2 || !got[0].Deadline.Equal(later) || !got[1].Deadline.Equal(later) {
		t.Errorf("the fleet has %v", got)
	}
}

// With no Silence there are no deadlines to compare, and the app has switched first.
func TestCopyKeepsAReportWithNoDeadline(t *testing.T) {
	ctx, src, dst := t.Context(), inMemory(), inMemory()
	for home, zone := range map[Home]string{src: "old", dst: "new"} {
		_, _, err := home.Fleet("vans").Swap(ctx, fleet.State{Member: "a", Zones: []string{zone}})
		wantErr(t, nil, err)
	}
	wantErr(t, nil, Copy(ctx, dst, src, CopyOptions{}))
	if got := must(contract.Collect(dst.Fleet("vans").All(ctx))); got[0].Zones[0] != "new" {
		t.Errorf("the fleet has %v", got)
	}
}

// unlisted is a Home that fails if it is asked for its indexes or streams.
type unlisted struct{ Home }

func (unlisted) IndexNames(context.Context) ([]string, error)  { return nil, errors.ErrUnsupported }
func (unlisted) StreamNames(context.Context) ([]string, error) { return nil, errors.ErrUnsupported }

func TestCopyDoesNotScanForWhatIsLeftOut(t *testing.T) {
	wantErr(t, nil, Copy(t.Context(), inMemory(), unlisted{inMemory()}, CopyOptions{Indexes: []string{}, Streams: []string{}}))
}

func TestCopyRefuses(t *testing.T) {
	t.Parallel()
	ctx, src, dst := t.Context(), inMemory(), inMemory()
	fill(t, src, "")
	wantErr(t, ErrConfig, Copy(ctx, nil, src, CopyOptions{}), Copy(ctx, dst, (*DB)(nil), CopyOptions{}),
		Copy(ctx, new(DB), src, CopyOptions{}), Copy(ctx, inMemory(), src, CopyOptions{Indexes: []string{"shop"}}))

	must(dst.Roster().ID(ctx, "someone else"))
	wantErr(t, streak.ErrConflict, Copy(ctx, dst, src, CopyOptions{Now: atNoon.Now}))
	if days := exported[streak.StoredDay](ctx, dst.Attendance()); len(days) > 0 {
		t.Error("attendance was copied, though its numbers mean other users here")
	}
}
