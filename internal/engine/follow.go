package engine

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/footfall/footfall/internal/journal"
)

const (
	// pollEvery is how often a follower looks for new writes.
	pollEvery = 10 * time.Millisecond

	// checkEvery is how often it makes sure that damage is not why it finds none, and
	// how long it waits after a failure.
	checkEvery = time.Second

	// lockEvery is how often TakeOver tries the lock.
	lockEvery = time.Millisecond
)

// following is the state of an engine that reads another process's file.
type following struct {
	path    string
	polling sync.WaitGroup
	latest  atomic.Pointer[followed]

	mu        sync.Mutex
	follower  *journal.Follower // nil once it has stopped
	stale     bool              // it has failed, so the file must be loaded again
	checkedAt time.Time
}

// followed is the outcome of a follower's latest look.
type followed struct {
	file      journal.Stats
	currentAt time.Time // it has every write that was safe by then
	err       error
}

// Follow returns a read-only engine that stays current with the file at path.
func Follow(path string, c Config) (*Engine, error) {
	e := newEngine(c)
	e.hasFile = true
	start := time.Now()
	follower, err := journal.Follow(path, c.Journal, e.newLoader())
	if err != nil {
		return nil, err
	}
	f := &e.following
	f.path, f.follower, f.checkedAt = path, follower, start
	f.latest.Store(&followed{file: follower.Stats(), currentAt: start})
	f.polling.Go(e.keepPolling)
	return e, nil
}

func (e *Engine) keepPolling() {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for e.log.Load() == nil {
		select {
		case <-e.done:
			return
		case <-timer.C:
		}
		pause := pollEvery
		if e.poll() != nil {
			pause = checkEvery
		}
		timer.Reset(pause)
	}
}

// poll applies the writes that have become safe, and notes how that went.
func (e *Engine) poll() error {
	f := &e.following
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.follower == nil {
		return nil
	}
	before := f.latest.Load()
	after := &followed{currentAt: time.Now()}
	after.err = e.catchUp()
	after.file = f.follower.Stats()
	if after.err != nil {
		after.currentAt = before.currentAt
		if before.err == nil {
			e.config.Journal.Log().Error("footfall: cannot follow the journal; reads get older data", "file", f.path, "error", after.err)
		}
	}
	f.latest.Store(after)
	return after.err
}

// catchUp is called with following.mu held.
func (e *Engine) catchUp() (err error) {
	f := &e.following
	if !f.stale {
		err = f.follower.Poll()
		if err == nil && time.Since(f.checkedAt) > checkEvery {
			err, f.checkedAt = f.follower.Check(), time.Now()
		}
		f.stale = err != nil
	}
	if f.stale {
		return e.reload()
	}
	return nil
}

// reload loads the file afresh, and then gives all of it to readers at once.
func (e *Engine) reload() error {
	f := &e.following
	fresh := newEngine(e.config)
	follower, err := journal.Follow(f.path, e.config.Journal, fresh.newLoader())
	if err != nil {
		return err
	}
	e.adopt(fresh)
	follower.SetSink(e.newLoader())
	_ = f.follower.Close() // it was only read
	f.follower, f.stale = follower, false
	return nil
}

// backUpFollowed is [Engine.Backup] for a follower, whose values change outside any log.
func (e *Engine) backUpFollowed(ctx context.Context, w io.Writer) error {
	path, c := e.following.path, e.config.Journal
	if err := journal.BackUpFile(ctx, path, c, w); !errors.Is(err, journal.ErrOlder) {
		return err
	}
	loaded := New(e.config)
	follower, err := journal.Follow(path, c, loaded.newLoader())
	if err != nil {
		return err
	}
	_ = follower.Close() // it was only read
	return loaded.Backup(ctx, w)
}

// adopt gives e the values of from, which must not be used again.
func (e *Engine) adopt(from *Engine) {
	var all stripeSet
	for i := range e.stripes {
		all.add(i)
	}
	e.lock(&all)
	defer e.unlock(&all)
	for i := range e.stripes {
		e.stripes[i].dropValues()
		e.stripes[i].announce()
		e.stripes[i].contents = from.stripes[i].contents
	}
	e.alarm.reset(from.alarm.at())
	if from.expiring.Load() {
		e.expiring.Store(true)
	}
}

// TakeOver waits for the file's lock, reads what is left of the file, and makes e its
// writer. It does nothing if e is that already.
func (e *Engine) TakeOver(ctx context.Context) error {
	for {
		if err := e.Check(ctx); err != nil {
			return err
		}
		if err := e.tryTakeOver(); !errors.Is(err, journal.ErrLocked) && !errors.Is(err, journal.ErrBehind) {
			return err
		}
		time.Sleep(lockEvery)
	}
}

func (e *Engine) tryTakeOver() error {
	f := &e.following
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case e.log.Load() != nil:
		return nil
	case f.follower == nil:
		return ErrClosed
	case f.stale:
		if err := e.reload(); err != nil {
			return err
		}
	}
	log, err := f.follower.TakeOver(e.save)
	if err != nil {
		f.stale = !errors.Is(err, journal.ErrLocked)
		return err
	}
	f.follower = nil
	e.log.Store(log)
	return nil
}

func (f *following) stats() Stats {
	latest := f.latest.Load()
	return Stats{Stats: latest.file, Following: true, Lag: time.Since(latest.currentAt), FollowErr: latest.err}
}

// stop ends the following, if there is any. The engine is closed.
func (f *following) stop() error {
	f.polling.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.follower == nil {
		return nil
	}
	err := f.follower.Close()
	f.follower = nil
	return err
}
