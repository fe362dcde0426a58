package main

import (
	"context"
	"errors"
	"slices"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/civil"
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
	db       *footfall.DB
	shops    *footfall.Index // each with its category as a tag, and its name as data
	visitors *uv.Counter
	streaks  *streak.Tracker
	actives  *streak.Attendance
	roster   *streak.Roster

	thisWeek, lastWeek hll.Sketch // the users of the last seven days, and of the seven before

	users       map[string]bool
	first, last civil.Date // of the check-ins
}

func newCity(clock civil.Clock, db *footfall.DB, shops string) (*city, error) {
	c := &city{clock: clock, db: db, shops: db.Index(shops), users: map[string]bool{}}
	var errs [4]error
	c.visitors, errs[0] = uv.NewCounter(uv.Config{Clock: clock, Store: db.Visitors()})
	c.streaks, errs[1] = streak.NewTracker(streak.Config{Clock: clock, Store: db.Streaks()})
	c.actives, errs[2] = streak.NewAttendance(streak.AttendanceConfig{Clock: clock, Store: db.Attendance()})
	c.roster, errs[3] = streak.NewRoster(streak.RosterConfig{Store: db.Roster()})
	return c, errors.Join(errs[:]...)
}

// batchSize is how many venues or check-ins one write holds.
const batchSize = 500

// writeAll writes an operation or more for each item, a batch at a time.
func writeAll[T any](ctx context.Context, db *footfall.DB, items []T, add func(*footfall.Batch, T) error) error {
	for some := range slices.Chunk(items, batchSize) {
		var b footfall.Batch
		for _, item := range some {
			if err := add(&b, item); err != nil {
				return err
			}
		}
		if err := db.WriteBySlot(ctx, &b); err != nil {
			return err
		}
	}
	return nil
}

func (c *city) load(ctx context.Context, venues []dataset.Venue, checkIns []dataset.CheckIn) error {
	err := writeAll(ctx, c.db, venues, func(b *footfall.Batch, v dataset.Venue) error {
		b.SetPlace(c.shops, v.ID, v.Point, v.Attrs())
		return nil
	})
	if err != nil || len(checkIns) == 0 {
		return err
	}
	checkIns = slices.SortedStableFunc(slices.Values(checkIns), func(a, b dataset.CheckIn) int { return a.Time.Compare(b.Time) })
	c.first = c.clock.DateOf(checkIns[0].Time)
	c.last = c.clock.DateOf(checkIns[len(checkIns)-1].Time)
	return writeAll(ctx, c.db, checkIns, func(b *footfall.Batch, in dataset.CheckIn) error { return c.checkIn(ctx, b, in) })
}

// checkIn is what an app would do each time a user checks in.
func (c *city) checkIn(ctx context.Context, b *footfall.Batch, in dataset.CheckIn) error {
	user, day := in.User, c.clock.DateOf(in.Time)
	switch c.last.Sub(day) / 7 {
	case 0:
		c.thisWeek.Add(user)
	case 1:
		c.lastWeek.Add(user)
	}
	id, err := c.roster.ID(ctx, user)
	if err != nil {
		return err
	}
	if !c.users[user] {
		c.users[user] = true
		b.Mark(c.actives, newScope, id, day)
	}
	b.Mark(c.actives, activeScope, id, day)
	b.CheckIn(c.streaks, user, day)
	b.Visit(c.visitors, in.Venue, in.Time, user)
	return nil
}
