package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/redisstore"
)

var copyCommand = command{
	name:    "copy",
	args:    []string{"FROM", "TO"},
	summary: "copy data between directories, Redis servers and clusters",
	details: `Copies jobs, named values and Subs, with their expiry times, and lists what it has
left behind. FROM is only read. It is a directory, open or closed, a backup's file,
or a redis:// or rediss:// URL. TO is a URL, or a directory that no app has open.
For a cluster, give any one node. A password can come from ` + passwordVariable + `.

It checks first, and copies nothing if it would destroy or misread anything.
Check-ins, attendance, the roster, visitors and fleets merge with what TO has.
A copy can be run again. docs/migrating.md has the steps for an app that is live.

Out of Redis, it takes only the indexes, bitmaps, sketches and counters that you
name. A * in a name stands for any text. To bring in an app's own keys:

  footfall copy -streaks 'sign:user:<name>:<yyyy><mm>' -index shops \
    -attendance 'app=active:<yyyy><mm><dd>' -counter 'likes:*' redis://HOST data

Flags for jobs, names and patterns can be repeated.

Flags:`,
	prepare: func(flags *flag.FlagSet) action {
		var j copyJob
		j.declare(flags)
		return func(ctx context.Context, c console, args []string) error {
			j.from, j.to = args[0], args[1]
			return j.run(ctx, c)
		}
	},
}

// A copyJob is one run of the command.
type copyJob struct {
	from, to string
	keys     redisstore.Config // of each side that is on Redis
	redisstore.CopyOptions
}

func (j *copyJob) declare(flags *flag.FlagSet) {
	flags.BoolVar(&j.DryRun, "dry-run", false, "check, and print the plan, but copy nothing")
	flags.BoolVar(&j.Verify, "verify", false, "compare both sides afterwards, and fail if they differ; with -dry-run, only compare")
	flags.BoolVar(&j.Replace, "replace", false, "overwrite whatever else TO has under a name that is copied")
	flags.Func("job", "copy only this `job`: roster, streaks, attendance, visitors, fleets, indexes, streams, bitmaps, sketches or counters", appendTo(&j.Jobs))
	flags.Func("skip", "leave this `job` out", collect(&j.Skip))

	const byDefault = " to copy, or '' for none (default: all, but none out of Redis)"
	flags.Func("index", "`name` of an index"+byDefault, collect(&j.Indexes))
	flags.Func("bitmap", "`name` of a bitmap"+byDefault, collect(&j.Bitmaps))
	flags.Func("sketch", "`name` of a sketch"+byDefault, collect(&j.Sketches))
	flags.Func("counter", "`name` of a counter"+byDefault, collect(&j.Counters))
	flags.Func("stream", "`name` of a stream to copy, or '' for none (default: all)", collect(&j.Streams))

	flags.StringVar(&j.keys.Prefix, "prefix", "", "`text` that starts the jobs' default keys on Redis")
	flags.BoolVar(&j.keys.KeepTTL, "keep-ttl", false, "leave the expiry of a job's key that Redis already has")
	flags.Func("streaks", "`pattern` of the keys of users' months (default streak:{<name>}:<yyyy><mm>)", collect(&j.StreakPatterns))
	flags.Func("attendance", "`pattern` of the keys of scopes' days (default attend:{<name>}:<yyyy><mm><dd>)", collect(&j.AttendancePatterns))
	flags.Func("visitors", "`pattern` of the keys of pages' days (default uv:{<name>}:<yyyy><mm><dd>)", collect(&j.VisitorsPatterns))
	flags.Func("totals", "`pattern` of the keys of pages' totals (default uv:{<name>}:total)", collect(&j.TotalPatterns))
	flags.BoolVar(&j.DayAsOffset, "day-as-offset", false, "the keys of -streaks have day d at offset d, not d - 1")
}

// appendTo returns a flag that adds to a list.
func appendTo(list *[]string) func(string) error {
	return func(text string) error {
		*list = append(*list, text)
		return nil
	}
}

// collect is appendTo, except that the empty text only makes the list not nil.
func collect(list *[]string) func(string) error {
	return func(text string) error {
		if *list == nil {
			*list = []string{}
		}
		if text != "" {
			*list = append(*list, text)
		}
		return nil
	}
}

// adoptPatterns moves to j.keys the patterns that an app's own Config could have. Those then
// hold on both sides, and the others only describe the source.
func (j *copyJob) adoptPatterns() {
	adopt := func(setting *string, patterns *[]string) {
		if len(*patterns) == 1 && strings.Contains((*patterns)[0], "<name>") {
			*setting, *patterns = (*patterns)[0], nil
		}
	}
	if !j.DayAsOffset {
		adopt(&j.keys.StreakPattern, &j.StreakPatterns)
	}
	adopt(&j.keys.AttendancePattern, &j.AttendancePatterns)
	adopt(&j.keys.VisitorsPattern, &j.VisitorsPatterns)
	adopt(&j.keys.TotalPattern, &j.TotalPatterns)
}

