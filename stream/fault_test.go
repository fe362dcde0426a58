package stream

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/footfall/footfall/internal/testkit/faultfs"
)

const fakePath = "/events"

func openFake(t *testing.T, disk *faultfs.FS, c Config) *Stream {
	t.Helper()
	s, err := openOn(disk, fakePath, c)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// failing makes each call of op fail, for as long as when says so.
func failing(disk *faultfs.FS, op string, when func() bool) {
	disk.Before(func(c faultfs.Call) error {
		if c.Op == op && when() {
			return faultfs.ErrInjected
		}
		return nil
	})
}

func TestFailedWritesChangeNothing(t *testing.T) {
	for _, op := range []string{"WriteAt", "Sync"} {
		disk := faultfs.New()
		s := openFake(t, disk, stoppedClock)
		g, id := sample(t, s).Group("g"), ID{6, 0}
		before := ok(s.MarshalBinary())
		failing(disk, op, func() bool { return true })
		for i, err := range []error{
			errOf(s.Add("k", "v")), errOf(s.Trim(MaxLen(0), KeepRef)), errOf(s.Delete(id)), s.SetID(ID{99, 0}, SetIDOptions{}),
			s.Group("new").Create(Position{}), g.SetID(Position{}), errOf(g.Destroy()),
			errOf(g.CreateConsumer("new")), errOf(g.DeleteConsumer("a")),
			errOf(g.Read("a", ReadOptions{})), errOf(g.ReadWait(t.Context(), "a", ReadOptions{})), errOf(g.ReadPending("b", ID{}, 0)),
			errOf(g.Ack(id)), errOf(g.AckDelete(KeepRef, id)),
			errOf(g.Claim("a", ClaimOptions{}, id)), errOf(g.AutoClaim("a", AutoClaimOptions{})),
			s.UnmarshalBinary(ok(new(Stream).MarshalBinary())),
		} {
			if !errors.Is(err, faultfs.ErrInjected) {
				t.Errorf("%s fails, and write %d got error %v", op, i, err)
			}
		}
		wantEqual(t, ok(s.MarshalBinary()), before)
		wantEqual(t, stateOf(openFake(t, disk.Kill(), Config{})), sampleState())
	}
}

// Writers build on each other's changes before those are known to be safe.
func TestConcurrentWritersOnAFlakyDisk(t *testing.T) {
	disk := faultfs.New()
	s := openFake(t, disk, stoppedClock)
	g := s.Group("g")
	must(t, g.Create(Position{}))
	var writes atomic.Int64
	failing(disk, "WriteAt", func() bool { return writes.Add(1)%7 == 0 })

	var mu sync.Mutex
	added, held, failures := map[string]bool{}, map[ID]bool{}, 0
	var wg sync.WaitGroup
	for w := range 8 {
		wg.Go(func() {
			for i := range 100 {
				name := fmt.Sprint(w, "/", i)
				_, addErr := s.Add("name", name, "bulk", kilobyte)
				read, _ := g.Read(fmt.Sprint(w), ReadOptions{Count: 1})
				mu.Lock()
				if addErr == nil {
					added[name] = true
				} else {
					failures++
				}
				for _, d := range read {
					held[d.ID] = true
				}
				mu.Unlock()
			}
		})
	}
	wg.Wait()

	inStream, pending := map[string]bool{}, map[ID]bool{}
	for e := range s.All() {
		inStream[e.Fields.Get("name")] = true
	}
	for _, p := range ok(g.Pending(PendingQuery{})) {
		pending[p.ID] = true
	}
	wantEqual(t, inStream, added)
	wantEqual(t, pending, held)
	wantEqual(t, stateOf(openFake(t, disk.PowerCut(nil), Config{})), stateOf(s))
	if failures == 0 || len(added) == 0 {
		t.Errorf("%d adds failed and %d succeeded, want some of each", failures, len(added))
	}
}

// Writes that fail together are withdrawn one by one. In between, those that are left make no
// sense: here one would trim away entries that were never added.
func TestNoWriteBuildsOnWhatIsLeftOfAFailedSync(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so the first writer goes on before the second wakes
	disk := faultfs.New()
	s := openFake(t, disk, stoppedClock)
	var second sync.WaitGroup
	startSecond := sync.OnceFunc(func() {
		second.Go(func() { wantErr(t, errOf(s.AddWith(AddOptions{Trim: MaxLen(0)}, "k", "v")), faultfs.ErrInjected) })
		time.Sleep(20 * time.Millisecond)
	})
	failing(disk, "WriteAt", func() bool {
		startSecond()
		return true
	})
	wantErr(t, errOf(s.Add("k", "v")), faultfs.ErrInjected)
	wantErr(t, errOf(s.AddWith(AddOptions{Trim: MaxAge(time.Hour)}, "k", "v")), faultfs.ErrInjected)
	second.Wait()
	wantEqual(t, s.Len(), 0)
}

// The model is the same history on a stream in memory.
func TestPowerCutAtEveryCall(t *testing.T) {
	disk, rng := faultfs.New(), rand.New(rand.NewPCG(1, 1))
	s, model := openFake(t, disk, stoppedClock), New(stoppedClock)
	var cuts []*faultfs.FS
	disk.Before(func(faultfs.Call) error {
		cuts = append(cuts, disk.PowerCut(rng))
		return nil
	})
	onDisk, inMemory := newHistory(3, s), newHistory(3, model)
	for step := range 120 {
		before := stateOf(model)
		inMemory.next()
		onDisk.next()
		if step%40 == 20 {
			must(t, s.Compact(t.Context()))
		}
		after := stateOf(model)
		for _, cut := range cuts {
			if got := stateOf(openFake(t, cut, Config{})); !cmp.Equal(got, before) {
				wantEqual(t, got, after)
			}
		}
		cuts = nil
		wantEqual(t, stateOf(openFake(t, disk.PowerCut(nil), Config{})), after)
	}
}

// holdSyncs makes every sync wait until release is called. Entered is closed
// by the first.
func holdSyncs(disk *faultfs.FS) (entered chan struct{}, syncs *atomic.Int64, release func()) {
	entered, syncs = make(chan struct{}), new(atomic.Int64)
	gate := make(chan struct{})
	disk.Before(func(c faultfs.Call) error {
		if c.Op == "Sync" && syncs.Add(1) == 1 {
			close(entered)
		}
		if c.Op == "Sync" {
			<-gate
		}
		return nil
	})
	return entered, syncs, sync.OnceFunc(func() { close(gate) })
}

func TestWritersShareASync(t *testing.T) {
	const writers = 64
	disk := faultfs.New()
	var started atomic.Int64
	s := openFake(t, disk, Config{Now: func() time.Time { started.Add(1); return epoch }})
	_, syncs, release := holdSyncs(disk)
	var wg sync.WaitGroup
	for range writers {
		wg.Go(func() { ok(s.Add("k", "v")) })
	}
	for started.Load() < writers {
		time.Sleep(time.Millisecond)
	}
	time.Sleep(20 * time.Millisecond) // for the last to join the queue
	wantEqual(t, s.Len(), 0)
	release()
	wg.Wait()
	if n := syncs.Load(); n > writers/8 {
		t.Errorf("%d writers made %d syncs", writers, n)
	}
}

func TestNoAnswerRestsOnAnUnsyncedWrite(t *testing.T) {
	disk := faultfs.New()
	s := openFake(t, disk, Config{})
	entered, _, release := holdSyncs(disk)
	defer release()
	var released atomic.Bool
	var wg sync.WaitGroup
	wg.Go(func() { fill(s, 1) })
	<-entered
	for name, call := range map[string]func(){
		"a refused add":   func() { _, _ = s.AddWith(AddOptions{ID: Exactly(ID{1, 0})}, "k", "v") },
		"a futile delete": func() { ok(s.Delete(ID{2, 0})) },
		"ReadWait":        func() { ok(s.ReadWait(t.Context(), ID{}, 0)) },
	} {
		wg.Go(func() {
			call()
			if !released.Load() {
				t.Errorf("%s returned before the sync", name)
			}
		})
	}
	time.Sleep(20 * time.Millisecond) // for them to return in, if they are going to
	released.Store(true)
	release()
	wg.Wait()
}

func TestFullJournalCanBeTrimmed(t *testing.T) {
	disk := faultfs.New()
	disk.Limit(200 << 10)
	s := openFake(t, disk, Config{})
	var err error
	for err == nil {
		_, err = s.Add("k", kilobyte)
	}
	wantErr(t, err, faultfs.ErrFull)
	ok(s.Trim(MaxLen(10), KeepRef))
	ok(s.Add("k", kilobyte))
	wantEqual(t, openFake(t, disk.PowerCut(nil), Config{}).Len(), 11)
}

func TestCompactionWithNoDescriptorsLeft(t *testing.T) {
	disk := faultfs.New()
	s := fill(openFake(t, disk, Config{}), 1)
	failing(disk, "Open", func() bool { return true })
	wantErr(t, s.Compact(t.Context()), faultfs.ErrInjected)
	fill(s, 1)
	wantEqual(t, openFake(t, disk.PowerCut(nil), Config{}).Len(), 2)
}

// The reader is held back until the destroy has been undone.
func TestFailedDestroyIsNotNewsOfAMissingGroup(t *testing.T) {
	disk := faultfs.New()
	var slow atomic.Bool
	undone := make(chan struct{})
	s := openFake(t, disk, Config{Now: func() time.Time {
		if slow.Load() {
			<-undone // the reader reads the clock before it looks again
		}
		return epoch
	}})
	g := s.Group("g")
	must(t, g.Create(Position{}))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	result := make(chan error)
	go func() { result <- oneEntry(g.ReadWait(ctx, "c", ReadOptions{})) }()
	for len(ok(g.Info()).Consumers) == 0 {
		time.Sleep(time.Millisecond)
	}
	must(t, s.Sync())

	slow.Store(true)
	failing(disk, "WriteAt", slow.Load)
	wantErr(t, errOf(g.Destroy()), faultfs.ErrInjected)
	slow.Store(false)
	close(undone)
	fill(s, 1)
	must(t, <-result)
}
