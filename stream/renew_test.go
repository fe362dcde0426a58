package stream

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// twoWorkers runs c for an hour under the name "a", and a moment later under "b".
func twoWorkers(t *testing.T, g Group, c Consumer, handleAs func(name string) func(context.Context, Delivery) error) {
	var wg sync.WaitGroup
	for _, name := range []string{"a", "b"} {
		c.Name, c.Handle = name, handleAs(name)
		worker := c
		wg.Go(func() { consumeFor(t, time.Hour, g, worker) })
		synctest.Wait()
	}
	wg.Wait()
}

func TestHealthyWorkersRunEachJobOnce(t *testing.T) {
	for name, c := range map[string]struct {
		jobs     int
		each     time.Duration
		consumer Consumer
	}{
		"a long batch":              {100, time.Second, Consumer{Batch: 100}},
		"jobs of nearly ClaimAfter": {10, 26 * time.Second, Consumer{Batch: 100}},
		"a long job":                {1, 3 * time.Minute, Consumer{RenewFor: 5 * time.Minute}},
		"a batch of long jobs":      {5, 3 * time.Minute, Consumer{Batch: 5, RenewFor: 5 * time.Minute}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := fill(new(Stream), c.jobs).Group("g")
				var deliveries atomic.Int64
				twoWorkers(t, g, c.consumer, func(string) func(context.Context, Delivery) error {
					return func(_ context.Context, d Delivery) error {
						deliveries.Add(d.Count)
						time.Sleep(c.each)
						return nil
					}
				})
				wantEqual(t, []int{int(deliveries.Load()), ok(g.Info()).Pending}, []int{c.jobs, 0})
			})
		})
	}
}

// Worker a takes both entries and is stuck on the first. Worker b looks for idle
// entries every 15 seconds.
func TestStuckWorkerLosesItsEntries(t *testing.T) {
	hang := func() { time.Sleep(10 * time.Minute) }
	die := func() { time.Sleep(10 * time.Second); runtime.Goexit() }
	for name, c := range map[string]struct {
		stuck    func()
		renewFor time.Duration
		movesAt  string
	}{
		"hung":               {hang, 0, "30s"},
		"hung, and renewing": {hang, 58 * time.Second, "1m30s"}, // last renewed at 57s
		"dead, and renewing": {die, time.Hour, "45s"},           // at 9s
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g, tr := fill(new(Stream), 2).Group("g"), trace{start: time.Now()}
				twoWorkers(t, g, Consumer{Batch: 2, RenewFor: c.renewFor}, func(name string) func(context.Context, Delivery) error {
					return tr.handler(name, func(Delivery) error {
						if name == "a" {
							c.stuck()
						}
						return nil
					})
				})
				wantEqual(t, tr.lines, []string{"0s a 1-0 #1", c.movesAt + " b 1-0 #2", c.movesAt + " b 2-0 #2"})
			})
		})
	}
}

func TestTrimmedBatchIsStillHandled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, handled := fill(new(Stream), 10), 0
		consumeFor(t, time.Hour, s.Group("g"), Consumer{Name: "me", Batch: 10, Handle: func(context.Context, Delivery) error {
			ok(s.Trim(MaxLen(0), KeepRef))
			time.Sleep(10 * time.Second)
			handled++
			return nil
		}})
		wantEqual(t, handled, 10)
	})
}

func TestRemovedConsumerComesBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, tr := new(Stream), trace{start: time.Now()}
		g := s.Group("g")
		go g.Consume(t.Context(), Consumer{Name: "slow", ClaimAfter: time.Hour, Handle: tr.handler("slow", succeed)}) //nolint:errcheck // it ends with the test
		consumeFor(t, 2*time.Minute, g, Consumer{Name: "tidy", RemoveIdleAfter: time.Minute, Handle: tr.handler("tidy", succeed)})
		wantEqual(t, convert(ok(g.Info()).Consumers, func(c ConsumerInfo) string { return c.Name }), []string{"tidy"})
		fill(s, 1)
		synctest.Wait()
		wantEqual(t, tr.lines, []string{"2m0s slow 1-0 #1"})
	})
}