func (j *copyJob) run(ctx context.Context, c console) error {
	if err := j.checkPlaces(); err != nil {
		return err
	}
	j.adoptPatterns()
	p := progress{console: c}
	var report *redisstore.CopyReport
	j.Progress, j.Report = p.update, func(r redisstore.CopyReport) { report = &r }

	p.start()
	err := j.copy(ctx)
	p.erase()
	if report != nil {
		j.print(c.out, *report, err == nil)
	}
	switch {
	case errors.Is(err, redisstore.ErrExists):
		return fmt.Errorf("%w\nTo overwrite those, give -replace; to leave them out, -skip their job or name the others", err)
	case errors.Is(err, footfall.ErrLocked):
		return fmt.Errorf("%w\nStop the app that has TO open, or have it call redisstore.Copy", err)
	}
	return err
}

func (j *copyJob) checkPlaces() error {
	if isURL(j.to) {
		return nil
	}
	if err := checkPath(j.to); err != nil {
		return err
	}
	if !isURL(j.from) && j.keysAreGiven() {
		return errors.New("-prefix, -keep-ttl and the patterns describe keys, but neither FROM nor TO is on Redis")
	}
	to, err := os.Stat(j.to)
	if err != nil {
		return nil // opening it will say why, unless it is only new
	}
	if !to.IsDir() {
		return fmt.Errorf("%q is not a directory", j.to)
	}
	if from, err := os.Stat(j.from); err == nil && os.SameFile(from, to) {
		return errors.New("FROM and TO are the same directory")
	}
	return nil
}

func (j *copyJob) keysAreGiven() bool {
	patterns := len(j.StreakPatterns) + len(j.AttendancePatterns) + len(j.VisitorsPatterns) + len(j.TotalPatterns)
	return patterns > 0 || j.keys.Prefix != "" || j.keys.KeepTTL
}

func (j *copyJob) copy(ctx context.Context) error {
	src, err := openSource(ctx, j.from, j.keys)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := j.openTarget(ctx, src)
	if err != nil {
		return err
	}
	return errors.Join(redisstore.Copy(ctx, dst.DB, src.DB, j.CopyOptions), dst.Close())
}

// openTarget makes a directory only for a copy that has passed its checks.
func (j *copyJob) openTarget(ctx context.Context, src home) (home, error) {
	if isURL(j.to) {
		return connect(ctx, j.to, j.keys)
	}
	empty := footfall.New(footfall.Config{})
	if j.DryRun {
		dst, err := openSource(ctx, j.to, j.keys)
		if errors.Is(err, fs.ErrNotExist) {
			return home{DB: empty}, nil
		}
		return dst, err
	}
	if entries, _ := os.ReadDir(j.to); len(entries) == 0 {
		rehearsal := j.CopyOptions
		rehearsal.DryRun, rehearsal.Verify = true, false
		if err := redisstore.Copy(ctx, empty, src.DB, rehearsal); err != nil {
			return home{}, err
		}
	}
	// A copy that is cut short is run again, so only Close need wait for the disk.
	db, err := footfall.Open(j.to, footfall.Config{SyncEvery: time.Second})
	return home{DB: db}, err
}

// print writes the plan, as done if it was.
func (j *copyJob) print(w io.Writer, r redisstore.CopyReport, succeeded bool) {
	verb := "to copy"
	switch {
	case j.DryRun && j.Verify:
		verb = "compared"
	case succeeded && !j.DryRun:
		verb = "copied"
	}
	for _, job := range r.Jobs {
		fmt.Fprintf(w, "%-10s %9d %s", job.Job, job.Items-job.Unchanged, verb)
		if job.Replaced > 0 {
			fmt.Fprintf(w, ", %d of them over another value", job.Replaced)
		}
		if job.Unchanged > 0 {
			fmt.Fprintf(w, ", %d there already", job.Unchanged)
		}
		fmt.Fprintln(w)
	}
	if r.Subs > 0 {
		fmt.Fprintf(w, "Subs among these: %d\n", r.Subs)
	}
	if succeeded && j.Verify {
		fmt.Fprintln(w, "Verified: TO has all of these.")
	}
	if len(r.LeftBehind) == 0 {
		fmt.Fprintln(w, "Left behind: nothing")
		return
	}
	fmt.Fprintln(w, "Left behind:")
	for _, left := range r.LeftBehind {
		shape := strconv.Quote(left.Shape) // a key can hold a terminal's control codes
		if shape == `"`+left.Shape+`"` && left.Shape != "" {
			shape = left.Shape
		}
		fmt.Fprintf(w, "%9d %s (%s)\n", left.Count, shape, left.Type)
	}
}
