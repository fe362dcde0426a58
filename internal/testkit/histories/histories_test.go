package histories

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/footfall/footfall"
)

// Few subjects, so that calls collide. Some share a month or an index.
var subjects = []subject{
	userDay{"ann", 1}, userDay{"ann", 2}, userDay{"bo", 1},
	member{"cars", "a"}, member{"cars", "b"}, member{"bikes", "a"},
	log{"jobs"},
	till{"shop"},
}

// model takes each operation's Output for a step.
var model = porcupine.Model{
	Init: func() any { return "" },
	Step: func(state, _, output any) (bool, any) { return output.(step)(state.(string)) },
}

// A history is the calls on each subject. Its clock is a counter, so that no two
// events have the same time.
type history struct {
	clock atomic.Int64
	mu    sync.Mutex
	calls map[subject][]porcupine.Operation
}

func (h *history) record(s subject, call func() step) {
	start := h.clock.Add(1)
	outcome := call()
	end := h.clock.Add(1)

	h.mu.Lock()
	defer h.mu.Unlock()
	h.calls[s] = append(h.calls[s], porcupine.Operation{Call: start, Return: end, Output: outcome})
}

// run opens dir, looks at every subject, and has some clients make random calls
// while checkpoints run back to back.
func (h *history) run(t *testing.T, dir string, c footfall.Config, seed uint64, callsEach int) {
	const clients = 8
	ctx, db := t.Context(), must(footfall.Open(dir, c))
	for _, s := range subjects {
		h.record(s, func() step { return s.look(ctx, db) })
	}

	busy, done := context.WithCancel(ctx)
	var checkpoints, callers sync.WaitGroup
	checkpoints.Go(func() {
		for more := true; more; more = busy.Err() == nil {
			if err := db.Compact(ctx); err != nil {
				t.Error(err)
			}
		}
	})
	for client := range uint64(clients) {
		callers.Go(func() {
			rng := rand.New(rand.NewPCG(seed, client))
			for range callsEach {
				s := subjects[rng.IntN(len(subjects))]
				h.record(s, func() step { return s.call(ctx, db, rng) })
			}
		})
	}
	callers.Wait()
	done()
	checkpoints.Wait()
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
}

// One history spans several openings, so it also holds each to what the last left.
func TestDirectoryIsLinearizable(t *testing.T) {
	for _, syncEvery := range []time.Duration{0, time.Millisecond} {
		t.Run(fmt.Sprint("SyncEvery=", syncEvery), func(t *testing.T) {
			const openings, callsEach = 4, 150
			dir, config := t.TempDir(), footfall.Config{SyncEvery: syncEvery}
			h := history{calls: map[subject][]porcupine.Operation{}}
			for seed := range uint64(openings) {
				h.run(t, dir, config, seed, callsEach)
			}
			h.run(t, dir, config, 0, 0)

			for s, calls := range h.calls {
				if !porcupine.CheckOperations(model, calls) {
					t.Errorf("the %d calls on %#v are not linearizable", len(calls), s)
				}
			}
		})
	}
}

// A read that is made early and reported late stands for a store with a stale cache.
func TestCheckerCatchesAStaleRead(t *testing.T) {
	ctx, rng := t.Context(), rand.New(rand.NewPCG(1, 1))
	for _, s := range subjects {
		db, h := footfall.New(footfall.Config{}), history{calls: map[subject][]porcupine.Operation{}}
		stale := s.look(ctx, db)
		for blank := true; blank; blank, _ = s.look(ctx, db)("") {
			h.record(s, func() step { return s.call(ctx, db, rng) })
		}
		honest := slices.Clone(h.calls[s])
		h.record(s, func() step { return stale })
		if !porcupine.CheckOperations(model, honest) || porcupine.CheckOperations(model, h.calls[s]) {
			t.Errorf("on %#v, the checker does not tell a stale read from an honest history", s)
		}
	}
}
