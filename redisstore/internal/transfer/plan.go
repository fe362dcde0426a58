package transfer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/attendance"
	"github.com/footfall/footfall/internal/kind/bitmaps"
	"github.com/footfall/footfall/internal/kind/counters"
	"github.com/footfall/footfall/internal/kind/fleets"
	"github.com/footfall/footfall/internal/kind/indexes"
	"github.com/footfall/footfall/internal/kind/roster"
	"github.com/footfall/footfall/internal/kind/sketches"
	"github.com/footfall/footfall/internal/kind/streaks"
	"github.com/footfall/footfall/internal/kind/streams"
	"github.com/footfall/footfall/internal/kind/visitors"
)

// A job is one step of a copy: all the values of a kind.
type job struct {
	name string
	kind *engine.Kind
	method
}

// A method is how the values of a kind are copied.
type method interface {
	// check finds what stands in the way of write.
	check(ctx context.Context, r *run, t *task, refusals *problems) error
	write(ctx context.Context, r *run, t *task, w *writer) error
	verify(ctx context.Context, r *run, t *task, differences *problems) error
}

// jobs has every kind, in the order of a copy. The roster is first, since attendance is kept
// by its numbers.
var jobs = []job{
	{"roster", roster.Kind, rosterMethod{}},
	{"streaks", streaks.Kind, streakMethod},
	{"attendance", attendance.Kind, attendanceMethod},
	{"visitors", visitors.Kind, visitorMethod},
	{"fleets", fleets.Kind, fleetMethod{}},
	{"indexes", indexes.Kind, named{}},
	{"streams", streams.Kind, named{}},
	{"bitmaps", bitmaps.Kind, named{}},
	{"sketches", sketches.Kind, named{}},
	{"counters", counters.Kind, named{}},
}

func jobNames() []string {
	names := make([]string, len(jobs))
	for i, j := range jobs {
		names[i] = j.name
	}
	return names
}

// A task is what one copy does of a job.
type task struct {
	job
	choice *choice
	keys   []engine.Key // the source's, in order
	has    map[engine.Key]bool

	items, unchanged, replaces int
	settled                    map[engine.Key]bool // the target has these already
}

func (r *run) taskOf(kind *engine.Kind) *task {
	for _, t := range r.tasks {
		if t.kind == kind {
			return t
		}
	}
	return nil
}

// target returns where one of the source's values goes.
func (r *run) target(key engine.Key) engine.Key {
	return key.Kind.Key(r.dst.Space()+key.Space[len(r.src.Space()):], key.Name)
}

func (r *run) targets(keys []engine.Key) []engine.Key {
	targets := make([]engine.Key, len(keys))
	for i, key := range keys {
		targets[i] = r.target(key)
	}
	return targets
}

func within(inner, outer engine.Space) bool { return strings.HasPrefix(string(inner), string(outer)) }

// plan fills in the tasks, and what is left behind.
func (r *run) plan(ctx context.Context, refusals *problems) error {
	if err := r.chooseJobs(); err != nil {
		return err
	}
	if r.Shared && !slices.ContainsFunc(jobs, r.moves) {
		return fmt.Errorf("%w: the source and the target are the same home", engine.ErrConfig)
	}
	r.targetIsSub = r.isSub(r.dst, r.src)
	if err := r.src.Survey(ctx, r.now(), func(f Found) { r.sort(f, refusals) }); err != nil {
		return fmt.Errorf("going through the source: %w", err)
	}
	for _, t := range r.tasks {
		slices.SortFunc(t.keys, func(a, b engine.Key) int {
			return cmp.Or(cmp.Compare(a.Space, b.Space), cmp.Compare(a.Name, b.Name))
		})
		for _, name := range t.choice.unmatched() {
			refusals.addf("%w: the source has no %s that matches %.100q", engine.ErrConfig, t.kind.Name, name)
		}
	}
	return nil
}

func (r *run) chooseJobs() error {
	for _, name := range slices.Concat(r.Jobs, r.Skip) {
		if !slices.Contains(jobNames(), name) {
			return fmt.Errorf("%w: there is no job %.100q; there are %s", engine.ErrConfig, name, strings.Join(jobNames(), ", "))
		}
	}
	for _, j := range jobs {
		if (r.Jobs == nil || slices.Contains(r.Jobs, j.name)) && !slices.Contains(r.Skip, j.name) {
			t := &task{job: j, choice: newChoice(r.Names[j.kind]), has: map[engine.Key]bool{}, settled: map[engine.Key]bool{}}
			r.tasks = append(r.tasks, t)
		}
	}
	return nil
}

// moves reports whether two sides in one database keep a job in different places.
func (r *run) moves(j job) bool { return !j.kind.Named && !r.inPlace(j.kind.Key(r.src.Space(), "")) }

// isSub reports whether one side is a Sub of the other, at any depth.
func (r *run) isSub(inner, outer Side) bool {
	key := roster.Kind.Key(inner.Space(), "")
	return r.Shared && inner.Space() != outer.Space() && within(inner.Space(), outer.Space()) && inner.Where(key) == outer.Where(key)
}

// inPlace reports whether a value would be copied onto itself.
func (r *run) inPlace(key engine.Key) bool {
	return r.Shared && r.src.Where(key) == r.dst.Where(r.target(key))
}

// sort takes one thing that the source holds.
func (r *run) sort(f Found, refusals *problems) {
	if r.targetIsSub && within(f.Key.Space, r.dst.Space()) {
		return
	}
	t := r.claim(f)
	switch {
	case t == nil && f.Label != "":
		r.left.add(f.Label, f.Type)
	case t == nil:
	case f.Fault != nil:
		refusals.add(f.Fault)
	default:
		key := t.kind.Key(f.Key.Space, f.Key.Name)
		if t.kind.Named && t.has[key] { // a scan can find a key twice
			return
		}
		t.items += f.Items
		if r.inPlace(key) {
			t.unchanged += f.Items
		} else if !t.has[key] {
			t.keys, t.has[key] = append(t.keys, key), true
		}
	}
}

// claim returns the task that copies f, or nil.
func (r *run) claim(f Found) *task {
	name := f.Key.Name
	t := r.taskOf(f.Key.Kind)

	// On Redis, the bytes of a short bitmap can spell a number.
	if bits := r.taskOf(bitmaps.Kind); bits != nil && f.Guessed && f.Key.Kind == counters.Kind {
		isCounter := t != nil && !bits.choice.whole[name] && t.choice.takes(name)
		if isCounter {
			return t
		}
		t = bits
	}
	switch {
	case t == nil, !t.kind.Named:
		return t
	case t.choice.wanted == nil && !f.Guessed, t.choice.takes(name):
		return t
	}
	return nil
}

// check finds what stands in the way of each task.
func (r *run) check(ctx context.Context, refusals *problems) error {
	sourceIsSub := r.isSub(r.src, r.dst)
	for _, t := range r.tasks {
		for _, target := range r.targets(t.keys) {
			if sourceIsSub && within(target.Space, r.src.Space()) {
				refusals.addf("%w: the target's %v is part of the source", engine.ErrConfig, target)
			}
			if !t.kind.Named {
				r.merged[target] = true
			}
		}
	}
	if err := r.dst.Obstacles(ctx, r.merged, refusals.add); err != nil {
		return err
	}
	for _, t := range r.tasks {
		if err := t.check(ctx, r, t, refusals); err != nil {
			return fmt.Errorf("the %s: %w", t.name, err)
		}
	}
	return nil
}
