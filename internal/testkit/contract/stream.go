package contract

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/stream"
)

func init() { suites["streams"] = Streams }

// Streams checks a home's streams, on the real clock. The checks wait for what must happen,
// so they do not depend on how fast the machine is.
func Streams(t *testing.T, h Home) {
	for name, check := range map[string]func(*testing.T, *footfall.Stream){
		"empty":              streamEmpty,
		"entries":            streamEntries,
		"bad input":          streamBadInput,
		"acked trim":         streamAckedTrim,
		"consume":            streamConsume,
		"start at the end":   streamStartAtEnd,
		"resume":             streamResume,
		"dead letters":       streamDeadLetters,
		"batch that is lost": streamLostBatch,
		"renewal":            streamRenewal,
		"idle consumers":     streamIdleConsumers,
		"shutdown":           streamShutdown,
		"back-off":           streamBackoff,
		"retention":          streamRetention,
	} {
		t.Run(name, func(t *testing.T) { check(t, h.New(t, nil).Stream("jobs")) })
	}
	for name, check := range map[string]func(*testing.T, Home){
		"like a plain stream": streamLikePlain,
		"batches":             streamBatches,
		"names":               streamNames,
		"waits":               streamWaits,
	} {
		t.Run(name, func(t *testing.T) { check(t, h) })
	}
}

