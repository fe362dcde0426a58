package streams

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/streamcore"
)

// Local returns the Reader of an engine.
func Local(e *engine.Engine) Reader { return &local{engine: e, clock: e.Config().Now} }

// A local is streams in this process: those of an engine, or else one bare stream, which
// ignores keys. The zero local is a bare stream that is empty.
type local struct {
	clock    func() time.Time // nil: time.Now
	engine   *engine.Engine
	isSingle bool // the engine is a stream's own file

	mu     sync.RWMutex
	value  *Value // nil until it is first needed
	closed bool
}

// Now reads the clock. That is the caller's code, so no lock may be held.
func (l *local) Now() time.Time {
	if l.clock == nil {
		return time.Now()
	}
	return l.clock()
}

// view calls read under the value's read lock. A stream that is not a DB's can be read
// after it is closed.
func (l *local) view(ctx context.Context, key engine.Key, read func(*Value) error) error {
	if l.engine == nil {
		l.mu.RLock()
		defer l.mu.RUnlock()
		if l.value == nil {
			return read(newValue())
		}
		return read(l.value)
	}
	err := engine.View(ctx, engine.Ref{Engine: l.engine, Key: key}, read)
	if l.isSingle && errors.Is(err, engine.ErrClosed) {
		counts := l.engine.Census(func(_ engine.Key, v engine.Value) { err = read(v.(*Value)) })
		if counts[Kind] == 0 {
			err = read(newValue())
		}
	}
	return err
}

// lock starts a write to a bare stream, unless it fails.
func (l *local) lock() error {
	l.mu.Lock()
	if l.closed {
		l.mu.Unlock()
		return ErrClosed
	}
	if l.value == nil {
		l.value = newValue()
	}
	return nil
}

// A pointer is the operation *O.
type pointer[O any] interface {
	*O
	engine.Op
}

// write makes op, whose Run method is run. Passing both keeps a bare stream's op off the heap.
func write[O any, P pointer[O]](ctx context.Context, l *local, key engine.Key, op P, run func(*Value) error) error {
	if l.engine != nil {
		return l.explain(writeCopy(ctx, l.engine, key, op))
	}
	if err := l.lock(); err != nil {
		return err
	}
	defer l.mu.Unlock()
	return run(l.value)
}

// writeCopy gives a home a copy of op, and takes the results back if it succeeds.
func writeCopy[O any, P pointer[O]](ctx context.Context, to engine.Writer, key engine.Key, op P) error {
	sent := P(new(*op))
	engine.HeadOf(sent).Key = key
	err := to.Write(ctx, sent)
	if err == nil {
		*op = *sent
	}
	return err
}

// explain puts an engine's error in the terms of a stream with a file of its own.
func (l *local) explain(err error) error {
	if err == nil || !l.isSingle {
		return err
	}
	if refusal, ok := errors.AsType[*engine.OpError](err); ok {
		return refusal.Err
	}
	switch {
	case errors.Is(err, engine.ErrClosed):
		return ErrClosed
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return err
	}
	return fmt.Errorf("stream: the journal: %w", err)
}

func (l *local) Len(ctx context.Context, key engine.Key) (n int, err error) {
	err = l.view(ctx, key, func(v *Value) error {
		n = v.Len()
		return nil
	})
	return n, err
}

func (l *local) LastID(ctx context.Context, key engine.Key) (id streamcore.ID, err error) {
	err = l.view(ctx, key, func(v *Value) error {
		id = v.core.LastID()
		return nil
	})
	return id, err
}

// LongRead is the most entries that a read takes under the lock. One that turns out to be
// longer goes on in a clone, so that writers need not wait for it.
const LongRead = 1024

// firstTry returns how many of count entries to read under the lock.
func firstTry(count int) int {
	if count <= 0 || count > LongRead {
		return LongRead
	}
	return count
}

func (l *local) Range(ctx context.Context, key engine.Key, q RangeQuery) (found []streamcore.Entry, err error) {
	var frozen *streamcore.Stream
	err = l.view(ctx, key, func(v *Value) error {
		found = q.read(v.core, firstTry(q.Count))
		if len(found) == LongRead && q.Count != LongRead {
			frozen = v.clone((*streamcore.Stream).CloneEntries)
		}
		return nil
	})
	if frozen == nil {
		return found, err
	}
	return q.readOn(ctx, frozen, found)
}

// readOn adds the rest of q's entries to those found, a page at a time.
func (q RangeQuery) readOn(ctx context.Context, c *streamcore.Stream, found []streamcore.Entry) ([]streamcore.Entry, error) {
	for len(found) != q.Count {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		var more bool
		if last := found[len(found)-1].ID; q.Reverse {
			q.End, more = last.Prev()
		} else {
			q.Start, more = last.Next()
		}
		page := q.read(c, firstTry(max(q.Count, 0)-len(found)))
		if !more || len(page) == 0 {
			break
		}
		found = append(found, page...)
	}
	return found, nil
}

func (l *local) Info(ctx context.Context, key engine.Key) (info Info, err error) {
	err = l.view(ctx, key, func(v *Value) error {
		info = infoOf(v.core)
		return nil
	})
	return info, err
}

func (l *local) GroupInfo(ctx context.Context, key engine.Key, group string) (info GroupInfo, err error) {
	err = l.view(ctx, key, func(v *Value) error {
		g, err := v.group(group)
		if err == nil {
			info = groupInfoOf(g)
		}
		return err
	})
	return info, err
}

func (l *local) Pending(ctx context.Context, key engine.Key, q PendingQuery) (found []streamcore.Pending, err error) {
	var frozen *streamcore.Stream
	err = l.view(ctx, key, func(v *Value) error {
		g, err := v.group(q.Group)
		if err != nil {
			return err
		}
		mayBeLong := q.MinIdle > 0 || firstTry(q.Count) != q.Count
		if mayBeLong && g.NumPending() > max(LongRead, g.NumConsumers()) {
			frozen = v.clone((*streamcore.Stream).Clone)
		} else {
			found = q.read(g)
		}
		return nil
	})
	if frozen != nil {
		found = q.read(frozen.Group(q.Group))
	}
	return found, err
}

func (l *local) Pull(ctx context.Context, key engine.Key) (*streamcore.Stream, error) {
	return l.freeze(ctx, key, (*streamcore.Stream).Clone)
}

func (l *local) freeze(ctx context.Context, key engine.Key, clone func(*streamcore.Stream) *streamcore.Stream) (c *streamcore.Stream, err error) {
	err = l.view(ctx, key, func(v *Value) error {
		c = v.clone(clone)
		return nil
	})
	return c, err
}
