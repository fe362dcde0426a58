package stream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/footfall/footfall/internal/testkit/race"
)

func errOf[T any](_ T, err error) error { return err }

func wantErr(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

// fill adds n entries, with IDs from 1-0 up.
func fill(s *Stream, n int) *Stream {
	for range n {
		ok(s.AddWith(AddOptions{ID: NextIn(s.LastID().Ms + 1)}, "k", "v"))
	}
	return s
}

func TestParseID(t *testing.T) {
	for text, want := range map[string]ID{
		"0": {}, "5": {5, 0}, "+8": {8, 0}, "007-01": {7, 1}, "18446744073709551615-18446744073709551615": MaxID(),
	} {
		wantEqual(t, ok(ParseID(text)), want)
		var again ID
		must(t, again.UnmarshalText(ok(want.MarshalText())))
		wantEqual(t, again, want)
	}
	for _, text := range []string{"", "-", "+", "*", "1-", "-1", "1-*", "1-2-3", "1--2", "a", "1 ", "0x1", "1_0", "18446744073709551616", strings.Repeat("0", 128)} {
		id := ID{1, 2}
		wantErr(t, id.UnmarshalText([]byte(text)), ErrID)
		wantEqual(t, id, ID{1, 2})
	}
}

func FuzzParseID(f *testing.F) {
	f.Add("1700000000000-7")
	f.Fuzz(func(t *testing.T, text string) {
		if id, err := ParseID(text); err != nil {
			wantErr(t, err, ErrID)
		} else {
			wantEqual(t, ok(ParseID(id.String())), id)
		}
	})
}

func TestNextAndPrev(t *testing.T) {
	for _, pair := range [][2]ID{{{}, {0, 1}}, {{4, math.MaxUint64}, {5, 0}}} {
		next, _ := pair[0].Next()
		prev, _ := pair[1].Prev()
		wantEqual(t, [2]ID{prev, next}, pair)
		wantEqual(t, []int{prev.Compare(next), next.Compare(pair[1]), next.Compare(prev)}, []int{-1, 0, 1})
	}
	_, hasNext := MaxID().Next()
	_, hasPrev := ID{}.Prev()
	wantEqual(t, hasNext || hasPrev, false)
}

func TestAutomaticIDs(t *testing.T) {
	var now int64
	s := New(Config{Now: func() time.Time { return time.UnixMilli(now) }})
	addAt := func(ms int64) ID { now = ms; return ok(s.Add("k", "v")) }
	wantEqual(t, []ID{addAt(-5), addAt(10), addAt(10), addAt(3), addAt(11)}, []ID{{0, 1}, {10, 0}, {10, 1}, {10, 2}, {11, 0}})
	must(t, s.SetID(ID{20, math.MaxUint64}, SetIDOptions{}))
	wantEqual(t, addAt(20), ID{21, 0})
	ok(s.AddWith(AddOptions{ID: Exactly(MaxID())}, "k", "v"))
	wantErr(t, errOf(s.Add("k", "v")), ErrOrder)
	wantEqual(t, s.Read(MaxID(), 0), nil)
	wantEqual(t, len(slices.Collect(s.All())), 7)
}

func TestBadInputChangesNothing(t *testing.T) {
	s, path := openTemp(t, Config{})
	g, missing := fill(s, 3).Group("g"), s.Group("missing")
	must(t, g.Create(Position{}))
	before, file := ok(s.MarshalBinary()), readFile(path)
	add := func(o AddOptions) error { return errOf(s.AddWith(o, "k", "v")) }
	handle := func(context.Context, Delivery) error { return nil }
	negative := new(int64(-7))

	for i, c := range []struct {
		err, want error
		quotes    string
	}{
		{errOf(s.Add()), ErrFields, ""},
		{errOf(s.Add("k", "v", "lonely")), ErrFields, "lonely"},
		{errOf(s.Add(slices.Repeat([]string{strings.Repeat("x", 1<<20)}, 514)...)), ErrFields, "538968064"},
		{add(AddOptions{ID: Exactly(ID{})}), ErrID, "0-0"},
		{add(AddOptions{ID: Exactly(ID{3, 0})}), ErrOrder, "3-0"},
		{add(AddOptions{ID: NextIn(2)}), ErrOrder, "2-*"},
		{add(AddOptions{Trim: MaxLen(-7)}), ErrOption, "-7"},
		{errOf(s.Trim(MaxLen(0), 9)), ErrOption, "9"},
		{errOf(s.DeleteWith(-1, ID{1, 0})), ErrOption, "-1"},
		{errOf(g.AckDelete(3, ID{1, 0})), ErrOption, "3"},
		{s.SetID(ID{2, 0}, SetIDOptions{}), ErrOrder, "2-0"},
		{s.SetID(ID{9, 0}, SetIDOptions{EntriesAdded: new(int64(2))}), ErrOption, "2"},
		{s.SetID(ID{9, 0}, SetIDOptions{EntriesAdded: negative}), ErrOption, "-7"},
		{g.Create(Position{}), ErrGroupExists, `"g"`},
		{missing.Create(Position{EntriesRead: negative}), ErrOption, "-7"},
		{g.SetID(Position{AtEnd: true, After: ID{1, 0}}), ErrOption, "1-0"},
		{errOf(g.Claim("c", ClaimOptions{Deliveries: negative})), ErrOption, "-7"},
		{errOf(g.AutoClaim("c", AutoClaimOptions{Count: -7})), ErrOption, "-7"},
		{errOf(missing.Read("c", ReadOptions{})), ErrNoGroup, "missing"},
		{errOf(missing.ReadWait(t.Context(), "c", ReadOptions{})), ErrNoGroup, "missing"},
		{errOf(missing.Ack(ID{1, 0})), ErrNoGroup, "missing"},
		{errOf(missing.Info()), ErrNoGroup, "missing"},
		{missing.Consume(t.Context(), Consumer{Name: "c"}), ErrOption, "Handle"},
		{missing.Consume(t.Context(), Consumer{Name: "c", Handle: handle, Batch: -7}), ErrOption, "-7"},
		{missing.Consume(t.Context(), Consumer{Name: "c", Handle: handle, ClaimAfter: -7}), ErrOption, "-7"},
		{missing.Consume(t.Context(), Consumer{Name: "c", Handle: handle, MaxDeliveries: 3}), ErrOption, "DeadLetter"},
		{errOf(Open(path, Config{SyncEvery: -7})), ErrOption, "-7"},
	} {
		if !errors.Is(c.err, c.want) || !strings.Contains(c.err.Error(), c.quotes) {
			t.Errorf("case %d: got error %v, want %v with %q", i, c.err, c.want, c.quotes)
		}
	}
	if !bytes.Equal(ok(s.MarshalBinary()), before) || !bytes.Equal(readFile(path), file) {
		t.Error("the stream or its file changed")
	}
}

func TestNilStream(t *testing.T) {
	var s *Stream
	errNilStream := s.Sync()
	if errNilStream == nil {
		t.Fatal("a nil stream was synced")
	}
	wantEqual(t, s.Info(), Info{})
	wantEqual(t, s.Clone().Len()+len(s.RevRange(MaxID(), ID{}, 0))+len(slices.Collect(s.All())), 0)
	wantEqual(t, ok(s.MarshalBinary()), ok(new(Stream).MarshalBinary()))
	wantErr(t, errOf(s.Add("k", "v")), errNilStream)
	wantErr(t, errOf(s.ReadWait(t.Context(), ID{}, 0)), errNilStream)
	wantErr(t, errOf(Group{}.Pending(PendingQuery{})), ErrNoGroup)
	wantErr(t, s.Compact(t.Context()), errNilStream)
	wantErr(t, s.UnmarshalBinary(ok(s.MarshalBinary())), errNilStream)
	wantErr(t, Group{}.Consume(t.Context(), Consumer{Name: "c", Handle: func(context.Context, Delivery) error { return nil }}), errNilStream)
	wantEqual(t, ok(s.WriteTo(io.Discard)), int64(len(ok(s.MarshalBinary()))))
	if errOf(s.WriteTo(nil)) == nil || (*ID)(nil).UnmarshalText([]byte("1")) == nil {
		t.Error("a write to nil succeeded")
	}
	must(t, s.Close())
}

func TestCallersOwnTheirSlices(t *testing.T) {
	s, fields := new(Stream), []string{"k", "v"}
	ok(s.Add(fields...))
	ok(s.Add(fields...))
	fields[0] = "changed"
	got := s.Read(ID{}, 0)
	got[0].Fields[0] = "changed"
	_ = append(got[0].Fields, "spills", "over")
	wantEqual(t, []Fields{got[1].Fields, s.Info().First.Fields}, []Fields{{"k", "v"}, {"k", "v"}})
}

func TestAllLetsTheLoopWrite(t *testing.T) {
	const n = 256
	s, seen := fill(new(Stream), n), uint64(0)
	for e := range s.All() {
		seen++
		wantEqual(t, e.ID, ID{seen, 0})
		ok(s.Delete(e.ID))
		fill(s, 1)
	}
	wantEqual(t, seen, n)
}

// Redis stops at 245, at the end of its first node.
func TestAckedTrimGoesOnPastHeldEntries(t *testing.T) {
	s := fill(new(Stream), 250)
	g := s.Group("g")
	must(t, g.Create(Position{}))
	ok(g.Read("c", ReadOptions{Count: 95}))
	ok(g.Read("c", ReadOptions{NoAck: true}))
	wantEqual(t, ok(s.Trim(MaxLen(230), Acked)), 20)
	wantEqual(t, s.Read(ID{95, 0}, 1)[0].ID, ID{116, 0})
}

func TestIdleTimes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, start := fill(new(Stream), 30).Group("g"), time.Now()
		must(t, g.Create(Position{}))
		ok(g.Read("a", ReadOptions{}))
		wantEqual(t, ok(g.Claim("b", ClaimOptions{MinIdle: time.Nanosecond}, ID{1, 0})), nil)
		time.Sleep(time.Second)
		tooSoon := ok(g.AutoClaim("b", AutoClaimOptions{MinIdle: time.Second + 1, Count: 2}))
		wantEqual(t, tooSoon, AutoClaimResult{Next: ID{21, 0}})
		claimed := ok(g.Claim("b", ClaimOptions{MinIdle: time.Second}, ID{1, 0}))
		wantEqual(t, claimed, []Delivery{{Entry{ID{1, 0}, Fields{"k", "v"}}, 2}})

		now := time.Now()
		wantEqual(t, ok(g.Pending(PendingQuery{Count: 2})), []Pending{{ID{1, 0}, "b", now, 0, 2}, {ID{2, 0}, "a", start, time.Second, 1}})
		ok(g.ReadPending("a", ID{}, 1)) // seen, but not active
		wantEqual(t, ok(g.Info()), GroupInfo{
			Name: "g", LastID: ID{30, 0}, EntriesRead: new(int64(30)), Lag: new(int64(0)),
			Pending: 30, FirstPending: ID{1, 0}, LastPending: ID{30, 0},
			Consumers: []ConsumerInfo{{"a", 29, now, start}, {"b", 1, now, now}},
		})
	})
}

