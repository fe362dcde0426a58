// Devices shows a stream surviving a dead worker and a restart.
//
// Devices report events to a journal. One worker dies holding some, and two
// others take those over as they share the rest. The program then stops with
// work left undone, opens the journal again, and finishes.
//
//	go run ./examples/devices
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/footfall/footfall/stream"
)

const (
	devices       = 5
	eventsEach    = 20
	total         = devices * eventsEach
	beforeRestart = 70 // events handled when the first run stops
	batch         = 3  // events that a worker takes at once
	workTime      = 20 * time.Millisecond
)

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer) error {
	dir, err := os.MkdirTemp("", "devices")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "events.journal")
	p := &plant{out: log.New(w, "", 0), handled: map[stream.ID]bool{}}

	err = withStream(path, func(s *stream.Stream) error {
		if err := report(s); err != nil {
			return err
		}
		p.out.Printf("%d devices reported %d events", devices, s.Len())
		if err := p.takeAndDie(s, "worker-3"); err != nil {
			return err
		}
		return p.work(ctx, s, beforeRestart)
	})
	if err != nil {
		return err
	}

	return withStream(path, func(s *stream.Stream) error {
		if err := p.status("restarted", s); err != nil {
			return err
		}
		if err := p.work(ctx, s, total); err != nil {
			return err
		}
		missing := 0
		for e := range s.All() {
			if !p.handled[e.ID] {
				missing++
			}
		}
		p.out.Printf("%d events handled, %d missing", len(p.handled), missing)
		return nil
	})
}

func withStream(path string, use func(*stream.Stream) error) error {
	s, err := stream.Open(path, stream.Config{})
	if err != nil {
		return err
	}
	return errors.Join(use(s), s.Close())
}

// report has all the devices send their events at once.
func report(s *stream.Stream) error {
	var wg sync.WaitGroup
	errs := make([]error, devices)
	for d := range devices {
		wg.Go(func() {
			for n := 0; n < eventsEach && errs[d] == nil; n++ {
				_, errs[d] = s.Add("device", fmt.Sprint("sensor-", d+1), "reading", fmt.Sprint(n+1))
			}
		})
	}
	wg.Wait()
	return errors.Join(errs...)
}

// A plant stands for whatever the events act on, which outlives a restart.
type plant struct {
	out     *log.Logger
	mu      sync.Mutex
	handled map[stream.ID]bool
}

// record is idempotent, since an event can be delivered more than once. It
// returns how many different events have been handled.
func (p *plant) record(d stream.Delivery) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.handled[d.ID] = true
	return len(p.handled)
}

// takeAndDie leaves what a killed worker does: events that it took and never acknowledged.
func (p *plant) takeAndDie(s *stream.Stream, name string) error {
	workers := s.Group("workers")
	if err := workers.Create(stream.Position{}); err != nil {
		return err
	}
	taken, err := workers.Read(name, stream.ReadOptions{Count: batch})
	if err == nil {
		p.out.Printf("%s died, holding %d events", name, len(taken))
	}
	return err
}

// work runs two workers until goal events have been handled.
func (p *plant) work(ctx context.Context, s *stream.Stream, goal int) error {
	ctx, stopAll := context.WithCancel(ctx)
	defer stopAll()
	var wg sync.WaitGroup
	errs := make([]error, 2)
	for i := range errs {
		name := fmt.Sprint("worker-", i+1)
		worker := stream.Consumer{Name: name, Batch: batch, ClaimAfter: 15 * workTime}
		worker.Handle = func(_ context.Context, d stream.Delivery) error {
			if d.Count > 1 {
				p.out.Printf("%s picked up %s reading %s", name, d.Fields.Get("device"), d.Fields.Get("reading"))
			}
			time.Sleep(workTime)
			if p.record(d) >= goal {
				stopAll()
			}
			return nil
		}
		wg.Go(func() {
			err := s.Group("workers").Consume(ctx, worker)
			if !errors.Is(err, context.Canceled) {
				errs[i] = err
				stopAll()
			}
		})
	}
	wg.Wait()
	return errors.Join(append(errs, p.status("stopped", s))...)
}

func (p *plant) status(when string, s *stream.Stream) error {
	info, err := s.Group("workers").Info()
	if err == nil {
		p.out.Printf("%s with %d events pending and %d unread", when, info.Pending, len(s.Read(info.LastID, 0)))
	}
	return err
}
