package home_test

import (
	"bytes"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/internal/home"
	"github.com/footfall/footfall/internal/testkit/faultfs"
)

// A run takes a DB through its life on a fake disk: it is made, written to, compacted
// beside writes, closed and opened again. Any call may fail.
type run struct {
	t       *testing.T
	disk    *faultfs.FS
	options home.Options
	steps   []step
	db      *footfall.DB

	history []facts // the model as of the last sync, and after each acknowledged write since
	pending facts   // what the write under way would make it, if there is one

	failures   int
	compacting bool
}

func newRun(t *testing.T, syncEvery time.Duration) *run {
	disk := faultfs.New()
	return &run{t: t, disk: disk, options: home.Options{FS: disk, SyncEvery: syncEvery}, steps: script(1, 3), history: []facts{{}}}
}

func (r *run) latest() facts { return r.history[len(r.history)-1] }

// synced notes that a power cut may no longer lose anything.
func (r *run) synced() { r.history = r.history[len(r.history)-1:] }

func (r *run) succeeded(err error) bool {
	if err != nil && !errors.Is(err, faultfs.ErrInjected) {
		r.t.Fatal(err)
	}
	if err != nil {
		r.failures++
	}
	return err == nil
}

// live goes through the run, and calls before ahead of each call of the disk.
func (r *run) live(before func(faultfs.Call) error) {
	r.disk.Before(func(c faultfs.Call) error {
		if r.compacting && c.Op == "WriteAt" && strings.HasSuffix(c.Path, ".compacting") {
			r.compacting = false
			r.write(3)
		}
		return before(c)
	})
	for range 2 {
		db, err := start(home.Open, r.options)
		if !r.succeeded(err) {
			continue
		}
		r.db = db
		r.synced()
		wantFacts(r.t, db, r.latest())
		r.write(10)
		r.compacting = true
		if r.succeeded(db.Compact(r.t.Context())) {
			r.synced()
		}
		r.compacting = false
		r.write(4)
		if r.succeeded(db.Sync(r.t.Context())) {
			r.synced()
		}
		r.write(4)
		if r.succeeded(db.Close()) {
			r.synced()
		}
	}
	r.disk.Before(nil)
}

// write does the next n steps. One that fails must change nothing.
func (r *run) write(n int) {
	for range n {
		s := r.steps[0]
		r.steps = r.steps[1:]
		r.pending = maps.Clone(r.latest())
		s.model(r.pending)
		if r.succeeded(s.do(r.t.Context(), appOn(r.db))) {
			r.history = append(r.history, r.pending)
		}
		r.pending = nil
		if r.options.SyncEvery == 0 {
			r.synced()
		}
	}
	wantFacts(r.t, r.db, r.latest())
}

// checkCrashes checks what a kill, and some power cuts, would leave now.
func (r *run) checkCrashes(when faultfs.Call, rng *rand.Rand) {
	check := func(crash string, disk *faultfs.FS, allowed []facts) {
		db, err := start(home.Open, home.Options{FS: disk})
		if err != nil {
			r.t.Fatalf("%s at %+v: %v", crash, when, err)
		}
		if r.pending != nil {
			allowed = append(slices.Clone(allowed), r.pending)
		}
		if got := factsOf(db); !got.isOneOf(allowed) {
			r.t.Fatalf("%s at %+v left\n%v\nand not one of\n%v", crash, when, got, allowed)
		}
	}
	check("a kill", r.disk.Kill(), []facts{r.latest()})
	check("a power cut", r.disk.PowerCut(nil), r.history)
	check("a power cut that tears", r.disk.PowerCut(rng), r.history)
}

func eachSyncMode(t *testing.T, test func(t *testing.T, syncEvery time.Duration)) {
	t.Run("always", func(t *testing.T) { test(t, 0) })
	t.Run("timer", func(t *testing.T) { test(t, time.Hour) })
}

func TestCrashAtEveryCall(t *testing.T) {
	eachSyncMode(t, func(t *testing.T, syncEvery time.Duration) {
		r, rng := newRun(t, syncEvery), newRand(1)
		r.live(func(c faultfs.Call) error {
			r.checkCrashes(c, rng)
			return nil
		})
		r.checkCrashes(faultfs.Call{Op: "the end"}, rng)
		if len(r.steps) > 0 || r.failures > 0 {
			t.Errorf("%d steps were left, and %d failed", len(r.steps), r.failures)
		}
	})
}

func TestFailureOfEveryCall(t *testing.T) {
	eachSyncMode(t, func(t *testing.T, syncEvery time.Duration) {
		rng, noticed := newRand(3), 0
		for n := 1; ; n++ {
			r := newRun(t, syncEvery)
			var failed faultfs.Call
			r.live(func(c faultfs.Call) error {
				if c.N != n {
					return nil
				}
				failed = c
				return faultfs.ErrInjected
			})
			r.checkCrashes(failed, rng)
			noticed += min(r.failures, 1)
			if n > r.disk.Calls() {
				if noticed < n/2 {
					t.Errorf("only %d of %d faults were reported", noticed, n)
				}
				return
			}
		}
	})
}

func TestRestoreIsWholeOrAbsentAtEveryCall(t *testing.T) {
	db, model := footfall.New(footfall.Config{Now: atMayDawn}), facts{}
	play(t, db, model, script(2, 2))
	var backup bytes.Buffer
	noError(t, db.Backup(t.Context(), &backup))

	r, rng := newRun(t, 0), newRand(5)
	r.pending = model
	r.disk.Before(func(c faultfs.Call) error {
		r.checkCrashes(c, rng)
		return nil
	})
	noError(t, home.Restore(t.Context(), dir, r.options, &backup))
	r.history, r.pending = []facts{model}, nil
	r.checkCrashes(faultfs.Call{Op: "the end"}, rng)
}