func TestWhatEndsAWait(t *testing.T) {
	stillWaiting := errors.New("still waiting")
	for _, c := range []struct {
		name         string
		event        func(s *Stream, g Group, cancel func())
		plain, group error
	}{
		{"nothing", func(s *Stream, _ Group, _ func()) { ok(s.Delete(ID{1, 0})) }, stillWaiting, stillWaiting},
		{"add", func(s *Stream, _ Group, _ func()) { fill(s, 1) }, nil, nil},
		{"cancel", func(_ *Stream, _ Group, cancel func()) { cancel() }, context.Canceled, context.Canceled},
		{"close", func(s *Stream, _ Group, _ func()) { _ = s.Close() }, ErrClosed, ErrClosed},
		{"rewind", func(_ *Stream, g Group, _ func()) { _ = g.SetID(Position{}) }, stillWaiting, nil},
		{"destroy", func(_ *Stream, g Group, _ func()) { ok(g.Destroy()) }, stillWaiting, ErrNoGroup},
		{"replace", func(_ *Stream, g Group, _ func()) { ok(g.Destroy()); _ = g.Create(Position{}) }, stillWaiting, ErrNoGroup},
		{"load", func(s *Stream, _ Group, _ func()) { _ = s.UnmarshalBinary(ok(fill(s.Clone(), 1).MarshalBinary())) }, nil, ErrNoGroup},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				var looks atomic.Int64
				s := fill(New(Config{Now: func() time.Time { looks.Add(1); return time.Now() }}), 1)
				g := s.Group("g")
				must(t, g.Create(Position{AtEnd: true}))
				plain, group := make(chan error, 1), make(chan error, 1)
				go func() { plain <- oneEntry(s.ReadWait(ctx, s.LastID(), 0)) }()
				go func() { group <- oneEntry(g.ReadWait(ctx, "c", ReadOptions{})) }()
				synctest.Wait()
				before := looks.Load()
				time.Sleep(time.Hour)
				wantEqual(t, looks.Load(), before) // no polling

				c.event(s, g, cancel)
				synctest.Wait()
				for result, want := range map[chan error]error{plain: c.plain, group: c.group} {
					got := stillWaiting
					if len(result) > 0 {
						got = <-result
					}
					wantErr(t, got, want)
				}
			})
		})
	}
}

