package redisstore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/internal/kind/roster"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/internal/testkit/redisproc"
	"github.com/footfall/footfall/streak"
)

// patterned is flat, written as patterns.
func patterned() Config {
	prefix := unique()
	return Config{
		Prefix:            prefix,
		StreakPattern:     prefix + "sign:user:<name>:<yyyy><mm>",
		AttendancePattern: prefix + "active:<name>:<yyyy><mm><dd>",
		VisitorsPattern:   prefix + "uv:shop:<name>:<yyyy><mm><dd>",
		TotalPattern:      prefix + "uv:shop:<name>:total",
	}
}

func checkRoster(t *testing.T, b backend) {
	ctx, client := t.Context(), b.client(t)
	c := tagged()
	users := rosterOf(must(New(client, c)))
	must(client.HSet(ctx, c.Prefix+"roster", "len", roster.Limit-1).Result())
	for range 2 {
		if id := must(users.ID(ctx, "last")); id != roster.Limit-1 {
			t.Errorf("the last number is %d", id)
		}
		wantErr(t, streak.ErrRosterFull, errOf(users.ID(ctx, "one more")))
	}
	must(users.Forget(ctx, "last"))
	if left := must(client.HGetAll(ctx, c.Prefix+"roster").Result()); len(left) != 1 || left["len"] != "4294967295" {
		t.Errorf("with its only name forgotten, the roster holds %q", left)
	}
}

// checkOwnPatterns has names that mean something to SCAN, in keys that are
// scattered over the slots.
func checkOwnPatterns(t *testing.T, b backend) {
	ctx, client, c := t.Context(), b.client(t), patterned()
	j, next := jobsOn(must(New(client, c)), atNoon, 0), day.AddDays(1)
	names := []string{"*", "?", "[a]", `\a`, "a", "a:202401"}
	for _, name := range names {
		wantErr(t, nil, errOf(j.streaks.CheckIn(ctx, name, day)), errOf(j.streaks.Freeze(ctx, name, next)),
			errOf(j.actives.Mark(ctx, name, 1, day)), j.visitors.Visit(ctx, name, noon, "1"), j.visitors.Visit(ctx, name, noon.AddDate(0, 0, 1), "2"))
	}
	if n := must(client.BitCount(ctx, c.Prefix+"sign:user:a:202401", nil).Result()); n != 1 {
		t.Errorf("a month with a check-in and a frozen day has the BITCOUNT %d", n)
	}
	for i, name := range names {
		var users, pages, scopes []string
		for _, s := range must(j.streaks.Top(ctx, next.AddDays(1), 10)) {
			users = append(users, s.User)
		}
		for _, p := range must(j.visitors.Top(ctx, day, next, 10)) {
			if p.Visitors == 2 {
				pages = append(pages, p.Page)
			}
		}
		for _, scope := range names {
			if must(j.actives.CountAny(ctx, scope, day, day)) == 1 {
				scopes = append(scopes, scope)
			}
		}
		if want := names[i:]; !slices.Equal(users, want) || !slices.Equal(pages, want) || !slices.Equal(scopes, want) {
			t.Errorf("the users are %q, the pages %q and the scopes %q, want %q", users, pages, scopes, want)
		}
		wantErr(t, nil, j.streaks.Forget(ctx, name), j.actives.Forget(ctx, name, 1), j.visitors.Forget(ctx, name))
	}
	if left := keysLike(t, client, c.Prefix+"*"); len(left) != len(names) {
		t.Errorf("the keys left are %q, want only the days of attendance", left)
	}

	var want error
	if _, ok := client.(*redis.ClusterClient); ok {
		want = errors.ErrUnsupported
	}
	wantErr(t, want, errOf(j.streaks.Record(ctx, "a", day, day)))
	if first := must(j.streaks.CheckIn(ctx, "a", day)); first != (want != nil) {
		t.Errorf("after a Record that gave %v, a check-in reports first = %v", want, first)
	}
}

func TestKeyFunctions(t *testing.T) {
	t.Parallel()
	ctx, client := t.Context(), oneServer(t, redisproc.Redis, 3).client(t)
	db := must(New(client, flat()))
	j := jobsOn(db, atNoon, 0)
	wantErr(t, errors.ErrUnsupported, errOf(j.streaks.Top(ctx, day, 1)), errOf(j.visitors.Top(ctx, day, day, 1)),
		j.actives.Forget(ctx, "7", 1), j.visitors.Forget(ctx, "7"))

	// A user can be forgotten all the same, as on a server too large to scan.
	wantErr(t, nil, errOf(j.streaks.CheckIn(ctx, "1", contract.Date(1, 1, 1))), errOf(j.streaks.Freeze(ctx, "1", contract.Date(9999, 12, 31))),
		errOf(j.streaks.Record(ctx, "2", day, day)), j.streaks.Forget(ctx, "1"))
	if left := keysLike(t, client, "*"); !slices.Equal(left, []string{keysIn(db).StreakKey("2", day)}) {
		t.Errorf("the keys left are %q", left)
	}
}

// TestLongRanking has more users than one SCAN returns.
func TestLongRanking(t *testing.T) {
	t.Parallel()
	const users = 2500
	client, months := fake(t).client(t), new(streak.MemoryStore)
	db, here := must(New(client, Config{})), jobsOver(atNoon, 0, months, nil, nil)
	for user := range users {
		must(here.streaks.CheckIn(t.Context(), fmt.Sprint(user), day))
	}
	wantErr(t, nil, months.MergeInto(t.Context(), db.Streaks()))
	tracker, s := jobsOn(db, atNoon, 0).streaks, spyOn(client)
	trips, _ := s.cost(func() {
		if all := must(collect(tracker.Standings(t.Context(), day))); len(all) != users {
			t.Errorf("%d of %d users have a standing", len(all), users)
		}
	})
	if trips > users/100 {
		t.Errorf("the standings took %d round trips", trips)
	}

	ctx, cancel := context.WithCancel(t.Context())
	s.after = cancel
	trips, _ = s.cost(func() { wantErr(t, context.Canceled, errOf(tracker.Top(ctx, day, 1))) })
	if trips != 1 {
		t.Errorf("a ranking that was cancelled after one round trip took %d", trips)
	}
}
