package main

import (
	"context"
	"strconv"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/examples/internal/backend"
	"github.com/footfall/footfall/hll"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/dataset"
	"github.com/footfall/footfall/redisstore"
	"github.com/footfall/footfall/streak"
)

// scope is the attendance scope of the whole town.
const scope = "town"

// A city holds one footfall value for each job.
type city struct {
	clock    civil.Clock
	shops    backend.ShopIndex
	visitors *uv.Counter
	streaks  *streak.Tracker
	actives  *streak.Attendance

	thisWeek, lastWeek hll.Sketch // the users of the last seven days, and of the seven before

	names       map[string]string // of venues, by ID
	users       map[string]bool
	first, last civil.Date // of the check-ins
}

// newCity keeps its data in db or, if that is nil, in memory.
func newCity(clock civil.Clock, db *redisstore.DB, shopsKey string) (c *city, err error) {
	visitors, streaks, actives := uv.Config{Clock: clock}, streak.Config{Clock: clock}, streak.AttendanceConfig{Clock: clock}
	c = &city{clock: clock, shops: new(backend.LocalShops), names: map[string]string{}, users: map[string]bool{}}
	if db != nil {
		c.shops = db.Index(shopsKey)
		visitors.Store = db.Visitors()
		streaks.Store = db.Streaks()
		actives.Store = db.Attendance()
	}
	if c.visitors, err = uv.NewCounter(visitors); err != nil {
		return nil, err
	}
	if c.streaks, err = streak.NewTracker(streaks); err != nil {
		return nil, err
	}
	if c.actives, err = streak.NewAttendance(actives); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *city) load(ctx context.Context, venues []dataset.Venue, checkIns []dataset.CheckIn) error {
	for _, v := range venues {
		c.names[v.ID] = v.Name
		if _, err := c.shops.Add(ctx, v.ID, v.Point); err != nil {
			return err
		}
	}
	for i, in := range checkIns {
		day := c.clock.DateOf(in.Time)
		if i == 0 || day.Compare(c.first) < 0 {
			c.first = day
		}
		if day.Compare(c.last) > 0 {
			c.last = day
		}
	}
	for _, in := range checkIns {
		if err := c.checkIn(ctx, in); err != nil {
			return err
		}
	}
	return nil
}

// checkIn is what an app would do each time a user checks in.
func (c *city) checkIn(ctx context.Context, in dataset.CheckIn) error {
	user, day := strconv.FormatInt(in.User, 10), c.clock.DateOf(in.Time)
	c.users[user] = true
	switch c.last.Sub(day) / 7 {
	case 0:
		c.thisWeek.Add(user)
	case 1:
		c.lastWeek.Add(user)
	}
	if _, err := c.streaks.CheckIn(ctx, user, day); err != nil {
		return err
	}
	if _, err := c.actives.Mark(ctx, scope, in.User, day); err != nil {
		return err
	}
	return c.visitors.Visit(ctx, in.Venue, in.Time, user)
}
