package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/zone"
	"github.com/footfall/footfall/hll"
	"github.com/footfall/footfall/streak"
)

func (c *city) report(ctx context.Context, w io.Writer, near geo.Point, zones []zone.Zone, o options) error {
	if err := c.printNearby(ctx, w, near, o.category); err != nil {
		return err
	}
	if err := c.printDeliveryZone(ctx, w, near); err != nil {
		return err
	}
	if err := c.printZones(ctx, w, zones); err != nil || len(c.users) == 0 {
		return err
	}
	records, err := c.longestStreaks(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintln(w, "\nLongest streaks")
	top, userWidth := records[:min(5, len(records))], 6
	for _, r := range top {
		userWidth = max(userWidth, len(plain(r.user)))
	}
	for _, r := range top {
		fmt.Fprintf(w, "  user %-*s %8s  %v to %v\n", userWidth, plain(r.user), plural(r.Days, "day"), r.First, r.Last)
	}
	shown := max(0, slices.IndexFunc(records, func(r record) bool { return r.user == o.user }))
	if err := c.printMonth(ctx, w, records[shown].user, records[shown].Last); err != nil {
		return err
	}
	if err := c.printWeek(ctx, w); err != nil {
		return err
	}
	return c.printCohorts(ctx, w)
}

func (c *city) printNearby(ctx context.Context, w io.Writer, near geo.Point, category string) error {
	q := geo.Query{Center: near, Limit: 10, WithAttrs: true}
	if category != "" {
		q.Where = []geo.Match{geo.Tagged(category)}
	}
	hits, err := c.shops.Search(ctx, q)
	if err != nil {
		return err
	}
	distanceWidth, idWidth := 10, 7
	for _, h := range hits {
		distanceWidth = max(distanceWidth, len(h.Distance.String()))
		idWidth = max(idWidth, len(plain(h.Member)))
	}
	row := func(distance, visitors any, id, name string) {
		fmt.Fprintf(w, "  %*v  %8v  %-*s %s\n", distanceWidth, distance, visitors, idWidth, id, name)
	}
	fmt.Fprintf(w, "\nNearest shops to %.6f,%.6f\n", near.Lon, near.Lat)
	row("distance", "visitors", "id", "name")
	for _, h := range hits {
		visitors, err := c.visitors.Total(ctx, h.Member)
		if err != nil {
			return err
		}
		row(h.Distance, visitors, plain(h.Member), cmp.Or(plain(h.Attrs.Data), "(no name)"))
	}
	return nil
}

// plural returns a count with its noun, like "1 shop" or "2 shops".
func plural[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// plain keeps a file's control characters from reaching the terminal.
func plain(s string) string {
	return strings.Join(strings.FieldsFunc(s, unicode.IsControl), " ")
}

// A record is a user's longest streak.
type record struct {
	user string
	streak.Run
}

// longestStreaks returns every user's record, longest first.
func (c *city) longestStreaks(ctx context.Context) ([]record, error) {
	var records []record
	for user := range c.users {
		calendar, err := c.streaks.Calendar(ctx, user, c.first, c.last)
		if err != nil {
			return nil, err
		}
		records = append(records, record{user, calendar.Longest()})
	}
	slices.SortFunc(records, func(a, b record) int {
		return cmp.Or(b.Days-a.Days, a.First.Compare(b.First), cmp.Compare(a.user, b.user))
	})
	return records, nil
}

// printMonth draws the month that day is in.
func (c *city) printMonth(ctx context.Context, w io.Writer, user string, day civil.Date) error {
	first, last := day.FirstOfMonth(), day.LastOfMonth()
	calendar, err := c.streaks.Calendar(ctx, user, first, last)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "\nUser %s in %v %d: %s, marked *\n  Su  Mo  Tu  We  Th  Fr  Sa\n", plain(user), day.Month, day.Year, plural(calendar.Count(), "day"))
	week := strings.Repeat("    ", int(first.Weekday()))
	for i := range last.Day {
		d, mark := first.AddDays(i), " "
		if calendar.Has(d) {
			mark = "*"
		}
		week += fmt.Sprintf("%3d%s", d.Day, mark)
		if d.Weekday() == time.Saturday || d == last {
			fmt.Fprintln(w, " "+strings.TrimRight(week, " "))
			week = ""
		}
	}
	return nil
}

// printWeek reports on the last seven days that the check-ins cover.
func (c *city) printWeek(ctx context.Context, w io.Writer) error {
	from := c.last.AddDays(-6)
	retained, err := c.actives.Retention(ctx, activeScope, from, c.last)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "\nActives per day\n  %-10s  %7s  %s\n", "day", "actives", "also came on the first")
	for i, n := range retained {
		day := from.AddDays(i)
		actives, err := c.actives.CountAny(ctx, activeScope, day, day)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "  %v  %7d  %d\n", day, actives, n)
	}
	every, err := c.actives.CountEvery(ctx, activeScope, from, c.last)
	if err != nil {
		return err
	}
	some, err := c.actives.CountAny(ctx, activeScope, from, c.last)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "Active on all seven days: %d. On any of them: %d.\n", every, some)
	fmt.Fprintf(w, "About %d came both in that week and in the one before.\n", hll.IntersectionCount(&c.thisWeek, &c.lastWeek))
	return nil
}
