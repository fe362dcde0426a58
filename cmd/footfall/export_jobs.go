package main

import (
	"cmp"
	"context"
	"time"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/attendance"
	"github.com/footfall/footfall/internal/kind/fleets"
	"github.com/footfall/footfall/internal/kind/roster"
	"github.com/footfall/footfall/internal/kind/streaks"
	"github.com/footfall/footfall/internal/kind/visitors"
)

func (e *exporter) streaks(ctx context.Context, _ []string) error {
	e.header("user", "date", "kind")
	all := e.readers().Streaks().Export(ctx, e.key(streaks.Kind, ""), engine.At(time.Now()))
	return each(all, func(b streaks.Bucket) error {
		user, kind := text(b.User).cell(), "check-in"
		if b.Frozen {
			kind = "freeze"
		}
		for day := range b.Month.Last().Day {
			if !b.Days.Has(day + 1) {
				continue
			}
			if err := e.row(user, b.Month.Day(day+1).String(), kind); err != nil {
				return err
			}
		}
		return nil
	})
}

func (e *exporter) attendance(ctx context.Context, _ []string) error {
	e.header("scope", "date", "user")
	all := e.readers().Attendance().Export(ctx, e.key(attendance.Kind, ""), engine.At(time.Now()))
	return each(all, func(day attendance.Item) error {
		scope, date := text(day.Scope).cell(), day.Date.String()
		for user := range day.Users.Ones() {
			if err := e.row(scope, date, decimal(user)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (e *exporter) visitors(ctx context.Context, _ []string) error {
	e.header("page", "kind", "when", "count")
	all := e.readers().Visitors().Export(ctx, e.key(visitors.Kind, ""), engine.At(time.Now()))
	return each(all, func(item visitors.Item) error {
		page := text(item.Page).cell()
		switch item.Part {
		case visitors.OfDay:
			return e.row(page, "day", item.Date.String(), decimal(item.Visitors.Count()))
		case visitors.OfHour:
			return e.row(page, "hour", isoTime(item.Hour.Time()), decimal(item.Visitors.Count()))
		case visitors.OfViews:
			return e.row(page, "views", item.Date.String(), decimal(item.Views))
		default:
			return e.row(page, "total", "", decimal(item.Visitors.Count()))
		}
	})
}

func (e *exporter) roster(ctx context.Context, _ []string) error {
	e.header("id", "user")
	all := e.readers().Roster().Export(ctx, e.key(roster.Kind, ""), engine.At(time.Now()))
	return each(all, func(entry roster.Entry) error {
		if !entry.Known {
			return nil
		}
		return e.row(decimal(entry.ID), text(entry.User).cell())
	})
}

func (e *exporter) fleet(ctx context.Context, args []string) error {
	e.header("member", "lon", "lat", "reported_at", "silent_at", "zones", "tags", "numbers", "data")
	if err := e.eachMember(ctx, args[0], e.member); err != nil || e.rows > 0 {
		return err
	}
	return e.missing(ctx, "fleet", args[0])
}

func (e *exporter) member(s fleets.State) error {
	var reported, silent string
	if s.Taken != fleets.Unknown {
		reported = isoTime(time.UnixMilli(s.Taken))
	}
	if s.Deadline != engine.Never {
		silent = isoTime(s.Deadline.Time())
	}
	at, p := geo.FromScore(s.Score), placeOf(s.Member, geo.Attrs(s.Attrs.Unpack()))
	zones, zonesErr := jsonOf(textsOf(s.Zones))
	tags, tagsErr := jsonOf(p.Tags)
	numbers, numbersErr := jsonOf(p.Numbers)
	if err := cmp.Or(zonesErr, tagsErr, numbersErr); err != nil {
		return err
	}
	return e.row(p.Name.cell(), degrees(at.Lon), degrees(at.Lat), reported, silent,
		text(zones).cell(), text(tags).cell(), text(numbers).cell(), p.Data.cell())
}

// eachMember calls do once for each member of a fleet, though Redis may send one twice.
func (s space) eachMember(ctx context.Context, fleet string, do func(fleets.State) error) error {
	seen := map[string]bool{}
	return each(s.readers().Fleets().Export(ctx, s.key(fleets.Kind, fleet)), func(state fleets.State) error {
		if seen[state.Member] {
			return nil
		}
		seen[state.Member] = true
		return do(state)
	})
}
