package footfall

import (
	"context"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/job"
	"github.com/footfall/footfall/internal/kind/roster"
	"github.com/footfall/footfall/internal/kind/streaks"
	"github.com/footfall/footfall/streak"
)

// Streaks returns the store for a [streak.Tracker]. For a second set of streaks, use that of a
// [DB.Sub]. On Redis it is a bitmap for each user and month, with day d at offset d − 1.
func (db *DB) Streaks() streak.Store {
	return job.Store[streaks.Reader]{Writer: db.home(), Reader: db.home().Streaks(), Key: db.key(streaks.Kind, "")}
}

// Roster returns the store for a [streak.Roster]. On Redis it is one hash.
func (db *DB) Roster() streak.RosterStore {
	return job.Store[roster.Reader]{Writer: db.home(), Reader: db.home().Roster(), Key: db.key(roster.Kind, "")}
}

// CheckIn adds a [streak.Tracker.CheckIn].
func (b *Batch) CheckIn(t *streak.Tracker, user string, d civil.Date) (first *bool) {
	return b.addDay("CheckIn", t, streaks.CheckIn, user, d)
}

// Undo adds a [streak.Tracker.Undo].
func (b *Batch) Undo(t *streak.Tracker, user string, d civil.Date) (was *bool) {
	return b.addDay("Undo", t, streaks.Undo, user, d)
}

// Freeze adds a [streak.Tracker.Freeze].
func (b *Batch) Freeze(t *streak.Tracker, user string, d civil.Date) (first *bool) {
	return b.addDay("Freeze", t, streaks.Freeze, user, d)
}

// Unfreeze adds a [streak.Tracker.Unfreeze].
func (b *Batch) Unfreeze(t *streak.Tracker, user string, d civil.Date) (was *bool) {
	return b.addDay("Unfreeze", t, streaks.Unfreeze, user, d)
}

func (b *Batch) addDay(method string, t *streak.Tracker, a streaks.Action, user string, d civil.Date) (changed *bool) {
	tracker := (*streaks.Tracker)(t)
	s := &step[streaks.Set, bool]{read: (*streaks.Set).Changed}
	b.add(method, tracker.Home(), &s.op, s, tracker.Plan(&s.op, a, user, d))
	return &s.result
}

// Record adds a [streak.Tracker.Record]. On Redis, the months of a streak that lie more than a
// year back are read after the whole batch.
func (b *Batch) Record(t *streak.Tracker, user string, d, today civil.Date) *streak.Result {
	s := &recordStep{tracker: (*streaks.Tracker)(t)}
	b.add("Record", s.tracker.Home(), &s.op, s, s.tracker.PlanRecord(&s.op, user, d, today))
	return &s.result
}

// A recordStep is a [step] whose result can need a read.
type recordStep struct {
	tracker *streaks.Tracker
	op      streaks.Record
	result  streak.Result
}

func (s *recordStep) publish(ctx context.Context) error {
	r, err := s.tracker.ResultOf(ctx, &s.op)
	s.result = streak.Result{First: r.First, Before: streak.Run(r.Before), After: streak.Run(r.After)}
	return err
}
