package contract

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/home"
	"github.com/footfall/footfall/internal/kind/streaks"
	"github.com/footfall/footfall/streak"
)

func trackerBatch(t *testing.T, h Home) {
	ctx, db, today := t.Context(), h.New(t, nil), Date(2024, 3, 2)
	tracker := trackerOn(db)
	ago := func(days int) civil.Date { return today.AddDays(-days) }

	var b footfall.Batch
	changed := []*bool{
		b.CheckIn(tracker, "ann", ago(3)), b.CheckIn(tracker, "ann", ago(3)),
		b.Freeze(tracker, "ann", ago(2)), b.Freeze(tracker, "ann", ago(2)),
		b.CheckIn(tracker, "ann", ago(4)), b.Unfreeze(tracker, "ann", ago(4)),
		b.Undo(tracker, "ann", ago(4)), b.Undo(tracker, "ann", ago(4)),
	}
	first, second := b.Record(tracker, "ann", ago(1), today), b.Record(tracker, "ann", today, today)
	thawed := b.Unfreeze(tracker, "ann", ago(2))
	allAre(t, nil, db.Write(ctx, &b))
	for i, got := range changed {
		if want := i%2 == 0; *got != want {
			t.Errorf("operation %d gave %v", i+1, *got)
		}
	}
	two, three := streak.Run{First: ago(3), Last: ago(1), Days: 2}, streak.Run{First: ago(3), Last: today, Days: 3}
	if *first != (streak.Result{First: true, After: two}) || *second != (streak.Result{First: true, Before: two, After: three}) || !*thawed {
		t.Errorf("the Records gave %v and %v, and the Unfreeze %v", *first, *second, *thawed)
	}

	b.Reset()
	b.Undo(tracker, "ann", today)
	b.Record(tracker, "ann", Date(2023, 2, 29), today)
	err := db.Write(ctx, &b)
	allAre(t, civil.ErrDate, err)
	if err != nil && !strings.Contains(err.Error(), "operation 2") {
		t.Errorf("%q does not name the operation", err)
	}
	b.Reset()
	b.CheckIn(Must(streak.NewTracker(streak.Config{})), "ann", today)
	allAre(t, footfall.ErrConfig, db.Write(ctx, &b))

	want := streak.Run{First: ago(1), Last: today, Days: 2}
	if got := Must(trackerOn(h.Reopen(t, db)).Current(ctx, "ann", today)); got != want {
		t.Errorf("the streak is %v, want %v", got, want)
	}
}

func trackerSubs(t *testing.T, h Home) {
	ctx, db, today := t.Context(), h.New(t, nil), Date(2024, 3, 2)
	spaces := func() []*footfall.DB { return []*footfall.DB{db, db.Sub("a"), db.Sub("a").Sub("*"), db.Sub("gone")} }
	for i, space := range spaces() {
		for ago := range i + 1 {
			Must(trackerOn(space).CheckIn(ctx, "ann", today.AddDays(-ago)))
		}
	}
	allAre(t, nil, trackerOn(db.Sub("gone")).Forget(ctx, "ann"))
	db = h.Reopen(t, db)
	for i, want := range [][]int{{1}, {2}, {3}, nil} {
		var got []int
		for _, s := range Must(trackerOn(spaces()[i]).Top(ctx, today, 5)) {
			got = append(got, s.Run.Days)
		}
		if !slices.Equal(got, want) {
			t.Errorf("space %d has streaks of %v, want %v", i, got, want)
		}
	}
}

// trackerOwnDates ranks when it is 1 March in Tokyo, and still 29 February in Los Angeles.
func trackerOwnDates(t *testing.T, h Home) {
	const hour = 60 * 60
	ctx, tracker := t.Context(), trackerOn(h.New(t, nil))
	want := []streak.Standing{
		{User: "tokyo", Run: streak.Run{First: Date(2024, 2, 28), Last: Date(2024, 3, 1), Days: 3}},
		{User: "la", Run: streak.Run{First: Date(2024, 2, 27), Last: Date(2024, 2, 28), Days: 2}},
	}
	for _, s := range want {
		for i := range s.Run.Days {
			Must(tracker.CheckIn(ctx, s.User, s.Run.First.AddDays(i)))
		}
	}
	Must(tracker.CheckIn(ctx, "tokyo, lapsed", Date(2024, 2, 28)))
	clockOf := func(user string) civil.Clock {
		if user == "la" {
			return civil.Clock{Location: time.FixedZone("", -8*hour)}
		}
		return civil.Clock{Location: time.FixedZone("", 9*hour)}
	}
	at := time.Date(2024, 3, 1, 2, 0, 0, 0, time.UTC)
	var all []streak.Standing
	for s, err := range tracker.StandingsAt(ctx, at, clockOf) {
		all = append(all, Must(s, err))
	}
	slices.SortFunc(all, func(a, b streak.Standing) int { return b.Run.Days - a.Run.Days })
	if top := Must(tracker.TopAt(ctx, at, clockOf, 5)); !slices.Equal(top, want) || !slices.Equal(all, want) {
		t.Errorf("the top is %v and the standings %v, want %v", top, all, want)
	}
}

