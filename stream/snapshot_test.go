package stream

import (
	"bytes"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/footfall/footfall/internal/kind/streams"
	"github.com/footfall/footfall/internal/testkit/snapshottest"
)

var epoch = time.UnixMilli(1_700_000_000_000)

// tickingClock moves on a millisecond each time that it is read.
func tickingClock() Config {
	now := epoch
	return Config{Now: func() time.Time { now = now.Add(time.Millisecond); return now }}
}

// A state is everything that a stream shows, but for what the clock alone
// changes and when consumers were last seen, which a journal does not keep.
type state struct {
	Info    Info
	Entries []Entry
	Pending map[string][]Pending
}

func stateOf(s *Stream) state {
	st := state{s.Info(), slices.Collect(s.All()), map[string][]Pending{}}
	for _, g := range st.Info.Groups {
		for i := range g.Consumers {
			g.Consumers[i].Seen = time.Time{}
		}
		for _, p := range ok(s.Group(g.Name).Pending(PendingQuery{})) {
			p.Idle = 0
			st.Pending[g.Name] = append(st.Pending[g.Name], p)
		}
	}
	return st
}

// sample makes every kind of write, on a stream whose clock stands at epoch.
// The golden files hold its result, which is sampleState.
func sample(t testing.TB, s *Stream) *Stream {
	g, gone := fill(s, 6).Group("g"), s.Group("gone")
	ok(s.AddWith(AddOptions{ID: Exactly(ID{6, 300}), Trim: MaxLen(6)}, "a", "\xff", "b", ""))
	ok(s.Trim(MinID(ID{3, 0}), KeepRef))
	must(t, gone.Create(Position{}))
	ok(gone.Destroy())
	must(t, g.Create(Position{AtEnd: true}))
	must(t, g.SetID(Position{After: ID{2, 0}, EntriesRead: new(int64(2))}))
	ok(g.CreateConsumer("idle"))
	ok(g.CreateConsumer("gone"))
	ok(g.DeleteConsumer("gone"))
	ok(g.Read("a", ReadOptions{Count: 4}))
	ok(g.ReadPending("a", ID{3, 0}, 1))
	ok(g.Claim("b", ClaimOptions{DeliveredAt: epoch.Add(-time.Second), Deliveries: new(int64(7))}, ID{6, 0}))
	ok(g.Ack(ID{3, 0}))
	ok(g.AckDelete(DelRef, ID{5, 0}))
	ok(s.Delete(ID{4, 0}))
	must(t, s.SetID(ID{9, 9}, SetIDOptions{EntriesAdded: new(int64(20))}))
	return s
}

func sampleState() state {
	entries := []Entry{{ID{3, 0}, Fields{"k", "v"}}, {ID{6, 0}, Fields{"k", "v"}}, {ID{6, 300}, Fields{"a", "\xff", "b", ""}}}
	return state{
		Info: Info{
			Len: 3, First: entries[0], Last: entries[2], LastID: ID{9, 9}, MaxDeletedID: ID{5, 0}, EntriesAdded: 20,
			Groups: []GroupInfo{{
				Name: "g", LastID: ID{6, 0}, EntriesRead: new(int64(6)), Lag: new(int64(14)),
				Pending: 2, FirstPending: ID{4, 0}, LastPending: ID{6, 0},
				Consumers: []ConsumerInfo{{Name: "a", Pending: 1, Active: epoch}, {Name: "b", Pending: 1, Active: epoch}, {Name: "idle"}},
			}},
		},
		Entries: entries,
		Pending: map[string][]Pending{"g": {{ID{4, 0}, "a", epoch, 0, 2}, {ID{6, 0}, "b", epoch.Add(-time.Second), 0, 7}}},
	}
}

var stoppedClock = Config{Now: func() time.Time { return epoch }}

func TestGoldenSnapshot(t *testing.T) {
	var s Stream
	must(t, s.UnmarshalBinary(readFile("testdata/stream-v1.golden")))
	wantEqual(t, stateOf(&s), sampleState())
	wantEqual(t, ok(s.Group("g").Info()).Consumers[2].Seen, epoch)
}

func TestSnapshotRefusesDamage(t *testing.T) {
	snapshottest.RefusesDamage(t, streams.Format, sample(t, New(stoppedClock)), fill(new(Stream), 1))
}

// A copy must equal its source, go the same way under the same calls, and be
// untouched by the source's.
func TestCopiesBehaveLikeTheirSource(t *testing.T) {
	for seed := range uint64(12) {
		source, loaded := New(stoppedClock), New(stoppedClock)
		h := newHistory(seed, fill(source, 250))
		for range 200 {
			h.next()
		}
		clone, saved := source.Clone(), ok(source.MarshalBinary())
		must(t, loaded.UnmarshalBinary(saved))
		for _, s := range []*Stream{source, clone, loaded} {
			if !bytes.Equal(ok(s.MarshalBinary()), saved) {
				t.Fatalf("seed %d: a copy differs", seed)
			}
			h := newHistory(seed+100, s)
			for range 100 {
				h.next()
			}
			wantEqual(t, stateOf(s), stateOf(source))
		}
	}
}

