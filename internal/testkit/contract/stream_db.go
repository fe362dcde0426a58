package contract

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/stream"
)

// An outcome is what a call returned.
type outcome struct {
	result any
	err    error
}

func outcomeOf[T any](result T, err error) outcome { return outcome{result, err} }

func sameOutcome(t *testing.T, what string, got, want outcome) {
	t.Helper()
	if want.err == nil {
		allAre(t, nil, got.err)
		sameInStream(t, what, got.result, want.result)
		return
	}
	for _, known := range []error{stream.ErrID, stream.ErrOrder, stream.ErrNoGroup, stream.ErrGroupExists} {
		if errors.Is(got.err, known) != errors.Is(want.err, known) {
			t.Fatalf("%s: got error %v, want %v", what, got.err, want.err)
		}
	}
}

func withoutIdle(pending []stream.Pending, err error) outcome {
	for i := range pending {
		pending[i].Idle = 0
	}
	return outcome{pending, err}
}

// streamLikePlain makes random calls beside a plain stream, which its own tests hold to Redis.
func streamLikePlain(t *testing.T, h Home) {
	ctx, rng, db, model := t.Context(), Rand(t), h.New(t, nil), new(stream.Stream)
	for step := range 600 {
		if step%150 == 149 {
			db = h.Reopen(t, db)
		}
		s, group, consumer, count := db.Stream("s"), names[rng.IntN(2)], names[2+rng.IntN(2)], rng.IntN(4)
		g, m := s.Group(group), model.Group(group)
		last := model.LastID().Ms
		near := stream.ID{Ms: last - rng.Uint64N(min(last+1, 8))}
		same := func(call string, got, want outcome) { sameOutcome(t, fmt.Sprint(call, " at step ", step), got, want) }
		switch rng.IntN(20) {
		default:
			o := stream.AddOptions{ID: stream.Exactly(stream.ID{Ms: last + uint64(count)})}
			o.Trim = []stream.Threshold{{}, {}, stream.MaxLen(12), stream.MinID(stream.ID{Ms: near.Ms / 2})}[rng.IntN(4)]
			same("AddWith", outcomeOf(s.AddWith(ctx, o, "k", consumer)), outcomeOf(model.AddWith(o, "k", consumer)))
		case 0:
			same("Delete", outcomeOf(s.Delete(ctx, near)), outcomeOf(model.Delete(near)))
		case 1:
			same("Create", outcome{err: g.Create(ctx, stream.Position{})}, outcome{err: m.Create(stream.Position{})})
		case 2:
			p := stream.Position{After: near}
			same("SetID", outcome{err: g.SetID(ctx, p)}, outcome{err: m.SetID(p)})
		case 3, 4:
			o := stream.ReadOptions{Count: count}
			same("Read", outcomeOf(g.Read(ctx, consumer, o)), outcomeOf(m.Read(consumer, o)))
		case 5:
			same("ReadPending", outcomeOf(g.ReadPending(ctx, consumer, near, count)), outcomeOf(m.ReadPending(consumer, near, count)))
		case 6:
			same("Ack", outcomeOf(g.Ack(ctx, near)), outcomeOf(m.Ack(near)))
		case 7:
			same("Claim", outcomeOf(g.Claim(ctx, consumer, stream.ClaimOptions{}, near)), outcomeOf(m.Claim(consumer, stream.ClaimOptions{}, near)))
		case 8:
			o := stream.AutoClaimOptions{Count: count}
			same("AutoClaim", outcomeOf(g.AutoClaim(ctx, consumer, o)), outcomeOf(m.AutoClaim(consumer, o)))
		case 9:
			same("CreateConsumer", outcomeOf(g.CreateConsumer(ctx, "new")), outcomeOf(m.CreateConsumer("new")))
			same("DeleteConsumer", outcomeOf(g.DeleteConsumer(ctx, consumer)), outcomeOf(m.DeleteConsumer(consumer)))
		case 10:
			if count == 0 {
				same("Destroy", outcomeOf(g.Destroy(ctx)), outcomeOf(m.Destroy()))
			}
		case 11:
			same("RevRange", outcomeOf(s.RevRange(ctx, near, stream.ID{}, count)), outcomeOf(model.RevRange(near, stream.ID{}, count), nil))
			same("Read", outcomeOf(s.Read(ctx, near, count)), outcomeOf(model.Read(near, count), nil))
		}
		same("Pending", withoutIdle(g.Pending(ctx, stream.PendingQuery{})), withoutIdle(m.Pending(stream.PendingQuery{})))
		same("LastID", outcomeOf(s.LastID(ctx)), outcomeOf(model.LastID(), nil))
	}
	var all []stream.Entry
	for e, err := range db.Stream("s").All(ctx) {
		all = append(all, Must(e, err))
	}
	sameInStream(t, "All", all, slices.Collect(model.All()))
}

