package streak_test

import (
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/footfall/footfall/streak"
)

func TestRankingsOfAStoreThatSeveralCoresRead(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	const users, leaderEvery = 140_000, 1000
	ctx, tracker := t.Context(), must(streak.NewTracker(streak.Config{}))
	var leaders []string // who came yesterday too
	for i := range users {
		user := strconv.Itoa(i)
		must(tracker.CheckIn(ctx, user, lastDay))
		if i%leaderEvery == 0 {
			must(tracker.CheckIn(ctx, user, lastDay.AddDays(-1)))
			leaders = append(leaders, user)
		}
	}
	slices.Sort(leaders)

	var top []string
	for _, s := range must(tracker.Top(ctx, lastDay, 50)) {
		top = append(top, s.User)
	}
	if !slices.Equal(top, leaders[:50]) {
		t.Errorf("the top is %v, want %v", top, leaders[:50])
	}

	days := 0
	for s, err := range tracker.Standings(ctx, lastDay) {
		days += must(s, err).Run.Days
	}
	if want := users + len(leaders); days != want {
		t.Errorf("the standings have %d days, want %d", days, want)
	}
}
