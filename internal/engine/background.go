package engine

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/footfall/footfall/internal/journal"
)

// chores are the work that a write starts and does not wait for. Each ends by itself,
// so an engine in memory that is never closed leaves no goroutine behind.
type chores struct {
	sweeping, checkpointing atomic.Bool

	mu      sync.Mutex
	running sync.WaitGroup
	stopped bool
}

// start runs work on a goroutine of its own, unless busy says that its like is running.
func (c *chores) start(busy *atomic.Bool, work func()) {
	if busy.Load() || busy.Swap(true) {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.stopped {
		c.running.Go(func() {
			defer busy.Store(false)
			work()
		})
	}
}

// stop waits for the chores that are running, and lets no more start.
func (c *chores) stop() {
	c.mu.Lock()
	c.stopped = true
	c.mu.Unlock()
	c.running.Wait()
}

// sweepAfter frees what has expired in the job that an operation was written to.
func (e *Engine) sweepAfter(h *Head, now Deadline) {
	s := h.slot
	h.slot = nil
	if s == nil || h.Now == 0 || s.clock.at() == Never {
		return
	}
	if now == longAgo {
		now = At(e.config.Now())
	}
	s.clock.noteLag(now - h.Now)
	if s.clock.rings(h.Now) {
		e.startJobSweep(h.Key, h.Now)
	}
}

// startChores follows a write, whatever its outcome.
func (e *Engine) startChores(log *journal.Log, now Deadline) {
	if e.alarm.rings(now) {
		e.startNameSweep(now)
	}
	if log.CheckpointIsDue() && !e.chores.checkpointing.Load() {
		now := At(e.config.Now())
		e.chores.start(&e.chores.checkpointing, func() { e.checkpointWhileDue(log, now) })
	}
}

func (e *Engine) startJobSweep(key Key, now Deadline) {
	e.chores.start(&e.chores.sweeping, func() { e.noteSweep(e.sweepJob(context.Background(), key, now)) })
}

func (e *Engine) startNameSweep(now Deadline) {
	e.chores.start(&e.chores.sweeping, func() { e.noteSweep(e.sweepNames(context.Background(), now)) })
}

// noteSweep takes the outcome of a sweep. The next write tries a failed one again, and
// that write's own caller hears what is wrong with the disk.
func (e *Engine) noteSweep(err error) {
	if err != nil && !errors.Is(err, ErrClosed) {
		e.config.Journal.Log().Debug("footfall: freeing expired data failed", "error", err)
	}
}

func (e *Engine) checkpointWhileDue(log *journal.Log, now Deadline) {
	ctx := context.Background()
	e.noteSweep(e.sweepAll(ctx, now, true))
	for log.CheckpointIsDue() {
		if err := log.Compact(ctx); err != nil {
			e.config.Journal.Log().Error("footfall: a checkpoint failed; the old file stays in use", "error", err)
			return
		}
	}
}
