package contract

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/streak"
)

// Roster checks a streak.RosterStore that can be copied. Each call of fresh must
// give an empty one.
func Roster(t *testing.T, fresh func() streak.RosterStore) {
	t.Run("model", func(t *testing.T) { rosterModel(t, Must(streak.NewRoster(streak.RosterConfig{Store: fresh()}))) })
	t.Run("racing", func(t *testing.T) { rosterRacing(t, Must(streak.NewRoster(streak.RosterConfig{Store: fresh()}))) })
	t.Run("copy", func(t *testing.T) { rosterCopy(t, fresh()) })
}

func rosterModel(t *testing.T, roster *streak.Roster) {
	ctx, r := t.Context(), Rand(t)
	ids := map[string]int64{}
	var next int64
	for range 300 {
		user := names[r.IntN(len(names))]
		want, known := ids[user]
		if id, ok, err := roster.Lookup(ctx, user); err != nil || ok != known || ok && id != want {
			t.Fatalf("Lookup(%q) = %d, %v, %v; want %d, %v", user, id, ok, err, want, known)
		}
		if r.IntN(4) == 0 {
			if was := Must(roster.Forget(ctx, user)); was != known {
				t.Fatalf("Forget(%q) = %v", user, was)
			}
			delete(ids, user)
			continue
		}
		if !known {
			ids[user] = next
			next++
		}
		if id := Must(roster.ID(ctx, user)); id != ids[user] {
			t.Fatalf("ID(%q) = %d, want %d", user, id, ids[user])
		}
		if name, ok, err := roster.Name(ctx, ids[user]); err != nil || !ok || name != user {
			t.Fatalf("Name(%d) = %q, %v, %v; want %q", ids[user], name, ok, err, user)
		}
	}

	all := new(bitmap.Bitmap)
	for id := range int64(2500) {
		Must(all.Set(id, true))
	}
	Must(all.Set(1<<32-1, true))
	var got, want []streak.RosterEntry
	for e, err := range roster.Names(ctx, all) {
		got = append(got, Must(e, err))
	}
	for user, id := range ids {
		want = append(want, streak.RosterEntry{ID: id, User: user, Known: true})
	}
	slices.SortFunc(want, func(a, b streak.RosterEntry) int { return int(a.ID - b.ID) })
	if n := Must(roster.Len(ctx)); !slices.Equal(got, want) || n != next {
		t.Errorf("%d numbers have the names %v, want %d and %v", n, got, next, want)
	}
	ctx = cancelled(t)
	allAre(t, context.Canceled, errOf(roster.ID(ctx, "new")), errOf(roster.Forget(ctx, "ann")), errOf(roster.Len(ctx)))
}

func rosterRacing(t *testing.T, roster *streak.Roster) {
	const users = 100
	var seen [4][users]int64
	var wg sync.WaitGroup
	for caller := range seen {
		wg.Go(func() {
			for i := range users {
				user := (i + caller/2*users/2) % users // two start halfway
				seen[caller][user] = Must(roster.ID(t.Context(), strconv.Itoa(user)))
			}
		})
	}
	wg.Wait()
	for _, ids := range seen {
		if ids != seen[0] {
			t.Fatalf("two callers got %v and %v", seen[0], ids)
		}
	}
	for want, id := range slices.Sorted(slices.Values(seen[0][:])) {
		if id != int64(want) {
			t.Fatalf("the numbers are %v, want each of 0 to %d", seen[0], users-1)
		}
	}
}

func rosterCopy(t *testing.T, store streak.RosterStore) {
	type batch = []streak.RosterEntry
	ctx, copier := t.Context(), store.(streak.Copier[streak.RosterEntry])
	named := func(id int64, user string) streak.RosterEntry {
		return streak.RosterEntry{ID: id, User: user, Known: true}
	}
	first := batch{named(0, "ann"), named(1, "bob"), named(2, ""), {ID: 3}}
	for _, b := range []batch{first, {{ID: 1}}, first} {
		allAre(t, nil, copier.Import(ctx, b, copyNow))
	}
	for _, e := range (batch{named(0, "cy"), named(4, "ann"), named(5, "cy")}) {
		allAre(t, streak.ErrConflict, copier.Import(ctx, batch{e}, copyNow))
	}
	if id := Must(store.ID(ctx, "bob")); id != 4 {
		t.Errorf("after four numbers were imported, a forgotten user got %d", id)
	}
	checkExport(t, copier, func(e streak.RosterEntry) string { return fmt.Sprint(e) },
		[]string{"{0 ann true}", "{1  false}", "{2  true}", "{3  false}", "{4 bob true}"})
}
