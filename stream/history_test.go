package stream

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ok returns v, for a call that the test does not expect to fail.
func ok[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A history makes random calls on a stream, each with the Redis command that
// should have the same effect.
type history struct {
	*rand.Rand
	s        *Stream
	forRedis bool // avoid the calls that differ by design
}

// A call is a command, and our answer in the shape of Redis's reply.
type call struct {
	args  []any
	reply any
	err   error
}

// Redis's clock cannot be set, so entries are either just delivered or long
// idle, and a minimum idle time falls between the two.
const minIdle, longIdle = time.Hour, 2 * time.Hour

var policyNames = []string{"KEEPREF", "DELREF", "ACKED"}

func newHistory(seed uint64, s *Stream) *history {
	return &history{Rand: rand.New(rand.NewPCG(seed, 0)), s: s}
}

func (h *history) oneIn(n int) bool { return h.IntN(n) == 0 }

// id returns an ID in the stream, or near it.
func (h *history) id() ID {
	if all := h.s.Read(ID{}, 0); all != nil && !h.oneIn(4) {
		return all[h.IntN(len(all))].ID
	}
	ms := h.s.LastID().Ms + 2
	return ID{ms - h.Uint64N(min(ms+1, 12)), h.Uint64N(3)}
}

// ids returns a few IDs, pending ones among them, and appends them to args.
func (h *history) ids(g Group, counted bool, args ...any) ([]ID, []any) {
	ids := make([]ID, 1+h.IntN(4))
	if counted {
		args = append(args, "IDS", len(ids))
	}
	pending, _ := g.Pending(PendingQuery{})
	for i := range ids {
		ids[i] = h.id()
		if pending != nil && h.oneIn(2) {
			ids[i] = pending[h.IntN(len(pending))].ID
		}
		args = append(args, ids[i])
	}
	return ids, args
}

func (h *history) threshold(args ...any) (Threshold, Policy, []any) {
	p := Policy(h.IntN(3))
	if h.forRedis && p == Acked && len(h.s.Info().Groups) == 0 {
		p = KeepRef // which is what Redis makes of it
	}
	differs := h.forRedis && p == Acked && h.s.freeze().Nodes() > 1
	if h.oneIn(2) && !differs {
		n := max(h.s.Len()-h.IntN(6), 0)
		return MaxLen(n), p, append(args, "MAXLEN", n, policyNames[p])
	}
	id := h.id()
	return MinID(id), p, append(args, "MINID", id, policyNames[p])
}

func (h *history) position(args ...any) (Position, []any) {
	var p Position
	switch h.IntN(3) {
	case 0:
		p.AtEnd, args = true, append(args, "$")
	case 1:
		p.After = h.id()
		fallthrough
	default:
		args = append(args, p.After)
	}
	if h.oneIn(4) {
		p.EntriesRead = new(h.Int64N(h.s.Info().EntriesAdded + 3))
		args = append(args, "ENTRIESREAD", *p.EntriesRead)
	}
	return p, args
}

func (h *history) add() call {
	var o AddOptions
	args := []any{"XADD", "s"}
	if h.oneIn(10) {
		o.Trim, o.Policy, args = h.threshold(args...)
	}
	switch last := h.s.LastID(); h.IntN(12) {
	case 0:
		o.ID = Exactly(h.id())
	case 1:
		o.ID = NextIn(h.id().Ms)
	case 2:
		o.ID = Exactly(ID{last.Ms + 1, math.MaxUint64 - h.Uint64N(2)})
	default:
		o.ID = NextIn(last.Ms + h.Uint64N(2))
	}
	fields := []string{"a", fmt.Sprint(h.IntN(1000)), "b", strings.Repeat("\x00\xff", h.IntN(100))}
	if h.oneIn(5) {
		fields = append(fields, "", "", "a", "again")[2*h.IntN(4):]
	}
	args = append(args, o.ID)
	for _, f := range fields {
		args = append(args, f)
	}
	id, err := h.s.AddWith(o, fields...)
	return call{args, id, err}
}

func (h *history) next() call {
	switch n := h.IntN(10); {
	case n < 3:
		return h.add()
	case n < 5:
		return h.streamCall()
	}
	return h.groupCall(h.s.Group(fmt.Sprint("g", h.IntN(2))), fmt.Sprint("c", h.IntN(3)))
}

func (h *history) streamCall() call {
	s, count := h.s, 1+h.IntN(150)
	switch h.IntN(8) {
	case 0:
		start, end := h.id(), h.id()
		return call{[]any{"XRANGE", "s", start, end, "COUNT", count}, convert(s.Range(start, end, count), entryReply), nil}
	case 1:
		start, end := h.id(), h.id()
		return call{[]any{"XREVRANGE", "s", end, start, "COUNT", count}, convert(s.RevRange(end, start, count), entryReply), nil}
	case 2, 3:
		after := h.id()
		count %= 4
		return call{[]any{"XREAD", "COUNT", count, "STREAMS", "s", after}, convert(s.Read(after, count), entryReply), nil}
	case 4:
		ids, args := h.ids(s.Group("g0"), false, "XDEL", "s")
		n, err := s.Delete(ids...)
		return call{args, n, err}
	case 5:
		p := Policy(h.IntN(3))
		ids, args := h.ids(s.Group("g0"), true, "XDELEX", "s", policyNames[p])
		outcomes, err := s.DeleteWith(p, ids...)
		return call{args, convert(outcomes, outcomeReply), err}
	case 6:
		t, p, args := h.threshold("XTRIM", "s")
		n, err := s.Trim(t, p)
		return call{args, n, err}
	}
	last, o := h.id(), SetIDOptions{}
	args := []any{"XSETID", "s", last}
	if h.oneIn(2) {
		o.EntriesAdded = new(h.Int64N(s.Info().EntriesAdded + 5))
		args = append(args, "ENTRIESADDED", *o.EntriesAdded)
	}
	if h.oneIn(2) {
		o.MaxDeletedID = h.id()
		args = append(args, "MAXDELETEDID", o.MaxDeletedID)
	}
	return call{args, "OK", s.SetID(last, o)}
}

func (h *history) groupCall(g Group, consumer string) call {
	count, idle := 1+h.IntN(5), time.Duration(h.IntN(2))*minIdle
	switch n := h.IntN(40); {
	case n < 3:
		p, args := h.position("XGROUP", "CREATE", "s", g.name)
		return call{args, "OK", g.Create(p)}
	case n < 5:
		p, args := h.position("XGROUP", "SETID", "s", g.name)
		return call{args, "OK", g.SetID(p)}
	case n < 6 && h.oneIn(3):
		existed, err := g.Destroy()
		return call{[]any{"XGROUP", "DESTROY", "s", g.name}, boolReply(existed), err}
	case n < 7:
		created, err := g.CreateConsumer(consumer)
		return call{[]any{"XGROUP", "CREATECONSUMER", "s", g.name, consumer}, boolReply(created), err}
	case n < 8:
		n, err := g.DeleteConsumer(consumer)
		return call{[]any{"XGROUP", "DELCONSUMER", "s", g.name, consumer}, n, err}
	case n < 18:
		o := ReadOptions{Count: count - 1, NoAck: h.oneIn(5)}
		args := []any{"XREADGROUP", "GROUP", g.name, consumer, "COUNT", o.Count}
		if o.NoAck {
			args = append(args, "NOACK")
		}
		ds, err := g.Read(consumer, o)
		return call{append(args, "STREAMS", "s", ">"), deliveriesReply(ds, false), err}
	case n < 21:
		after := []ID{{}, h.id()}[h.IntN(2)]
		ds, err := g.ReadPending(consumer, after, count-1)
		return call{[]any{"XREADGROUP", "GROUP", g.name, consumer, "COUNT", count - 1, "STREAMS", "s", after}, deliveriesReply(ds, false), err}
	case n < 27:
		p := Policy(h.IntN(3))
		ids, args := h.ids(g, n > 24, "XACK", "s", g.name)
		var reply any
		var err error
		if n > 24 {
			var outcomes []Outcome
			outcomes, err = g.AckDelete(p, ids...)
			args[0], reply = "XACKDEL", convert(outcomes, outcomeReply)
			args = append(args, policyNames[p])
		} else {
			reply, err = g.Ack(ids...)
		}
		if errors.Is(err, ErrNoGroup) { // which Redis does not count as an error
			return call{[]any{"XLEN", "s"}, h.s.Len(), nil}
		}
		return call{args, reply, err}
	case n < 33:
		return h.claim(g, consumer, idle)
	case n < 37:
		o := AutoClaimOptions{MinIdle: idle, Start: []ID{{}, h.id()}[h.IntN(2)], Count: count, JustID: h.oneIn(3)}
		args := []any{"XAUTOCLAIM", "s", g.name, consumer, idle.Milliseconds(), o.Start, "COUNT", count}
		if o.JustID {
			args = append(args, "JUSTID")
		}
		r, err := g.AutoClaim(consumer, o)
		return call{args, []any{r.Next, deliveriesReply(r.Claimed, o.JustID), r.Deleted}, err}
	}
	q := PendingQuery{Start: h.id(), End: ID{h.id().Ms + 1, 0}, Count: count, MinIdle: idle}
	args := []any{"XPENDING", "s", g.name, "IDLE", idle.Milliseconds(), q.Start, q.End, count}
	if h.oneIn(2) {
		q.Consumer, args = consumer, append(args, consumer)
	}
	pending, err := g.Pending(q)
	return call{args, convert(pending, pendingReply), err}
}

func (h *history) claim(g Group, consumer string, idle time.Duration) call {
	o := ClaimOptions{MinIdle: idle, Force: h.oneIn(3), JustID: h.oneIn(3)}
	ids, args := h.ids(g, false, "XCLAIM", "s", g.name, consumer, idle.Milliseconds())
	if o.Force {
		args = append(args, "FORCE")
	}
	if o.JustID {
		args = append(args, "JUSTID")
	}
	if h.oneIn(2) {
		o.DeliveredAt = time.UnixMilli(h.s.now()).Add([]time.Duration{-longIdle, -longIdle, longIdle}[h.IntN(3)])
		args = append(args, "TIME", o.DeliveredAt.UnixMilli())
	}
	if h.oneIn(4) {
		o.Deliveries = new(h.Int64N(5))
		args = append(args, "RETRYCOUNT", *o.Deliveries)
	}
	if h.oneIn(6) {
		o.LastID = h.id()
		args = append(args, "LASTID", o.LastID)
	}
	ds, err := g.Claim(consumer, o, ids...)
	return call{args, deliveriesReply(ds, o.JustID), err}
}

func entryReply(e Entry) any {
	if e.Fields == nil {
		return []any{e.ID, nil}
	}
	return []any{e.ID, e.Fields}
}

func deliveriesReply(ds []Delivery, justID bool) any {
	return convert(ds, func(d Delivery) any {
		if justID && d.Fields == nil {
			return d.ID
		}
		return entryReply(d.Entry)
	})
}

func pendingReply(p Pending) any { return []any{p.ID, p.Consumer, p.Idle > minIdle, p.Deliveries} }
func outcomeReply(o Outcome) int { return int(o) }
func boolReply(b bool) int       { return map[bool]int{true: 1}[b] }