func oneEntry[T any](entries []T, err error) error {
	if err == nil && len(entries) != 1 {
		return fmt.Errorf("got %d entries", len(entries))
	}
	return err
}

func TestAddAllocatesOnlyForNodes(t *testing.T) {
	if race.Enabled {
		t.Skip("the race detector allocates")
	}
	s := new(Stream)
	perThousand := testing.AllocsPerRun(20, func() {
		for range 1000 {
			_, _ = s.Add("device", "dev-1234", "temp", "21", "status", "online")
		}
	})
	if perThousand > 50 {
		t.Errorf("1000 adds make %v allocations", perThousand)
	}
}

// A channel made in a bubble is fatal to use outside it, and one made outside
// stops the bubble's clock.
func TestStreamOutlivesABubble(t *testing.T) {
	s := new(Stream)
	giveUp := func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		wantErr(t, errOf(s.ReadWait(ctx, s.LastID(), 0)), context.DeadlineExceeded)
	}
	synctest.Test(t, giveUp)
	fill(s, 1)
	giveUp(t)
	synctest.Test(t, giveUp)
	must(t, s.Close())
}

func TestWaitOutlastsOneThatGivesUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := new(Stream)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		go s.ReadWait(ctx, ID{}, 0) //nolint:errcheck // it times out
		time.AfterFunc(time.Minute, func() { fill(s, 1) })
		must(t, oneEntry(s.ReadWait(t.Context(), ID{}, 0)))
	})
}
