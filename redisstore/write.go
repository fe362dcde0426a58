package redisstore

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// A step is an operation as Redis makes it. Most are some commands, which can join any
// transaction in their slot. The rest take round trips of their own.
type step struct {
	*wire.Trip // the commands, each of which has its keys in one slot
	ctx        context.Context
	index      int // of the operation, in its write
	space      engine.Space

	frees   bool              // the commands only remove, so a full server should run them
	results []func() error    // these read the replies
	explain func(error) error // if not nil, it turns a refusal into the error that memory gives

	alone func() error // in place of commands
}

// then has read fill in the operation's results from the reply to cmd.
func (w *step) then(cmd *redis.Cmd, read func(wire.Reply)) {
	w.thenCheck(cmd, func(r wire.Reply) error {
		read(r)
		return nil
	})
}

// thenCheck is then, for a reply that can refuse the operation.
func (w *step) thenCheck(cmd *redis.Cmd, read func(wire.Reply) error) {
	w.results = append(w.results, func() error {
		r := wire.ReplyOf(cmd)
		if err := read(r); r.Err() == nil {
			return err
		}
		return r.Err()
	})
}

// flag sets a result to whether the reply to cmd is above zero.
func (w *step) flag(result *bool, cmd *redis.Cmd) {
	w.then(cmd, func(r wire.Reply) { *result = r.Int() > 0 })
}

func (w *step) fail(err error) error {
	if err == nil {
		return nil
	}
	if w.explain != nil {
		err = w.explain(err)
	}
	return &engine.OpError{Index: w.index, Err: err}
}

var errSpansSlots = errors.New("the batch's keys lie in several slots of the cluster, so it cannot be one transaction: " +
	"use WriteBySlot, or a Sub whose prefix has a hash tag, such as \"{acme}\"")

func (s *server) Write(ctx context.Context, ops ...engine.Op) error {
	if len(ops) == 1 {
		return s.WriteBySlot(ctx, ops...)
	}
	steps, err := s.steps(ctx, ops)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(steps, isAlone); i >= 0 {
		return steps[i].fail(errSpansSlots)
	}
	cmds := commandsOf(steps)
	keys := make([]string, len(cmds))
	for i, cmd := range cmds {
		keys[i] = wire.KeyOf(cmd)
	}
	if !s.client.Together(keys...) {
		return errSpansSlots
	}
	err = s.client.Transact(ctx, cmds...)
	if wire.RefusedWith(err, "CROSSSLOT") {
		return errSpansSlots
	}
	return finish(steps, err)
}

func (s *server) WriteBySlot(ctx context.Context, ops ...engine.Op) error {
	for done := 0; ; {
		hasSlots := s.client.HasSlots()
		steps, err := s.steps(ctx, ops)
		for err == nil && done < len(steps) {
			var n int
			if n, err = s.runNext(ctx, steps[done:], hasSlots); err == nil {
				done += n
			}
		}
		// A plain client may have turned out to be of a cluster, which has run nothing.
		if hasSlots || !wire.RefusedWith(err, "CROSSSLOT") {
			return err
		}
	}
}

// runNext runs the first step, and as many after it as can go in the same round trip.
func (s *server) runNext(ctx context.Context, steps []*step, hasSlots bool) (n int, err error) {
	if first := steps[0]; isAlone(first) {
		return 1, first.fail(first.alone())
	}
	if i := slices.IndexFunc(steps, isAlone); i >= 0 {
		steps = steps[:i]
	}
	cmds := commandsOf(steps)
	if len(steps) == 1 && len(cmds) == 1 {
		return 1, finish(steps, s.client.SendOnce(ctx, cmds...))
	}
	if hasSlots {
		err = s.client.TransactEach(ctx, cmds...)
	} else {
		err = s.client.Transact(ctx, cmds...)
	}
	if wire.RefusedWith(err, "OOM") && len(steps) == 1 && steps[0].frees {
		err = s.client.SendOnce(ctx, cmds...)
	}
	return len(steps), finish(steps, err)
}

func (s *server) steps(ctx context.Context, ops []engine.Op) ([]*step, error) {
	if err := s.client.Ready(ctx); err != nil {
		return nil, err
	}
	steps := make([]*step, len(ops))
	for i, op := range ops {
		steps[i] = &step{Trip: wire.NewTrip(ctx), ctx: ctx, index: i, space: engine.HeadOf(op).Key.Space}
		if !s.plan(steps[i], op) {
			return nil, steps[i].fail(fmt.Errorf("%w: %T on Redis", errors.ErrUnsupported, op))
		}
	}
	return steps, nil
}

func isAlone(w *step) bool { return w.alone != nil }

func commandsOf(steps []*step) (cmds []redis.Cmder) {
	for _, w := range steps {
		cmds = append(cmds, w.Cmds...)
	}
	return cmds
}

// finish takes the outcome of sending some steps. It reads their results, or finds which one
// the server refused.
func finish(steps []*step, err error) error {
	refusal, refused := errors.AsType[redis.Error](err)
	for _, w := range steps {
		if refused && slices.ContainsFunc(w.Cmds, func(cmd redis.Cmder) bool { return errors.Is(cmd.Err(), refusal) }) {
			return w.fail(err)
		}
	}
	if err != nil {
		return err
	}
	for _, w := range steps {
		for _, read := range w.results {
			if err := read(); err != nil {
				return w.fail(err)
			}
		}
	}
	return nil
}