func trackerMerge(t *testing.T, h Home) {
	ctx, db, store := t.Context(), h.New(t, nil), new(streak.MemoryStore)
	now := time.Now().Truncate(time.Second)
	clock := civil.Clock{Now: func() time.Time { return now }}
	first := clock.Today().FirstOfMonth()
	keeping := func(days int, store streak.Store) *streak.Tracker {
		return Must(streak.NewTracker(streak.Config{Clock: clock, KeepDays: days, Store: store}))
	}
	for user, keep := range map[string][2]int{"longer here": {10, 20}, "longer there": {20, 10}, "never": {0, 10}} {
		Must(keeping(keep[0], store).CheckIn(ctx, user, first))
		Must(keeping(keep[1], db.Streaks()).CheckIn(ctx, user, first.AddDays(1)))
	}
	Must(keeping(20, store).Freeze(ctx, "frozen", first.AddDays(2)))
	allAre(t, nil, store.MergeInto(ctx, db.Streaks()), store.MergeInto(ctx, db.Streaks()))

	month, later := buckets.MonthOf(first), engine.At(clock.StartOf(first.LastOfMonth().AddDays(21)))
	want := []streaks.Bucket{
		{User: "frozen", Month: month, Frozen: true, Days: 0x20 << 24, Expires: later},
		{User: "longer here", Month: month, Days: 0xC0 << 24, Expires: later},
		{User: "longer there", Month: month, Days: 0xC0 << 24, Expires: later},
		{User: "never", Month: month, Days: 0xC0 << 24, Expires: engine.Never},
	}
	var got []streaks.Bucket
	for batch, err := range (*home.DB)(h.Reopen(t, db)).Home().Streaks().Export(ctx, streaks.Kind.Key("", ""), engine.At(now)) {
		got = append(got, Must(batch, err)...)
	}
	slices.SortFunc(got, func(a, b streaks.Bucket) int { return strings.Compare(a.User, b.User) })
	same := func(a, b streaks.Bucket) bool {
		const minute = 60_000
		if h.OnRedis && max(a.Expires, b.Expires)-min(a.Expires, b.Expires) < minute {
			a.Expires = b.Expires // it went through a TTL
		}
		return a == b
	}
	if !slices.EqualFunc(got, want, same) {
		t.Errorf("the merged buckets are %v, want %v", got, want)
	}
}

func trackerClockStepsBack(t *testing.T, h Home) {
	if h.OnRedis {
		t.Skip("the server has a clock of its own")
	}
	d := Date(2024, 1, 31)
	ctx, clock := t.Context(), NewClock(d)
	db := h.New(t, clock.Now)
	keeping := func(days int) *streak.Tracker {
		return Must(streak.NewTracker(streak.Config{Clock: clock.Clock, KeepDays: days, Store: db.Streaks()}))
	}
	count := func() int { return Must(keeping(0).Calendar(ctx, "ann", d, d)).Count() }
	Must(keeping(1).CheckIn(ctx, "ann", d))

	// A read only hides the month, and Compact frees it.
	for _, c := range []struct {
		compact bool
		want    int
	}{{false, 1}, {true, 0}} {
		clock.Set(d.AddDays(2))
		if count() != 0 {
			t.Error("an expired month was read")
		}
		if c.compact {
			allAre(t, nil, db.Compact(ctx))
		}
		clock.Set(d)
		before := count()
		db = h.Reopen(t, db)
		if after := count(); before != c.want || after != c.want {
			t.Errorf("%+v: there were %d check-ins before the restart, and %d after", c, before, after)
		}
	}
}
