package stream

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

var errHandler = errors.New("handler failed")

// A trace notes what handlers were given, and when.
type trace struct {
	start time.Time
	mu    sync.Mutex
	lines []string
}

func (tr *trace) handler(name string, result func(Delivery) error) func(context.Context, Delivery) error {
	return func(_ context.Context, d Delivery) error {
		tr.mu.Lock()
		tr.lines = append(tr.lines, fmt.Sprintf("%v %s %v #%d", time.Since(tr.start), name, d.ID, d.Count))
		tr.mu.Unlock()
		return result(d)
	}
}

func succeed(Delivery) error { return nil }

func consumeFor(t *testing.T, d time.Duration, g Group, c Consumer) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), d)
	defer cancel()
	wantErr(t, g.Consume(ctx, c), context.DeadlineExceeded)
}

func TestConsumeResumesThenReadsThenReclaims(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, tr := fill(new(Stream), 5), trace{start: time.Now()}
		g := s.Group("g")
		must(t, g.Create(Position{}))
		ok(g.Read("dead", ReadOptions{Count: 2}))
		ok(g.Read("me", ReadOptions{Count: 2}))
		ok(s.Delete(ID{1, 0}, ID{3, 0}))
		time.AfterFunc(time.Second, func() { fill(s, 1) })

		consumeFor(t, time.Hour, g, Consumer{Name: "me", Handle: tr.handler("handle", succeed)})
		wantEqual(t, tr.lines, []string{"0s handle 4-0 #2", "0s handle 5-0 #1", "1s handle 6-0 #1", "30s handle 2-0 #2"})
		wantEqual(t, ok(g.Info()).Pending, 0)
	})
}

func TestConsumeDeadLetters(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, tr := fill(new(Stream), 3).Group("g"), trace{start: time.Now()}
		failIf := map[bool]error{true: errHandler}
		consumeFor(t, time.Hour, g, Consumer{
			Name: "me", Start: Position{After: ID{1, 0}}, ClaimAfter: time.Second, MaxDeliveries: 2,
			Handle:     tr.handler("handle", func(d Delivery) error { return failIf[d.ID.Ms == 2] }),
			DeadLetter: tr.handler("dead", func(d Delivery) error { return failIf[d.Count == 3] }),
		})
		wantEqual(t, tr.lines, []string{"0s handle 2-0 #1", "0s handle 3-0 #1", "1s handle 2-0 #2", "2s dead 2-0 #3", "3s dead 2-0 #4"})
		wantEqual(t, ok(g.Info()).Pending, 0)
	})
}

func TestEntryThatCrashesSparesItsBatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, tr := fill(new(Stream), 2).Group("g"), trace{start: time.Now()}
		crashOnFirst := func(d Delivery) error {
			if d.ID.Ms == 1 {
				runtime.Goexit()
			}
			return nil
		}
		for range 3 {
			go g.Consume(t.Context(), Consumer{ //nolint:errcheck // it ends with the test
				Name: "me", Batch: 10, MaxDeliveries: 2,
				Handle: tr.handler("handle", crashOnFirst), DeadLetter: tr.handler("dead", succeed),
			})
			synctest.Wait()
		}
		wantEqual(t, tr.lines, []string{"0s handle 1-0 #1", "0s handle 1-0 #2", "0s dead 1-0 #3", "0s handle 2-0 #2"})
	})
}

func TestBusyConsumerStillReclaims(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := fill(new(Stream), 1000).Group("g")
		must(t, g.Create(Position{}))
		ok(g.Read("dead", ReadOptions{Count: 25}))
		consumeFor(t, 99500*time.Millisecond, g, Consumer{Name: "me", Handle: func(context.Context, Delivery) error {
			time.Sleep(time.Second)
			return nil
		}})
		info := ok(g.Info())
		wantEqual(t, []int64{int64(info.Pending), *info.Lag}, []int64{0, 900})
	})
}

func TestConsumeStops(t *testing.T) {
	for want, stop := range map[error]func(Group){
		ErrNoGroup: func(g Group) { ok(g.Destroy()) },
		ErrClosed:  func(g Group) { _ = g.s.Close() },
	} {
		synctest.Test(t, func(t *testing.T) {
			g, tr := new(Stream).Group("g"), trace{start: time.Now()}
			time.AfterFunc(time.Second, func() { stop(g) })
			wantErr(t, g.Consume(t.Context(), Consumer{Name: "me", Handle: tr.handler("handle", succeed)}), want)
			wantEqual(t, time.Since(tr.start), time.Second)
		})
	}
}

func TestEveryEntryIsAcknowledgedThoughConsumersDie(t *testing.T) {
	const producers, consumers, total = 8, 8, 100_000
	synctest.Test(t, func(t *testing.T) {
		s := new(Stream)
		g := s.Group("g")
		handled := make([]atomic.Int32, total)
		var deaths atomic.Int32
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()

		var wg sync.WaitGroup
		for c := range consumers {
			count := 0
			wg.Go(func() {
				err := g.Consume(ctx, Consumer{Name: fmt.Sprint(c), Batch: 16, Handle: func(_ context.Context, d Delivery) error {
					count++
					if c%2 == 1 && count == 100*c {
						deaths.Add(1)
						runtime.Goexit()
					}
					if count%50 == 0 {
						time.Sleep(time.Millisecond) // lets the others have their share
						return errHandler
					}
					handled[ok(strconv.Atoi(d.Fields.Get("n")))].Add(1)
					return nil
				}})
				if !errors.Is(err, context.DeadlineExceeded) {
					t.Error(err)
				}
			})
		}
		for p := range producers {
			wg.Go(func() {
				for n := p; n < total; n += producers {
					ok(s.Add("n", strconv.Itoa(n)))
				}
			})
		}
		wg.Wait()

		for n := range handled {
			if times := handled[n].Load(); times != 1 {
				t.Fatalf("entry %d succeeded %d times", n, times)
			}
		}
		info := ok(g.Info())
		wantEqual(t, []int{s.Len(), info.Pending, int(*info.Lag), int(deaths.Load())}, []int{total, 0, 0, consumers / 2})
	})
}

func TestNoEntryIsDeadLetteredUntried(t *testing.T) {
	// The first run stops at each point in turn where it reads the clock or
	// calls Handle.
	for most := 1; most <= 2; most++ {
		for stopAt := 1; stopAt <= 10; stopAt++ {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), time.Second)
				defer cancel()
				steps := -5 // for fill
				step := func() {
					steps++
					if steps == stopAt {
						cancel()
					}
				}
				g := fill(New(Config{Now: func() time.Time { step(); return time.Now() }}), 5).Group("g")
				tried := map[ID]bool{}
				c := Consumer{
					Name: "me", Batch: 3, MaxDeliveries: most,
					Handle: func(_ context.Context, d Delivery) error {
						step()
						tried[d.ID] = true
						return errHandler
					},
					DeadLetter: func(context.Context, Delivery) error { return nil },
				}
				err := g.Consume(ctx, c)
				wantErr(t, err, ctx.Err())
				consumeFor(t, time.Hour, g, c)
				if len(tried) != 5 {
					t.Errorf("MaxDeliveries %d, stopped at step %d: tried only %v", most, stopAt, tried)
				}
			})
		}
	}
}
