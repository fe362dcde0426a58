package contract

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/internal/home"
	rosters "github.com/footfall/footfall/internal/kind/roster"
	"github.com/footfall/footfall/streak"
)

func init() { suites["roster"] = Roster }

// Roster checks DB.Roster.
func Roster(t *testing.T, h Home) {
	t.Run("model", func(t *testing.T) { rosterModel(t, h) })
	t.Run("racing", func(t *testing.T) { rosterRacing(t, rosterOn(h.New(t, nil))) })
	t.Run("import", func(t *testing.T) { rosterImport(t, h) })
	t.Run("merge", func(t *testing.T) { rosterMerge(t, h) })
}

func rosterOn(db *footfall.DB) *streak.Roster {
	return Must(streak.NewRoster(streak.RosterConfig{Store: db.Roster()}))
}

func rosterModel(t *testing.T, h Home) {
	db := h.New(t, nil)
	ctx, r, roster := t.Context(), Rand(t), rosterOn(db)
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

	roster = rosterOn(h.Reopen(t, db))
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
		want = append(want, streak.RosterEntry{ID: id, User: user})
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

func rosterImport(t *testing.T, h Home) {
	type batch = []rosters.Entry
	ctx, db := t.Context(), h.New(t, nil)
	key := rosters.Kind.Key("", "")
	write := func(entries batch) error {
		op := &rosters.Import{Entries: entries}
		op.Key = key
		return (*home.DB)(db).Home().Write(ctx, op)
	}
	named := func(id int64, user string) rosters.Entry { return rosters.Entry{ID: id, User: user, Known: true} }

	first := batch{named(0, "ann"), named(1, "bob"), named(2, ""), {ID: 3}}
	allAre(t, nil, write(first), write(first), errOf(rosterOn(db).Forget(ctx, "bob")), write(first))
	for _, refused := range []batch{
		{named(0, "cy")},
		{{ID: 0}},
		{named(5, "cy")},
		{named(4, "cy"), named(5, "ann")},
		{named(4, "cy"), named(5, "cy")},
		{named(4, "cy"), {ID: 6}},
	} {
		allAre(t, streak.ErrConflict, write(refused))
	}
	if id := Must(rosterOn(db).ID(ctx, "bob")); id != 4 {
		t.Errorf("after four numbers were imported, a forgotten user got %d", id)
	}

	var got batch
	for entries, err := range (*home.DB)(h.Reopen(t, db)).Home().Roster().Export(ctx, key, 0) {
		got = append(got, Must(entries, err)...)
	}
	if want := (batch{named(0, "ann"), {ID: 1}, named(2, ""), {ID: 3}, named(4, "bob")}); !slices.Equal(got, want) {
		t.Errorf("the roster has %v, want %v", got, want)
	}
}

// rosterMerge has a source that forgot its number 0, which in one Sub is someone else's.
func rosterMerge(t *testing.T, h Home) {
	const users = 1200 // several batches
	ctx, db, store := t.Context(), h.New(t, nil), new(streak.MemoryRosterStore)
	source := Must(streak.NewRoster(streak.RosterConfig{Store: store}))
	for i := range users {
		Must(source.ID(ctx, strconv.Itoa(i)))
	}
	Must(source.Forget(ctx, "0"))
	Must(rosterOn(db.Sub("other")).ID(ctx, "zoe"))

	allAre(t, streak.ErrConflict, store.MergeInto(ctx, db.Sub("other").Roster()))
	allAre(t, nil, store.MergeInto(ctx, db.Roster()), store.MergeInto(ctx, db.Roster()))
	db = h.Reopen(t, db)
	if name, _, err := rosterOn(db.Sub("other")).Name(ctx, 0); name != "zoe" || Must(rosterOn(db.Sub("other")).Len(ctx)) != 1 {
		t.Errorf("a refused merge changed the roster: number 0 is %q, %v", name, err)
	}
	if kept, back := Must(rosterOn(db).ID(ctx, "777")), Must(rosterOn(db).ID(ctx, "0")); kept != 777 || back != users {
		t.Errorf("a merged user is %d, and a forgotten one comes back as %d", kept, back)
	}
}
