package redisstore

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/home"
	"github.com/footfall/footfall/internal/kind/bitmaps"
	"github.com/footfall/footfall/internal/kind/counters"
	"github.com/footfall/footfall/internal/kind/indexes"
	"github.com/footfall/footfall/internal/kind/sketches"
	"github.com/footfall/footfall/internal/kind/streams"
	"github.com/footfall/footfall/redisstore/internal/layout"
	"github.com/footfall/footfall/redisstore/internal/transfer"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// Errors from [Copy], to match with [errors.Is].
var (
	ErrExists  = transfer.ErrExists  // the target has another value under a name; see [CopyOptions.Replace]
	ErrDiffers = transfer.ErrDiffers // what [CopyOptions.Verify] has found
)

// CopyOptions are the options of [Copy]. The zero value copies every job and, unless the
// source is Redis, every named value. It overwrites nothing.
type CopyOptions struct {
	// Jobs are those to copy, and nil is all of them: "roster", "streaks", "attendance",
	// "visitors", "fleets", "indexes", "streams", "bitmaps", "sketches" and "counters".
	// Those in Skip are left out.
	Jobs, Skip []string

	// These name the values to copy, in the source and in each of its Subs. A "*" stands for
	// any text, and one that matches nothing is an error. An empty slice that is not nil is none.
	//
	// Nil is all of them, except out of Redis. There it is every stream and nothing else, since
	// a sorted set need not be an index, nor a string a bitmap, a sketch or a counter.
	Indexes, Streams, Bitmaps, Sketches, Counters []string

	// These describe more of an app's keys in a source on Redis, beside those of its [Config].
	// They are written as Config's patterns are. For keys with no name in them, put the name
	// in front: "app=active:<yyyy><mm><dd>".
	StreakPatterns, AttendancePatterns, VisitorsPatterns, TotalPatterns []string

	// DayAsOffset is for an app that keeps day d of a month at offset d, where footfall uses
	// d − 1. It applies to StreakPatterns, and to the source's [Config.StreakPattern].
	DayAsOffset bool

	// Replace lets a named value overwrite whatever else the target has under its name.
	Replace bool

	// DryRun plans and checks, and copies nothing.
	DryRun bool

	// Verify reads both sides after the copy. It is [ErrDiffers] if a named value differs, or a
	// job in the target lacks anything that the source has. With DryRun it only compares.
	Verify bool

	// Now is the clock that the jobs' expiry times refer to. Nil is [time.Now].
	Now func() time.Time

	// Progress, if not nil, is called as each job starts, and after each batch.
	Progress func(CopyProgress)

	// Report, if not nil, is called once at the end, also after a refusal or a failure, unless
	// the source could not be gone through.
	Report func(CopyReport)
}

// A CopyProgress says how far a [Copy] has come.
type CopyProgress struct {
	Job         string // one of [CopyOptions.Jobs], or "verify"
	Step, Steps int    // this job is number Step, counting from 1, of Steps
	Done        int    // items in this job so far
	Total       int    // an estimate of Done at the end of this job, and never less than Done
}

// A CopyReport is the plan of a [Copy]: what it found in the source before it began to write.
type CopyReport struct {
	Jobs       []CopyCount  // those chosen, in order
	Subs       int          // how many of the source's Subs their items lie in
	LeftBehind []LeftBehind // all else, with the largest groups first
}

// A CopyCount is one job's part in a [Copy].
type CopyCount struct {
	Job       string
	Items     int // the roster's numbers, months, days, sketches and counts of views, fleets, or named values
	Unchanged int // how many of them are named values that the target has already
	Replaced  int // and how many overwrite another
}

// A LeftBehind is some keys that a [Copy] does not take.
type LeftBehind struct {
	Count int
	Shape string // such as "shop:*"
	Type  string // Redis's TYPE, such as "hash"; in another home, a [footfall.Kind] or "job"
}

