package streams

import (
	"context"
	"time"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/streamcore"
)

// forever is the timeout of a read that has none.
const forever time.Duration = -1

func (l *local) ReadWait(ctx context.Context, key engine.Key, after streamcore.ID, count int) ([]streamcore.Entry, error) {
	start, canFollow := after.Next()
	for {
		if err := l.check(ctx); err != nil {
			return nil, err
		}
		if canFollow {
			found, err := l.Range(ctx, key, RangeQuery{Start: start, End: streamcore.MaxID, Count: count})
			if len(found) > 0 || err != nil {
				return found, l.explain(err)
			}
		}
		if _, err := l.sleep(ctx, key, &sleeper{after: after}, nil); err != nil {
			return nil, err
		}
	}
}

func (l *local) ReadGroupWait(ctx context.Context, key engine.Key, read Read) ([]streamcore.Entry, error) {
	return l.readGroupWait(ctx, key, &read, forever)
}

// readGroupWait returns nothing at the timeout.
func (l *local) readGroupWait(ctx context.Context, key engine.Key, read *Read, timeout time.Duration) ([]streamcore.Entry, error) {
	var timedOut <-chan time.Time
	hasSlept := false
	defer func() {
		if hasSlept {
			l.passOn(key, read.Group)
		}
	}()
	for ctx.Err() == nil {
		read.At = l.Now().UnixMilli()
		if err := write(ctx, l, key, read, read.Run); len(read.Entries) > 0 || err != nil {
			return read.Entries, err
		}
		if !hasSlept && timeout != forever {
			timedOut = time.After(timeout)
		}
		hasSlept = true
		if late, err := l.sleep(ctx, key, &sleeper{grouped: true, group: read.Group}, timedOut); late || err != nil {
			return nil, err
		}
	}
	return nil, ctx.Err()
}

// passOn wakes another of a group's readers, if there are entries left for it.
func (l *local) passOn(key engine.Key, group string) {
	_ = l.view(context.Background(), key, func(v *Value) error { // if it fails, none is asleep
		if g := v.core.Group(group); g != nil && v.core.HasAfter(g.LastID()) {
			v.waiting.wakeOne(group)
		}
		return nil
	})
}

// check returns why a read cannot wait, or nil if it can.
func (l *local) check(ctx context.Context) error {
	if l.engine != nil {
		return l.explain(l.engine.Check(ctx))
	}
	if err := l.lock(); err != nil {
		return err
	}
	l.mu.Unlock()
	return ctx.Err()
}

// sleep returns once s should look again, which may be at once.
func (l *local) sleep(ctx context.Context, key engine.Key, s *sleeper, timedOut <-chan time.Time) (late bool, err error) {
	expired := l.expiry(ctx, key)
	woken, err := l.lieDown(ctx, key, s)
	if woken == nil {
		return false, err
	}
	if set := l.expiry(ctx, key); set != nil { // an Expire just before s lay down did not wake it
		expired = set
	}
	var closed <-chan struct{}
	if l.engine != nil {
		closed = l.engine.Done()
	}
	select {
	case <-woken:
	case <-closed:
	case <-ctx.Done():
	case <-expired:
	case <-timedOut:
		late = true
	}
	if dismissed := s.leave(); !dismissed {
		return late, nil
	}
	if err := l.check(ctx); err != nil {
		return false, err
	}
	return false, NoGroup(s.group)
}

// lieDown returns the channel that wakes s, or nil if it has reason to look again.
func (l *local) lieDown(ctx context.Context, key engine.Key, s *sleeper) (woken <-chan struct{}, err error) {
	if l.engine != nil && !s.grouped {
		woken = engine.Ref{Engine: l.engine, Key: key}.Changed() // in case the stream is missing
	}
	err = l.view(ctx, key, func(v *Value) error {
		after := s.after
		if s.grouped {
			g, err := v.group(s.group)
			if err != nil {
				return err
			}
			after = g.LastID()
		}
		switch {
		case l.closed || v.core.HasAfter(after):
			woken = nil
		case l.engine == nil || !v.Empty():
			v.waiting.join(s)
			woken = s.woken
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return woken, nil
}

// expiry returns a channel that gets a value when the stream expires, or nil.
func (l *local) expiry(ctx context.Context, key engine.Key) <-chan time.Time {
	if l.engine == nil || l.isSingle {
		return nil
	}
	ttl, expires, _ := l.engine.TTL(ctx, key) // whatever makes it fail also ends the sleep
	if !expires {
		return nil
	}
	return time.After(ttl)
}