// sameInStream leaves out consumers' times, which no test can set.
func sameInStream[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.IgnoreTypes(time.Time{}), cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// addNumbered adds entries whose field "n" goes from 1 to count.
func addNumbered(t *testing.T, s *footfall.Stream, count int) []stream.Entry {
	var entries []stream.Entry
	for i := range count {
		fields := stream.Fields{"n", fmt.Sprint(i + 1)}
		entries = append(entries, stream.Entry{ID: Must(s.Add(t.Context(), fields...)), Fields: fields})
	}
	return entries
}

func allEntries(t *testing.T, s *footfall.Stream) []stream.Entry {
	return Must(s.Range(t.Context(), stream.ID{}, stream.MaxID(), 0))
}

func streamEmpty(t *testing.T, s *footfall.Stream) {
	ctx := t.Context()
	sameInStream(t, "Len", Must(s.Len(ctx)), 0)
	sameInStream(t, "Range", allEntries(t, s), nil)
	sameInStream(t, "Trim", Must(s.Trim(ctx, stream.MaxLen(0), stream.KeepRef)), 0)
	sameInStream(t, "Trim with Acked", Must(s.Trim(ctx, stream.MaxLen(0), stream.Acked)), 0)
	sameInStream(t, "Info", Must(s.Info(ctx)), stream.Info{})
}

// streamEntries holds the stream to a slice.
func streamEntries(t *testing.T, s *footfall.Stream) {
	ctx, rng := t.Context(), Rand(t)
	var model []stream.Entry
	var want stream.Info
	for range 60 {
		var fields stream.Fields
		for range 2 * (1 + rng.IntN(3)) {
			fields = append(fields, names[rng.IntN(len(names))])
		}
		id := Must(s.Add(ctx, fields...))
		if id.Compare(want.LastID) <= 0 {
			t.Fatalf("%v was added after %v", id, want.LastID)
		}
		model = append(model, stream.Entry{ID: id, Fields: fields})
		want.LastID = id
		want.EntriesAdded++

		from, to, count := rng.IntN(len(model)), rng.IntN(len(model)), rng.IntN(5)-1
		inRange := model[from:max(from, to+1)]
		if count > 0 {
			inRange = inRange[:min(count, len(inRange))]
		}
		sameInStream(t, "Range", Must(s.Range(ctx, model[from].ID, model[to].ID, count)), inRange)

		if rng.IntN(8) == 0 {
			threshold := []stream.Threshold{stream.MinID(model[from].ID), stream.MaxLen(len(model) - from)}[rng.IntN(2)]
			sameInStream(t, "Trim before any group", Must(s.Trim(ctx, threshold, stream.Acked)), 0)
			sameInStream(t, "Trim", Must(s.Trim(ctx, threshold, stream.KeepRef)), from)
			model = model[from:]
		}
	}
	sameInStream(t, "Trim with no threshold", Must(s.Trim(ctx, stream.Threshold{}, stream.KeepRef)), 0)
	want.Len, want.First, want.Last = len(model), model[0], model[len(model)-1]
	sameInStream(t, "Info", Must(s.Info(ctx)), want)
	sameInStream(t, "Len", Must(s.Len(ctx)), len(model))
	sameInStream(t, "entries", allEntries(t, s), model)
}

func streamBadInput(t *testing.T, s *footfall.Stream) {
	ctx, gone := t.Context(), cancelled(t)
	addNumbered(t, s, 1)
	before := Must(s.Info(ctx))
	good := stream.Consumer{Name: "c", Handle: func(context.Context, stream.Delivery) error { return nil }}
	consumeWith := func(spoil func(*stream.Consumer)) error {
		c := good
		spoil(&c)
		return s.Consume(ctx, "g", c)
	}
	allAre(t, stream.ErrFields, errOf(s.Add(ctx)), errOf(s.Add(ctx, "k", "v", "lonely")))
	allAre(t, stream.ErrOption,
		errOf(s.Trim(ctx, stream.MaxLen(-1), stream.KeepRef)),
		errOf(s.Trim(ctx, stream.MaxLen(0), 9)),
		consumeWith(func(c *stream.Consumer) { c.Handle = nil }),
		errOf(s.Keeping(stream.Retention{Limit: stream.MaxAge(-1)}).Add(ctx, "k", "v")),
		consumeWith(func(c *stream.Consumer) { c.MaxBackoff = -1 }),
		consumeWith(func(c *stream.Consumer) { c.RenewFor = -1 }),
		consumeWith(func(c *stream.Consumer) { c.RemoveIdleAfter = -1 }),
		consumeWith(func(c *stream.Consumer) { c.Start = stream.Position{AtEnd: true, After: stream.ID{Ms: 1}} }))
	allAre(t, context.Canceled,
		errOf(s.Add(gone, "k", "v")), errOf(s.Len(gone)), errOf(s.Range(gone, stream.ID{}, stream.MaxID(), 0)),
		errOf(s.Trim(gone, stream.MaxLen(0), stream.KeepRef)), errOf(s.Info(gone)), s.Consume(gone, "g", good))
	sameInStream(t, "Info", Must(s.Info(ctx)), before)
}

// streamAckedTrim has entries 1 to 3 acknowledged, 4 pending, and 5 and 6 unread.
func streamAckedTrim(t *testing.T, s *footfall.Stream) {
	ctx, entries := t.Context(), addNumbered(t, s, 6)
	consumeSome(t, s, stream.Consumer{Name: "c"}, 4, "4")
	sameInStream(t, "Trim to an ID", Must(s.Trim(ctx, stream.MinID(entries[1].ID), stream.Acked)), 1)
	sameInStream(t, "Trim to a length", Must(s.Trim(ctx, stream.MaxLen(4), stream.Acked)), 1)
	sameInStream(t, "Trim to nothing", Must(s.Trim(ctx, stream.MaxLen(0), stream.Acked)), 1)
	sameInStream(t, "entries", allEntries(t, s), entries[3:])

	consumeSome(t, s, stream.Consumer{Name: "c"}, 1)
	sameInStream(t, "Trim up to the unread", Must(s.Trim(ctx, stream.MinID(stream.MaxID()), stream.Acked)), 1)
}

func streamRetention(t *testing.T, s *footfall.Stream) {
	ctx := t.Context()
	for _, id := range []stream.ID{{Ms: 1}, {Ms: 2}} {
		Must(s.AddWith(ctx, stream.AddOptions{ID: stream.Exactly(id)}, "n", "old"))
	}
	lastDay := s.Keeping(stream.Retention{Limit: stream.MaxAge(24 * time.Hour)})
	entries := addNumbered(t, lastDay, 2)
	sameInStream(t, "Len with nothing read", Must(s.Len(ctx)), 4)
	consumeSome(t, s, stream.Consumer{Name: "c"}, 3)
	entries = append(entries, addNumbered(t, lastDay, 1)...)
	sameInStream(t, "the last day", allEntries(t, s), entries)

	entries = append(entries, addNumbered(t, s.Keeping(stream.Retention{Limit: stream.MaxLen(1)}), 1)...)
	sameInStream(t, "the unread", allEntries(t, s), entries[1:])
	entries = addNumbered(t, s.Keeping(stream.Retention{Limit: stream.MaxLen(2), DropUnread: true}), 3)
	sameInStream(t, "the last two", allEntries(t, s), entries[1:])
}
