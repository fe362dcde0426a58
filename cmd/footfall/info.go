package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"iter"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/attendance"
	"github.com/footfall/footfall/internal/kind/fleets"
	"github.com/footfall/footfall/internal/kind/roster"
	"github.com/footfall/footfall/internal/kind/streaks"
	"github.com/footfall/footfall/internal/kind/visitors"
)

var infoCommand = command{
	name:    "info",
	args:    []string{"HOME"},
	summary: "check a directory or a backup, and count what it holds",
	details: `Reads and checks all of a directory or a backup, as opening or restoring it would,
and prints what it holds, which can include what has expired but is not yet freed.
On Redis it only counts, which reads every job's keys.

` + aboutHome + "\n\nFlags:",
	prepare: func(flags *flag.FlagSet) action {
		var from source
		from.declare(flags)
		asJSON := flags.Bool("json", false, "print JSON")
		return func(ctx context.Context, c console, args []string) error {
			s, err := from.open(ctx, args[0])
			if err != nil {
				return err
			}
			defer s.home.Close()
			found, err := inventoryOf(ctx, s, args[0])
			if err != nil {
				return err
			}
			return printAnswer(c.out, found, *asJSON)
		}
	},
}

// maxNames is how many names of each kind are listed.
const maxNames = 20

// An inventory is the answer of info.
type inventory struct {
	Checked      text  `json:"checked,omitempty"` // the path; Redis is not checked
	DroppedBytes int64 `json:"dropped_bytes"`
	Subs         int   `json:"subs"`
	SubsCounted  bool  `json:"subs_counted"` // the totals include them

	StreakMonths    int64 `json:"streak_months"`
	AttendanceDays  int64 `json:"attendance_days"`
	RosterIDs       int64 `json:"roster_ids"`
	VisitorSketches int64 `json:"visitor_sketches"`
	Points          int64 `json:"points"`
	StreamEntries   int64 `json:"stream_entries"`
	FleetMembers    int64 `json:"fleet_members"`
	Bitmaps         int64 `json:"bitmaps"`
	Sketches        int64 `json:"sketches"`
	Counters        int64 `json:"counters"`

	// The sizes of those that are in no further Sub.
	Indexes sizes `json:"indexes"`
	Streams sizes `json:"streams"`
	Fleets  sizes `json:"fleets"`
}

type size struct {
	Name text `json:"name"`
	Len  int  `json:"len"`
}

type sizes []size

func inventoryOf(ctx context.Context, s space, place string) (*inventory, error) {
	if err := s.checkSubs(ctx); err != nil {
		return nil, err
	}
	subs, err := s.Subs(ctx)
	if err != nil {
		return nil, err
	}
	stats := s.Stats()
	v := &inventory{Subs: len(subs), DroppedBytes: stats.DroppedBytes, Indexes: sizes{}, Streams: sizes{}, Fleets: sizes{}}
	if !s.isOnRedis() {
		v.Checked = text(place)
	}
	if err := errors.Join(v.countNames(ctx, s), v.countFleets(ctx, s)); err != nil {
		return nil, err
	}
	if s.isOnRedis() || len(s.subs) > 0 { // Stats are only of a whole directory
		return v, v.countJobs(ctx, s)
	}
	v.SubsCounted = true
	v.StreakMonths, v.AttendanceDays = stats.StreakMonths, stats.AttendanceDays
	v.RosterIDs, v.VisitorSketches = stats.RosterIDs, stats.VisitorSketches
	v.Points, v.StreamEntries, v.FleetMembers = stats.Points, stats.StreamEntries, stats.FleetMembers
	v.Bitmaps, v.Sketches, v.Counters = stats.Bitmaps, stats.Sketches, stats.Counters
	return v, nil
}

func (v *inventory) countNames(ctx context.Context, s space) error {
	names, err := s.Names(ctx)
	if err != nil {
		return err
	}
	for _, name := range names {
		var n int
		switch name.Kind {
		case footfall.KindIndex:
			n, err = s.Index(name.Name).Len(ctx)
			v.Indexes = append(v.Indexes, size{text(name.Name), n})
			v.Points += int64(n)
		case footfall.KindStream:
			n, err = s.Stream(name.Name).Len(ctx)
			v.Streams = append(v.Streams, size{text(name.Name), n})
			v.StreamEntries += int64(n)
		case footfall.KindBitmap:
			v.Bitmaps++
		case footfall.KindSketch:
			v.Sketches++
		case footfall.KindCounter:
			v.Counters++
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (v *inventory) countFleets(ctx context.Context, s space) error {
	names, err := s.FleetNames(ctx)
	if err != nil {
		return err
	}
	for _, name := range names {
		n := 0
		if err := s.eachMember(ctx, name, func(fleets.State) error { n++; return nil }); err != nil {
			return err
		}
		v.Fleets = append(v.Fleets, size{text(name), n})
		v.FleetMembers += int64(n)
	}
	return nil
}

func (v *inventory) countJobs(ctx context.Context, s space) error {
	home, now := s.readers(), engine.At(time.Now())
	var errs [4]error
	v.StreakMonths, errs[0] = count(home.Streaks().Export(ctx, s.key(streaks.Kind, ""), now),
		func(b streaks.Bucket) bool { return !b.Frozen })
	v.AttendanceDays, errs[1] = count(home.Attendance().Export(ctx, s.key(attendance.Kind, ""), now),
		func(attendance.Item) bool { return true })
	v.VisitorSketches, errs[2] = count(home.Visitors().Export(ctx, s.key(visitors.Kind, ""), now),
		func(item visitors.Item) bool { return item.Part != visitors.OfViews })
	v.RosterIDs, errs[3] = home.Roster().Len(ctx, s.key(roster.Kind, ""))
	return errors.Join(errs[:]...)
}

func count[T any](batches iter.Seq2[[]T, error], counts func(T) bool) (n int64, err error) {
	err = each(batches, func(item T) error {
		if counts(item) {
			n++
		}
		return nil
	})
	return n, err
}

func (v *inventory) print(w io.Writer) {
	if v.Checked != "" {
		fmt.Fprintf(w, "%q is sound, and holds:\n", string(v.Checked))
	}
	line := func(n int64, what string) { fmt.Fprintf(w, "%11d  %s\n", n, what) }
	line(v.StreakMonths, "months of users' check-ins")
	line(v.AttendanceDays, "days of attendance")
	line(v.RosterIDs, "roster IDs")
	line(v.VisitorSketches, "visitor sketches")
	line(v.Points, "points in indexes")
	v.Indexes.print(w)
	line(v.StreamEntries, "entries in streams")
	v.Streams.print(w)
	line(v.FleetMembers, "members of fleets")
	v.Fleets.print(w)
	line(v.Bitmaps, "bitmaps")
	line(v.Sketches, "sketches")
	line(v.Counters, "counters")
	switch {
	case v.Subs > 0 && v.SubsCounted:
		line(int64(v.Subs), "Subs, which the totals include; -sub looks in one")
	case v.Subs > 0:
		line(int64(v.Subs), "Subs, which the totals leave out; -sub looks in one")
	}
	if v.DroppedBytes > 0 {
		fmt.Fprintf(w, "A tail of %d bytes was dropped: a write that a crash tore, or one still under way.\n", v.DroppedBytes)
	}
}

func (list sizes) print(w io.Writer) {
	for _, s := range list[:min(len(list), maxNames)] {
		fmt.Fprintf(w, "%15s%q: %d\n", "", string(s.Name), s.Len)
	}
	if len(list) > maxNames {
		fmt.Fprintf(w, "%15sand %d more\n", "", len(list)-maxNames)
	}
}
