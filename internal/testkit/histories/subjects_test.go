package histories

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/streak"
	"github.com/footfall/footfall/stream"
)

// A subject is one part of a DB that changes apart from the rest. Its model's
// state is a string, which starts empty.
type subject interface {
	// call makes a random call, and look one that shows the whole state.
	call(ctx context.Context, db *footfall.DB, rng *rand.Rand) step
	look(ctx context.Context, db *footfall.DB) step
}

// A step is a call that has returned. It reports whether the model, in a state,
// would have given the same answer, and the state after.
type step func(state string) (agrees bool, next string)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A userDay is whether a user has checked in on one day of a month. Its state is
// "in" or empty.
type userDay struct {
	user string
	day  int
}

func (u userDay) date() civil.Date { return civil.Date{Year: 2024, Month: time.January, Day: u.day} }

func tracker(db *footfall.DB) *streak.Tracker {
	return must(streak.NewTracker(streak.Config{Store: db.Streaks()}))
}

func (u userDay) call(ctx context.Context, db *footfall.DB, rng *rand.Rand) step {
	switch rng.IntN(3) {
	case 0:
		first := must(tracker(db).CheckIn(ctx, u.user, u.date()))
		return func(state string) (bool, string) { return first == (state == ""), "in" }
	case 1:
		was := must(tracker(db).Undo(ctx, u.user, u.date()))
		return func(state string) (bool, string) { return was == (state == "in"), "" }
	}
	return u.look(ctx, db)
}

func (u userDay) look(ctx context.Context, db *footfall.DB) step {
	in := must(tracker(db).Calendar(ctx, u.user, u.date(), u.date())).Has(u.date())
	return func(state string) (bool, string) { return in == (state == "in"), state }
}

// A member is where one member of an index is. Its state is a whole number of
// degrees east, or empty.
type member struct{ index, name string }

func (m member) call(ctx context.Context, db *footfall.DB, rng *rand.Rand) step {
	index, lon := db.Index(m.index), rng.IntN(3)
	to, point := fmt.Sprint(lon), geo.Point{Lon: float64(lon)}
	switch rng.IntN(5) {
	case 0:
		added := must(index.Add(ctx, m.name, point))
		return func(state string) (bool, string) { return added == (state == ""), to }
	case 1:
		change := must(index.Put(ctx, m.name, point, geo.IfPresent))
		return func(state string) (bool, string) {
			if state == "" || state == to {
				return change == geo.Unchanged, state
			}
			return change == geo.Moved, to
		}
	case 2:
		was := must(index.Remove(ctx, m.name))
		return func(state string) (bool, string) { return was == (state != ""), "" }
	}
	return m.look(ctx, db)
}

func (m member) look(ctx context.Context, db *footfall.DB) step {
	p, present, err := db.Index(m.index).Pos(ctx, m.name)
	seen := ""
	if must(present, err) {
		seen = fmt.Sprint(int(math.Round(p.Lon)))
	}
	return func(state string) (bool, string) { return seen == state, state }
}

// A log is a stream. Its state is its IDs, with spaces between.
type log struct{ name string }

func (l log) call(ctx context.Context, db *footfall.DB, rng *rand.Rand) step {
	s := db.Stream(l.name)
	switch rng.IntN(5) {
	case 0, 1:
		id := must(s.Add(ctx, "k", "v"))
		return func(state string) (bool, string) {
			ids := strings.Fields(state)
			inOrder := len(ids) == 0 || must(stream.ParseID(ids[len(ids)-1])).Compare(id) < 0
			return inOrder, strings.Join(append(ids, id.String()), " ")
		}
	case 2:
		keep := 1 + rng.IntN(4)
		removed := must(s.Trim(ctx, stream.MaxLen(keep), stream.KeepRef))
		return func(state string) (bool, string) {
			ids := strings.Fields(state)
			surplus := max(len(ids)-keep, 0)
			return removed == surplus, strings.Join(ids[surplus:], " ")
		}
	case 3:
		n := must(s.Len(ctx))
		return func(state string) (bool, string) { return n == len(strings.Fields(state)), state }
	}
	return l.look(ctx, db)
}

func (l log) look(ctx context.Context, db *footfall.DB) step {
	var seen []string
	for _, e := range must(db.Stream(l.name).Range(ctx, stream.ID{}, stream.MaxID(), 0)) {
		seen = append(seen, e.ID.String())
	}
	return func(state string) (bool, string) { return slices.Equal(seen, strings.Fields(state)), state }
}