// Copy copies src and its Subs to dst, with expiry times, and leaves src as it is. Each can be
// in any home, and can itself be a Sub. For one on Redis, its [Config] says which keys are the jobs'.
//
// Jobs go in bounded batches, and merge with what dst has. A named value passes through memory
// whole. One that dst has already is skipped, so a Copy can be run again, finished or not.
//
// Copy checks first. It names the causes, and has copied nothing, if:
//
//   - dst has a different value under a name: [ErrExists], unless Replace is set;
//   - a key does not hold what its pattern or its name says: [ErrWrongType];
//   - the rosters give a number to different users: streak.ErrConflict;
//   - a pattern or a name matches nothing, or src is dst: [ErrConfig].
//
// It is not one moment's copy. docs/migrating.md has the steps for an app that is live.
func Copy(ctx context.Context, dst, src *footfall.DB, o CopyOptions) error {
	return engine.Wrap("redisstore", copyHome(ctx, (*home.DB)(dst), (*home.DB)(src), o))
}

func copyHome(ctx context.Context, dst, src *home.DB, o CopyOptions) error {
	if dst == nil || src == nil {
		return fmt.Errorf("%w: Copy needs two homes", ErrConfig)
	}
	from, err := sideOf(src, o)
	if err != nil {
		return err
	}
	to, err := sideOf(dst, CopyOptions{})
	if err != nil {
		return err
	}
	options := o.transfer()
	if options.Shared, err = shareData(ctx, dst.Home(), src.Home()); err != nil {
		return fmt.Errorf("telling the source from the target: %w", err)
	}
	report, err := transfer.Run(ctx, to, from, options)
	if report != nil && o.Report != nil {
		o.Report(reportOf(report))
	}
	return err
}

func sideOf(db *home.DB, o CopyOptions) (transfer.Side, error) {
	if s, onRedis := db.Home().(*server); onRedis {
		return newRedisSide(s, db.Space(), o)
	}
	if o.DayAsOffset || len(o.StreakPatterns)+len(o.AttendancePatterns)+len(o.VisitorsPatterns)+len(o.TotalPatterns) > 0 {
		return nil, fmt.Errorf("%w: these patterns describe keys to read, and the source is not on Redis", ErrConfig)
	}
	return transfer.Local(db)
}

func (o CopyOptions) transfer() transfer.Options {
	options := transfer.Options{
		Jobs: o.Jobs, Skip: o.Skip, Replace: o.Replace, DryRun: o.DryRun, Verify: o.Verify, Now: o.Now,
		Names: map[*engine.Kind][]string{
			indexes.Kind:  o.Indexes,
			streams.Kind:  o.Streams,
			bitmaps.Kind:  o.Bitmaps,
			sketches.Kind: o.Sketches,
			counters.Kind: o.Counters,
		},
	}
	if o.Now == nil {
		options.Now = time.Now
	}
	if o.Progress != nil {
		options.Progress = func(p transfer.Progress) { o.Progress(CopyProgress(p)) }
	}
	return options
}

func reportOf(r *transfer.Report) CopyReport {
	report := CopyReport{Subs: r.Subs}
	for _, count := range r.Jobs {
		report.Jobs = append(report.Jobs, CopyCount(count))
	}
	for _, left := range r.LeftBehind {
		report.LeftBehind = append(report.LeftBehind, LeftBehind(left))
	}
	return report
}

// shareData reports whether two homes are one engine, or one Redis database.
//
// Addresses cannot tell, as one server has many, and a proxy hides them all. So it looks in
// the source for a temporary key that it has put in the target.
func shareData(ctx context.Context, dst, src home.Home) (shared bool, err error) {
	to, toRedis := dst.(*server)
	from, fromRedis := src.(*server)
	if dst == src || !toRedis || !fromRedis {
		return dst == src, nil
	}
	probe := to.layout.Scratch("", "probe")
	if _, err := to.client.Do(ctx, "set", probe, "", "px", scratchLife.Milliseconds()); err != nil {
		return false, err
	}
	shared, err = from.shows(ctx, probe)
	return shared, errors.Join(err, to.client.Unlink(context.WithoutCancel(ctx), probe))
}

// shows reports whether a key that has just been written is here. It scans, since an ACL can
// refuse to read the key.
func (s *server) shows(ctx context.Context, key string) (found bool, err error) {
	const replicaLag = time.Second
	if hello, err := s.client.Do(ctx, "hello"); err == nil && hello.Field("role").Text() == "replica" {
		time.Sleep(replicaLag)
	}
	err = s.client.ScanKeys(ctx, layout.Literal(key), "", func(_ *wire.Client, keys []string) error {
		found = found || len(keys) > 0
		return nil
	})
	return found, err
}
