package redisstore

import (
	"context"
	"fmt"
	"time"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/fleet"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/streak"
	"github.com/footfall/footfall/stream"
)

// A Home is where the jobs' data live: a *[DB], or a *footfall.DB in memory or
// in a directory. Like a Store, it will never gain a method.
type Home interface {
	Streaks() streak.Store
	Attendance() streak.AttendanceStore
	Roster() streak.RosterStore
	Visitors() uv.Store

	FleetNames(ctx context.Context) ([]string, error)
	Fleet(name string) fleet.Store

	IndexNames(ctx context.Context) ([]string, error)
	PullIndex(ctx context.Context, name string) (*geo.Index, error)
	PushIndex(ctx context.Context, name string, x *geo.Index) error

	StreamNames(ctx context.Context) ([]string, error)
	PullStream(ctx context.Context, name string) (*stream.Stream, error)
	PushStream(ctx context.Context, name string, s *stream.Stream) error
}

// CopyOptions are the options of [Copy]. The zero value copies everything.
type CopyOptions struct {
	// Indexes and Streams name the ones to copy. A final "*" stands for any
	// text. Nil is all of them, which on Redis is what [DB.IndexNames] or
	// [DB.StreamNames] lists, whoever wrote it. An empty slice that is not nil
	// is none.
	Indexes, Streams []string

	// Now is the clock that the homes' expiry times refer to. Nil is [time.Now].
	Now func() time.Time

	// Progress, if not nil, is called as each job starts, and after each batch.
	// On Redis, its Total costs one more scan for each kind of key.
	Progress func(CopyProgress)
}

// A CopyProgress says how far a [Copy] has come.
type CopyProgress struct {
	Job         string // "roster", "streaks", "attendance", "visitors", "fleets", "indexes" or "streams"
	Step, Steps int    // this job is number Step, counting from 1, of Steps
	Done        int    // names, months, days, sketches, fleets, indexes or streams in this job so far
	Total       int    // an estimate of Done at the end of this job, and never less than Done
}

// The values of [CopyProgress.Job].
const (
	rosterJob     = "roster"
	streaksJob    = "streaks"
	attendanceJob = "attendance"
	visitorsJob   = "visitors"
	fleetsJob     = "fleets"
	indexesJob    = "indexes"
	streamsJob    = "streams"
)

// Copy copies every job from src to dst, with expiry times, and leaves src as it
// is. Either may be on Redis, whose [Config] says which keys are the jobs'.
//
// The roster, streaks, attendance, visitors and fleets go in bounded batches,
// and merge with what dst has. Rosters that disagree get [streak.ErrConflict] before any
// other job is copied. An index or a stream passes through memory whole, and
// replaces dst's of that name. So a Copy that failed can be run again.
//
// It is not one moment's copy. docs/scaling.md says what it can get wrong under
// live traffic.
func Copy(ctx context.Context, dst, src Home, o CopyOptions) error {
	if dst == nil || src == nil {
		return fmt.Errorf("redisstore: %w: Copy needs two homes", ErrConfig)
	}
	if db, ok := src.(*DB); ok {
		if err := listable(db.withKeys().layout.families()...); err != nil {
			return wrap(err)
		}
	}
	if o.Now == nil {
		o.Now = time.Now
	}
	c := copier{dst: dst, src: src, CopyOptions: o}
	jobs := []struct {
		name string
		run  func(context.Context) error
	}{
		{rosterJob, c.roster}, {streaksJob, c.streaks}, {attendanceJob, c.attendance}, {visitorsJob, c.visitors},
		{fleetsJob, c.fleets}, {indexesJob, c.indexes}, {streamsJob, c.streams},
	}
	for i, job := range jobs {
		c.progress = CopyProgress{Job: job.name, Step: i + 1, Steps: len(jobs)}
		if err := job.run(ctx); err != nil {
			return fmt.Errorf("redisstore: copying the %s: %w", job.name, err)
		}
	}
	return nil
}
