package streamcore

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/footfall/footfall/internal/snapshot"
	"github.com/footfall/footfall/internal/testkit/heap"
)

// randomCall makes one call of any kind that a record can hold. It chooses by
// rng and the stream's state alone, so equal streams go the same way.
func randomCall(rng *rand.Rand, s *Stream, now int64) {
	near := func() ID { return ID{Ms: s.last.Ms - rng.Uint64N(min(s.last.Ms, 300)+1)} }
	consumer, policy := fmt.Sprint("c", rng.IntN(4)), Policy(rng.IntN(3))
	name := fmt.Sprint("g", rng.IntN(2))
	s.CreateGroup(name, near(), Unknown)
	g := s.Group(name)
	switch n := rng.IntN(100); {
	case n < 25:
		for range rng.IntN(40) {
			s.Append(ID{Ms: s.last.Ms + 1}, []string{fmt.Sprint("k", rng.IntN(20)/19), fmt.Sprint(now)})
		}
	case n < 45:
		g.ReadNew(consumer, rng.IntN(60), n < 28, now)
	case n < 50:
		g.ReadHistory(consumer, near(), rng.IntN(20), now)
	case n < 62:
		for range 20 {
			g.Ack(near())
		}
	case n < 68:
		o := Claim{MinIdle: rng.Int64N(20), Time: now - rng.Int64N(5), RetryCount: rng.Int64N(4) - 2, Force: n%2 == 0, LastID: near()}
		g.Claim(consumer, []ID{near(), near(), near()}, o, now)
	case n < 74:
		g.AutoClaim(consumer, near(), 1+rng.IntN(30), rng.Int64N(20), n%2 == 0, now)
	case n < 80:
		s.Delete(near(), policy)
	case n < 84:
		g.AckDelete(near(), policy)
	case n < 88:
		s.Trim(Trim{Strategy: ByMaxLen, MaxLen: int64(max(s.length-rng.IntN(150), 0)), Policy: policy, Thorough: true})
	case n < 90:
		s.Trim(Trim{Strategy: ByMinID, MinID: near(), Policy: policy, Thorough: true})
	case n < 93:
		g.SetID(near(), rng.Int64N(50)-1)
	case n < 96:
		g.DeleteConsumer(consumer)
	case n < 97:
		s.DestroyGroup(name)
	default:
		if o := (SetID{Last: near(), EntriesAdded: s.added + 1}); s.CheckSetID(o) == nil {
			s.SetID(o)
		}
	}
}

func bodyOf(s *Stream) []byte { return s.AppendBody(nil) }

// bodyUnseen is bodyOf but for when consumers were seen, which records can lack.
func bodyUnseen(s *Stream) []byte {
	s = s.Clone()
	for _, g := range s.groups {
		for _, c := range g.consumers {
			c.Seen = 0
		}
	}
	return bodyOf(s)
}

func TestRecordsRepeatWhatCallsDid(t *testing.T) {
	for seed := range uint64(10) {
		rng, s, follower := rand.New(rand.NewPCG(seed, 0)), new(Stream), new(Stream)
		var r Recorder
		s.RecordTo(&r)
		for step := range int64(400) {
			randomCall(rng, s, step)
			if record := r.Take(); record != nil {
				if err := follower.Apply(record); err != nil {
					t.Fatalf("seed %d, step %d: %v", seed, step, err)
				}
			}
			if step%10 == 9 && !bytes.Equal(bodyUnseen(follower), bodyUnseen(s)) {
				t.Fatalf("seed %d, step %d: the follower differs", seed, step)
			}
		}
	}
}

func TestTrimOfAnySizeIsOneEffect(t *testing.T) {
	for _, p := range []Policy{KeepRef, DelRef, Acked} {
		s := filled(10_000)
		var r Recorder
		s.RecordTo(&r)
		s.Trim(Trim{Strategy: ByMaxLen, MaxLen: 50, Policy: p, Thorough: true})
		want := []byte{byte(effectRemoveFirst), 0xde, 0x4d, byte(effectEnd)} // 9950
		if got := r.Take(); !bytes.Equal(got, want) {
			t.Errorf("policy %d: the record is %.40x, want %x", p, got, want)
		}
	}
}

// Each stream has a twin that was loaded from its snapshot, and shares nothing.
func TestClonesAreIndependent(t *testing.T) {
	type pair struct{ stream, twin *Stream }
	for seed := range uint64(6) {
		rng := rand.New(rand.NewPCG(seed, 0))
		pairs := []pair{{filled(7000), filled(7000)}}
		for step := range int64(400) {
			p := pairs[rng.IntN(len(pairs))]
			if step%40 == 39 {
				pairs = append(pairs, pair{p.stream.Clone(), ReadBody(snapshot.NewReader(bodyOf(p.twin)))})
			}
			callSeed := rng.Uint64()
			randomCall(rand.New(rand.NewPCG(callSeed, 0)), p.stream, step)
			randomCall(rand.New(rand.NewPCG(callSeed, 0)), p.twin, step)
		}
		for i, p := range pairs {
			if !bytes.Equal(bodyOf(p.stream), bodyOf(p.twin)) {
				t.Fatalf("seed %d: stream %d differs from its twin", seed, i)
			}
			wantNoWeightLeft(t, p.stream)
		}
	}
}

func filled(n uint64) *Stream {
	s := new(Stream)
	for ms := range n {
		s.Append(ID{Ms: ms + 1}, []string{"k", "v"})
	}
	return s
}

func TestCloneCopiesOnlyWhatChanges(t *testing.T) {
	const n, most = 200_000, 32 << 10
	s := filled(n)
	g := s.CreateGroup("g", ID{}, Unknown)
	g.ReadNew("c", 0, false, 0)

	var clone *Stream
	bytes := heap.Allocated(func() {
		clone = s.Clone()
		g.AckDelete(ID{Ms: n / 2}, KeepRef)
	})
	if bytes > most {
		t.Errorf("a clone and a write allocated %d bytes, want at most %d", bytes, most)
	}
	if clone.Len() != n || clone.Group("g").NumPending() != n {
		t.Error("the write reached the clone")
	}
}

// FuzzApply takes a list of records. Whatever they make must save and load.
func FuzzApply(f *testing.F) {
	rng, s := rand.New(rand.NewPCG(1, 0)), new(Stream)
	var r Recorder
	var seed []byte
	s.RecordTo(&r)
	for step := range int64(30) {
		randomCall(rng, s, step)
		if record := r.Take(); record != nil {
			seed = snapshot.AppendText(seed, record)
		}
	}
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		s, records := new(Stream), snapshot.NewReader(data)
		for record := records.Bytes(); records.OK(); record = records.Bytes() {
			if err := s.Apply(record); errors.Is(err, snapshot.ErrCorrupt) {
				return
			} else if err != nil {
				t.Fatal(err)
			}
		}
		body := snapshot.NewReader(bodyOf(s))
		again := ReadBody(body)
		if err := body.Finish(); err != nil || !bytes.Equal(bodyOf(again), bodyOf(s)) {
			t.Fatalf("saving and loading changed the stream, or failed: %v", err)
		}
		wantNoWeightLeft(t, s)
	})
}
