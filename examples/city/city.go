package main

import (
	"context"
	"errors"
	"slices"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/examples/internal/backend"
	"github.com/footfall/footfall/hll"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/dataset"
	"github.com/footfall/footfall/streak"
)

// The attendance scopes. Their user IDs are the roster's.
const (
	activeScope = "active" // the days on which a user checked in anywhere
	newScope    = "new"    // the first of those days
)

// A city holds one footfall value for each job.
type city struct {
	clock    civil.Clock
	shops    backend.ShopIndex
	visitors *uv.Counter
	streaks  *streak.Tracker
	actives  *streak.Attendance
	roster   *streak.Roster

	thisWeek, lastWeek hll.Sketch // the users of the last seven days, and of the seven before

	names       map[string]string // of venues, by ID
	users       map[string]bool
	first, last civil.Date // of the check-ins
}

func newCity(clock civil.Clock, h home) (*city, error) {
	c := &city{clock: clock, shops: h.shops, names: map[string]string{}, users: map[string]bool{}}
	var errs [4]error
	c.visitors, errs[0] = uv.NewCounter(uv.Config{Clock: clock, Store: h.Visitors()})
	c.streaks, errs[1] = streak.NewTracker(streak.Config{Clock: clock, Store: h.Streaks()})
	c.actives, errs[2] = streak.NewAttendance(streak.AttendanceConfig{Clock: clock, Store: h.Attendance()})
	c.roster, errs[3] = streak.NewRoster(streak.RosterConfig{Store: h.Roster()})
	return c, errors.Join(errs[:]...)
}

func (c *city) load(ctx context.Context, venues []dataset.Venue, checkIns []dataset.CheckIn) error {
	for _, v := range venues {
		c.names[v.ID] = v.Name
		if _, err := c.shops.Add(ctx, v.ID, v.Point); err != nil {
			return err
		}
	}
	if len(checkIns) == 0 {
		return nil
	}
	checkIns = slices.SortedStableFunc(slices.Values(checkIns), func(a, b dataset.CheckIn) int { return a.Time.Compare(b.Time) })
	c.first = c.clock.DateOf(checkIns[0].Time)
	c.last = c.clock.DateOf(checkIns[len(checkIns)-1].Time)
	for _, in := range checkIns {
		if err := c.checkIn(ctx, in); err != nil {
			return err
		}
	}
	return nil
}

// checkIn is what an app would do each time a user checks in.
func (c *city) checkIn(ctx context.Context, in dataset.CheckIn) error {
	user, day := in.User, c.clock.DateOf(in.Time)
	switch c.last.Sub(day) / 7 {
	case 0:
		c.thisWeek.Add(user)
	case 1:
		c.lastWeek.Add(user)
	}
	if _, err := c.streaks.CheckIn(ctx, user, day); err != nil {
		return err
	}
	if err := c.markActive(ctx, user, day); err != nil {
		return err
	}
	return c.visitors.Visit(ctx, in.Venue, in.Time, user)
}

func (c *city) markActive(ctx context.Context, user string, day civil.Date) error {
	id, err := c.roster.ID(ctx, user)
	if err != nil {
		return err
	}
	if !c.users[user] {
		c.users[user] = true
		if _, err := c.actives.Mark(ctx, newScope, id, day); err != nil {
			return err
		}
	}
	_, err = c.actives.Mark(ctx, activeScope, id, day)
	return err
}
