package stream

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/footfall/footfall/internal/testkit/faultfs"
	"github.com/footfall/footfall/internal/testkit/heap"
)

func TestFailingEntryBacksOff(t *testing.T) {
	for name, c := range map[string]struct {
		consumer    Consumer
		least, most int // tries in an hour
	}{
		"by default":      {Consumer{}, 9, 11},
		"with ClaimAfter": {Consumer{ClaimAfter: 30 * time.Second}, 120, 121},
		"with both":       {Consumer{ClaimAfter: time.Second, MaxBackoff: time.Hour}, 12, 12},
	} {
		synctest.Test(t, func(t *testing.T) {
			g, tr := fill(new(Stream), 1).Group("g"), trace{start: time.Now()}
			twoWorkers(t, g, c.consumer, func(name string) func(context.Context, Delivery) error {
				return tr.handler(name, func(Delivery) error { return errHandler })
			})
			if tries := len(tr.lines); tries < c.least || tries > c.most {
				t.Errorf("%s: %d tries: %q", name, tries, tr.lines)
			}
		})
	}
}

func TestStoppedWorkerGivesUpAnEntryThatIsBackingOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := fill(new(Stream), 1).Group("g")
		consumeFor(t, 20*time.Minute+time.Second, g, Consumer{Name: "a", Handle: func(context.Context, Delivery) error { return errHandler }})
		consumeFor(t, 31*time.Second, g, Consumer{Name: "b", Handle: func(context.Context, Delivery) error { return nil }})
		wantEqual(t, ok(g.Info()).Pending, 0)
	})
}

func TestHandlerErrorIsLogged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log bytes.Buffer
		g := fill(New(Config{Logger: slog.New(slog.NewTextHandler(&log, nil))}), 2).Group("g")
		consumeFor(t, time.Second, g, Consumer{Name: "me", Handle: func(ctx context.Context, d Delivery) error {
			if d.ID.Ms == 1 {
				return errHandler
			}
			<-ctx.Done()
			return ctx.Err() // which is no news
		}})
		_, line, _ := strings.Cut(log.String(), "msg=")
		wantEqual(t, line, `"stream: Handle failed" group=g consumer=me entry=1-0 delivery=1 error="handler failed"`+"\n")
	})
}

func TestBatchSharesItsSyncs(t *testing.T) {
	const entries, perSync = 1000, 25
	synctest.Test(t, func(t *testing.T) {
		disk := faultfs.New()
		g := fill(openFake(t, disk, Config{}), entries).Group("g")
		_, syncs, release := holdSyncs(disk)
		release()
		consumeFor(t, time.Second, g, Consumer{Name: "me", Batch: 100, Handle: func(context.Context, Delivery) error { return nil }})
		info := ok(openFake(t, disk.PowerCut(nil), Config{}).Group("g").Info())
		wantEqual(t, []int64{int64(info.Pending), *info.Lag}, []int64{0, 0})
		t.Logf("%d syncs", syncs.Load())
		if n := syncs.Load(); n > entries/perSync {
			t.Errorf("%d entries took %d syncs", entries, n)
		}
	})
}

func TestSlowHandlerHoldsBackNoAcknowledgement(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := fill(new(Stream), 10).Group("g")
		var worker sync.WaitGroup
		worker.Go(func() {
			consumeFor(t, time.Second, g, Consumer{Name: "me", Batch: 10, Handle: func(ctx context.Context, d Delivery) error {
				if d.ID.Ms == 4 {
					<-ctx.Done()
				}
				return nil
			}})
		})
		time.Sleep(11 * time.Millisecond)
		wantEqual(t, ok(g.Info()).FirstPending, ID{4, 0})
		worker.Wait()
	})
}

func TestKeep(t *testing.T) {
	now := epoch
	s := New(Config{Now: func() time.Time { return now }, Keep: Retention{Limit: MaxAge(48 * time.Hour), DropUnread: true}})
	for range 10 {
		now = now.Add(24 * time.Hour)
		ok(s.Add("k", "v"))
	}
	wantEqual(t, s.Len(), 3)
}

// Bytes allocated stand in for time: a clone allocates for each consumer.
func TestLoneConsumerDoesNotPayForTheOthers(t *testing.T) {
	cost := func(consumers int) uint64 {
		s, _ := openTemp(t, Config{SyncEvery: time.Hour})
		g := s.Group("g")
		must(t, g.Create(Position{}))
		for i := range consumers {
			ok(g.CreateConsumer(fmt.Sprint(i)))
		}
		return uint64(heap.Allocated(func() {
			for range 2000 {
				ok(s.Add("k", "v"))
				ok(g.Ack(ok(g.Read("0", ReadOptions{}))[0].ID))
			}
		}))
	}
	if alone, inACrowd := cost(1), cost(2000); inACrowd > 2*alone {
		t.Errorf("%d bytes alone, and %d among 2,000 consumers", alone, inACrowd)
	}
}
