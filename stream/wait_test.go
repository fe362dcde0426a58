package stream

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// Each look at the stream reads the clock once.
func TestAddWakesOneConsumerOfEachGroup(t *testing.T) {
	const groups, consumers, adds = 2, 200, 50
	synctest.Test(t, func(t *testing.T) {
		var looks, handled atomic.Int64
		s := New(Config{Now: func() time.Time { looks.Add(1); return time.Now() }})
		handle := func(context.Context, Delivery) error { handled.Add(1); return nil }
		for i := range groups * consumers {
			go s.Group(fmt.Sprint(i%groups)).Consume(t.Context(), Consumer{Name: fmt.Sprint(i), Handle: handle}) //nolint:errcheck // it ends with the test
		}
		go s.ReadWait(t.Context(), ID{Ms: adds + 1}, 0) //nolint:errcheck // likewise, and no add is for it
		synctest.Wait()
		looks.Store(0)
		for range adds {
			fill(s, 1)
			synctest.Wait()
		}
		// The add; and in each group, the read that finds it and the one after.
		wantEqual(t, []int64{handled.Load(), looks.Load()}, []int64{adds * groups, adds * (1 + 2*groups)})
	})
}

func TestOneWakeReachesEveryReaderThatIsNeeded(t *testing.T) {
	const n = 10
	synctest.Test(t, func(t *testing.T) {
		g := fill(new(Stream), n).Group("g")
		must(t, g.Create(Position{AtEnd: true}))
		var read atomic.Int64
		for range n + 5 {
			go func() {
				ds, _ := g.ReadWait(t.Context(), "c", ReadOptions{Count: 1})
				read.Add(int64(len(ds)))
			}()
		}
		synctest.Wait()
		must(t, g.SetID(Position{}))
		synctest.Wait()
		wantEqual(t, read.Load(), n)
	})
}

func TestReaderThatGivesUpPassesItsWakeOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := new(Stream)
		g := s.Group("g")
		must(t, g.Create(Position{}))
		ctx := &quietContext{Context: t.Context()}
		go g.ReadWait(ctx, "first", ReadOptions{}) //nolint:errcheck // it is cancelled
		synctest.Wait()
		second := make(chan error, 1)
		go func() { second <- oneEntry(g.ReadWait(t.Context(), "second", ReadOptions{})) }()
		synctest.Wait()

		// The add wakes the first reader, whose context has ended by the time that it runs.
		ctx.ended.Store(true)
		fill(s, 1)
		must(t, <-second)
	})
}

// A quietContext ends without waking anybody.
type quietContext struct {
	context.Context
	ended atomic.Bool
}

func (c *quietContext) Err() error {
	if c.ended.Load() {
		return context.Canceled
	}
	return nil
}