func streamBatches(t *testing.T, h Home) {
	ctx, db := t.Context(), h.New(t, nil)
	sub := db.Sub("{acme}")
	jobs, done := sub.Stream("jobs"), sub.Stream("done")
	job, g := addNumbered(t, jobs, 1)[0].ID, jobs.Group("g")
	allAre(t, nil, g.Create(ctx, stream.Position{}), errOf(g.Read(ctx, "c", stream.ReadOptions{})))

	var refused footfall.Batch
	refused.Ack(g, job)
	refused.Append(done, "lonely")
	allAre(t, stream.ErrFields, sub.Write(ctx, &refused))
	if !h.OnRedis {
		refused.Reset()
		refused.Ack(g, job)
		refused.AppendWith(jobs, stream.AddOptions{ID: stream.Exactly(job)}, "k", "v")
		allAre(t, stream.ErrOrder, sub.Write(ctx, &refused))
	}

	var b footfall.Batch
	b.Append(done, "n", "1")
	acked, again := b.Ack(g, job), b.Ack(g, job)
	second := b.Append(done, "n", "2")
	third := b.AppendWith(done, stream.AddOptions{Trim: stream.MaxLen(2)}, "n", "3")
	allAre(t, nil, sub.Write(ctx, &b))
	sameInStream(t, "acknowledged", []int{*acked, *again}, []int{1, 0})

	db = h.Reopen(t, db)
	want := []stream.Entry{{ID: *second, Fields: stream.Fields{"n", "2"}}, {ID: *third, Fields: stream.Fields{"n", "3"}}}
	sameInStream(t, "entries", allEntries(t, db.Sub("{acme}").Stream("done")), want)
	sameInStream(t, "pending", theGroup(t, db.Sub("{acme}").Stream("jobs")).Pending, 0)
	sameInStream(t, "entries outside the Sub", allEntries(t, db.Stream("done")), nil)
}

func streamNames(t *testing.T, h Home) {
	ctx, db, from := t.Context(), h.New(t, nil), new(stream.Stream)
	entry := stream.Entry{ID: Must(from.Add("k", "v")), Fields: stream.Fields{"k", "v"}}
	allAre(t, nil, from.Group("g").Create(stream.Position{}), errOf(from.Group("g").Read("c", stream.ReadOptions{})))
	addNumbered(t, db.Stream("pushed"), 2)
	Must(db.Expire(ctx, "pushed", time.Hour))
	allAre(t, nil, db.PushStream(ctx, "pushed", from))
	Must(from.Add("k", "later"))
	addNumbered(t, db.Stream("emptied"), 1)
	Must(db.Stream("emptied").Trim(ctx, stream.MaxLen(0), stream.KeepRef))
	addNumbered(t, db.Stream("deleted"), 1)
	sameInStream(t, "Delete", Must(db.Delete(ctx, "deleted")), true)
	Must(db.Counter("counter").Add(ctx, 1))
	allAre(t, footfall.ErrWrongType,
		errOf(db.Stream("counter").Add(ctx, "k", "v")), errOf(db.Stream("counter").Len(ctx)), db.PushStream(ctx, "counter", from))

	db = h.Reopen(t, db)
	sameInStream(t, "StreamNames", Must(db.StreamNames(ctx)), []string{"emptied", "pushed"})
	sameInStream(t, "Persist after a push", Must(db.Persist(ctx, "pushed")), false)
	pulled := Must(db.PullStream(ctx, "pushed"))
	sameInStream(t, "pulled", slices.Collect(pulled.All()), []stream.Entry{entry})
	sameInStream(t, "consumers", Must(pulled.Group("g").Info()).Consumers, []stream.ConsumerInfo{{Name: "c", Pending: 1}})
}

// streamWaits ends a stream under two waiting reads. The plain one waits on for its successor.
func streamWaits(t *testing.T, h Home) {
	ctx, cancel := context.WithTimeout(t.Context(), streamPatience)
	defer cancel()
	db := h.New(t, nil)
	for name, end := range map[string]func(string) error{
		"deleted": func(name string) error { return errOf(db.Delete(ctx, name)) },
		"expired": func(name string) error { return errOf(db.Expire(ctx, name, briefClaim)) },
		"pushed":  func(name string) error { return db.PushStream(ctx, name, nil) },
	} {
		s := db.Stream(name)
		allAre(t, nil, s.Group("g").Create(ctx, stream.Position{}))
		grouped, plain := make(chan error, 1), make(chan outcome, 1)
		go func() { grouped <- errOf(s.Group("g").ReadWait(ctx, "c", stream.ReadOptions{})) }()
		go func() { plain <- outcomeOf(s.ReadWait(ctx, stream.ID{}, 0)) }()
		time.Sleep(briefClaim) // for them to fall asleep in
		allAre(t, nil, end(name))
		allAre(t, stream.ErrNoGroup, <-grouped)
		time.Sleep(briefClaim)
		want := addNumbered(t, s, 1)
		sameOutcome(t, name, <-plain, outcome{result: want})
	}

	closed := make(chan error, 2)
	s := db.Stream("closed")
	allAre(t, nil, s.Group("g").Create(ctx, stream.Position{}))
	go func() { closed <- errOf(s.Group("g").ReadWait(ctx, "c", stream.ReadOptions{})) }()
	go func() { closed <- errOf(db.Stream("missing").ReadWait(ctx, stream.ID{}, 0)) }()
	time.Sleep(briefClaim)
	allAre(t, nil, db.Close())
	allAre(t, footfall.ErrClosed, <-closed, <-closed)
}