func TestCopyThroughThePublicAPI(t *testing.T) {
	from, to := sample(t, New(stoppedClock)), New(stoppedClock)
	ok(from.Group("g").Ack(ID{4, 0})) // only an entry that exists can be claimed
	for e := range from.All() {
		ok(to.AddWith(AddOptions{ID: Exactly(e.ID)}, e.Fields...))
	}
	info := from.Info()
	must(t, to.SetID(info.LastID, SetIDOptions{&info.EntriesAdded, info.MaxDeletedID}))
	for _, gi := range info.Groups {
		g := to.Group(gi.Name)
		must(t, g.Create(Position{After: gi.LastID, EntriesRead: gi.EntriesRead}))
		for _, c := range gi.Consumers {
			ok(g.CreateConsumer(c.Name))
		}
		for _, p := range ok(from.Group(gi.Name).Pending(PendingQuery{})) {
			ok(g.Claim(p.Consumer, ClaimOptions{Force: true, DeliveredAt: p.DeliveredAt, Deliveries: &p.Deliveries}, p.ID))
		}
	}
	want := stateOf(from)
	want.Info.Groups[0].Consumers[0].Active = time.Time{} // a consumer's times cannot be set
	wantEqual(t, stateOf(to), want)
}

// exercise uses every part of a stream that was built from arbitrary bytes.
func exercise(t *testing.T, s *Stream) {
	st := stateOf(s)
	wantEqual(t, len(st.Entries), s.Len())
	_, _ = s.Add("k", "v") // the IDs may have run out
	for _, info := range st.Info.Groups {
		g := s.Group(info.Name)
		wantEqual(t, len(st.Pending[info.Name]), info.Pending)
		ok(g.Read("c", ReadOptions{}))
		ok(g.AutoClaim("d", AutoClaimOptions{}))
		for _, c := range ok(g.Info()).Consumers {
			ok(g.ReadPending(c.Name, ID{}, 0))
			ok(g.DeleteConsumer(c.Name))
		}
		wantEqual(t, ok(g.Info()).Pending, 0)
	}
	must(t, new(Stream).UnmarshalBinary(ok(s.MarshalBinary())))
	ok(s.Trim(MaxLen(0), DelRef))
	wantEqual(t, s.Len(), 0)
}

func FuzzUnmarshalBinary(f *testing.F) {
	snapshottest.Fuzz(f, streams.Format, func() *Stream { return new(Stream) }, exercise, new(Stream), sample(f, New(stoppedClock)))
}

func TestAllIsOneMoment(t *testing.T) {
	s := fill(new(Stream), 1000)
	want := s.Read(ID{}, 0)
	var got []Entry
	for e := range s.All() {
		got = append(got, e)
		ok(s.AddWith(AddOptions{Trim: MaxLen(10)}, "k", "later"))
	}
	wantEqual(t, got, want)
}

func TestReadsOfEveryLength(t *testing.T) {
	const n = 2 * streams.LongRead
	s := fill(new(Stream), n)
	for _, count := range []int{-1, 0, streams.LongRead - 1, streams.LongRead, streams.LongRead + 1, n + 1} {
		want := min(count, n)
		if count <= 0 {
			want = n
		}
		forward, backward := s.Read(ID{}, count), s.RevRange(MaxID(), ID{}, count)
		wantEqual(t, []int{len(forward), len(backward)}, []int{want, want})
		wantEqual(t, []ID{forward[want-1].ID, backward[want-1].ID}, []ID{{uint64(want), 0}, {uint64(n - want + 1), 0}})
	}
}

// Run it with -race: clones share memory with a stream that keeps changing.
func TestClonesBesideWriters(t *testing.T) {
	s := fill(New(stoppedClock), 300)
	var wg sync.WaitGroup
	wg.Go(func() {
		h := newHistory(1, s)
		for range 500 {
			h.next()
		}
	})
	for range 30 {
		exercise(t, s.Clone())
	}
	wg.Wait()
}

// A writerFunc is an [io.Writer].
type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// The writer changes the stream, which it could not do under the stream's lock.
func TestWriteToStreamsOneMoment(t *testing.T) {
	s := addEvents(New(stoppedClock), 50_000)
	g := s.Group("g")
	must(t, g.Create(Position{}))
	ok(g.Read("c", ReadOptions{}))
	want := ok(s.MarshalBinary())

	var got bytes.Buffer
	largest := 0
	n, err := s.WriteTo(writerFunc(func(p []byte) (int, error) {
		last := s.Info().Last.ID
		ok(g.AckDelete(KeepRef, last))
		ok(s.Trim(MaxLen(s.Len()-150), DelRef))
		largest = max(largest, len(p))
		return got.Write(p)
	}))
	must(t, err)
	if !bytes.Equal(got.Bytes(), want) || n != int64(len(want)) {
		t.Errorf("wrote %d bytes and counted %d, which are not MarshalBinary's %d", got.Len(), n, len(want))
	}
	if largest > len(want)/4 {
		t.Errorf("one write had %d of the %d bytes", largest, len(want))
	}
}

func TestWriteToStopsAtAnError(t *testing.T) {
	calls := 0
	n, err := addEvents(new(Stream), 20_000).WriteTo(writerFunc(func([]byte) (int, error) {
		calls++
		return 3, errHandler
	}))
	wantErr(t, err, errHandler)
	wantEqual(t, []int{calls, int(n)}, []int{1, 3})
}
