// Package transfer copies one home to another. It knows what a copy must do, and leaves to a
// [Side] how a home is gone through.
//
//	plan     go through the source once, and sort what it holds into chosen and left behind
//	check    compare what is chosen with the target, and refuse if a write would destroy any of it
//	write    merge each job, and push each named value, in bounded batches
//	verify   read both sides again
//
// Only the third step writes.
package transfer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/footfall/footfall/internal/engine"
)

// Package redisstore exports these under the same names.
var (
	ErrExists  = errors.New("the target already has a value of that name")
	ErrDiffers = errors.New("the target differs from the source")
)

// Options are those of a redisstore.CopyOptions that hold for every home.
type Options struct {
	Jobs  []string // nil: all
	Skip  []string
	Names map[*engine.Kind][]string // those to copy of each named kind; nil: all that are known to be of it

	Replace, DryRun, Verify bool

	// Shared says that the sides are parts of one engine or one Redis database.
	Shared bool

	Now      func() time.Time
	Progress func(Progress) // may be nil
}

// A Progress is a redisstore.CopyProgress.
type Progress struct {
	Job         string
	Step, Steps int
	Done, Total int
}

// A Report is a redisstore.CopyReport.
type Report struct {
	Jobs       []Count
	Subs       int
	LeftBehind []Leftover
}

// A Count is a redisstore.CopyCount.
type Count struct {
	Job                        string
	Items, Unchanged, Replaced int
}

// A run is one copy.
type run struct {
	Options
	dst, src    Side
	targetIsSub bool // of the source, so the copy leaves that Sub out

	tasks    []*task             // one for each job, in the order of [jobs]
	merged   map[engine.Key]bool // the target's jobs that the copy writes to
	left     leftovers
	progress Progress
}

// Run copies src to dst. The Report is nil if the source could not be gone through.
func Run(ctx context.Context, dst, src Side, o Options) (*Report, error) {
	r := &run{Options: o, dst: dst, src: src, merged: map[engine.Key]bool{}}
	var refusals problems
	if err := r.plan(ctx, &refusals); err != nil {
		return nil, err
	}
	err := r.execute(ctx, &refusals)
	return r.report(), err
}

func (r *run) now() engine.Deadline { return engine.At(r.Now()) }

func (r *run) execute(ctx context.Context, refusals *problems) error {
	if onlyCompares := r.DryRun && r.Verify; !onlyCompares {
		if err := r.check(ctx, refusals); err != nil {
			return fmt.Errorf("checking: %w", err)
		}
	}
	if err := refusals.err(); err != nil {
		return fmt.Errorf("nothing was copied:\n%w", err)
	}
	if !r.DryRun {
		if err := r.write(ctx); err != nil {
			return err
		}
	}
	if r.Verify {
		return r.verify(ctx)
	}
	return nil
}

func (r *run) write(ctx context.Context) error {
	for _, t := range r.tasks {
		r.begin(t.name, t.items)
		if t.unchanged > 0 {
			r.advance(t.unchanged)
		}
		w := &writer{to: r.dst.Home(), wrote: r.advance}
		if err := t.write(ctx, r, t, w); err != nil {
			return fmt.Errorf("copying the %s: %w", t.name, err)
		}
		if err := w.flush(ctx); err != nil {
			return fmt.Errorf("copying the %s: %w", t.name, err)
		}
	}
	return nil
}

func (r *run) verify(ctx context.Context) error {
	items := 0
	for _, t := range r.tasks {
		items += t.items
	}
	r.begin("verify", items)
	var differences problems
	for _, t := range r.tasks {
		if err := t.verify(ctx, r, t, &differences); err != nil {
			return fmt.Errorf("verifying the %s: %w", t.name, err)
		}
	}
	if err := differences.err(); err != nil {
		return fmt.Errorf("%w:\n%w", ErrDiffers, err)
	}
	return nil
}

// begin reports the start of a step.
func (r *run) begin(name string, total int) {
	steps := 0
	if !r.DryRun {
		steps = len(r.tasks)
	}
	if r.Verify {
		steps++
	}
	r.progress = Progress{Job: name, Step: r.progress.Step + 1, Steps: steps, Total: total}
	r.advance(0)
}

// advance reports that n more items are done.
func (r *run) advance(n int) {
	r.progress.Done += n
	r.progress.Total = max(r.progress.Total, r.progress.Done)
	if r.Progress != nil {
		r.Progress(r.progress)
	}
}

func (r *run) report() *Report {
	report := &Report{LeftBehind: r.left.list()}
	subs := map[engine.Space]bool{}
	for _, t := range r.tasks {
		report.Jobs = append(report.Jobs, Count{t.name, t.items, t.unchanged, t.replaces})
		for _, key := range t.keys {
			subs[key.Space] = true
		}
	}
	delete(subs, r.src.Space())
	report.Subs = len(subs)
	return report
}

// problems keeps the first few of any number of errors.
type problems struct {
	first []error
	more  int
}

func (p *problems) add(err error) {
	const shown = 10
	if len(p.first) < shown {
		p.first = append(p.first, err)
	} else {
		p.more++
	}
}

func (p *problems) addf(format string, args ...any) { p.add(fmt.Errorf(format, args...)) }

func (p *problems) err() error {
	if p.more > 0 {
		return fmt.Errorf("%w\nand %d more", errors.Join(p.first...), p.more)
	}
	return errors.Join(p.first...)
}
