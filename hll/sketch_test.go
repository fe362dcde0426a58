package hll_test

import (
	"bytes"
	"strconv"
	"sync"
	"testing"

	"github.com/footfall/footfall/hll"
	"github.com/footfall/footfall/internal/kernel"
	"github.com/footfall/footfall/internal/testkit/race"
)

// users returns "u<first>" to "u<last>".
func users(first, last int) []string {
	names := make([]string, 0, last-first+1)
	for id := first; id <= last; id++ {
		names = append(names, "u"+strconv.Itoa(id))
	}
	return names
}

func sketchOf(elements ...string) *hll.Sketch {
	s := new(hll.Sketch)
	s.Add(elements...)
	return s
}

func marshal(t testing.TB, s *hll.Sketch) []byte {
	t.Helper()
	data, err := s.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestCountsAsRecordedFromRedis(t *testing.T) {
	var s hll.Sketch
	added := 0
	for _, c := range []struct{ users, pfcount, strlen int }{
		{1, 1, 21}, {10, 10, 45}, {100, 99, 280}, {1000, 992, 1883}, {1688, 1687, 3000},
		{1689, 1688, 12304}, {5000, 4971, 12304}, {50_000, 49979, 12304}, {100_000, 100425, 12304}, {300_000, 297723, 12304},
	} {
		for _, user := range users(added+1, c.users) {
			s.AddBytes([]byte(user))
		}
		added = c.users
		if count, size := s.Count(), len(marshal(t, &s)); count != int64(c.pfcount) || size != c.strlen {
			t.Errorf("%d users: count %d in %d bytes, want %d in %d", c.users, count, size, c.pfcount, c.strlen)
		}
	}
}

func TestUnionEqualsAddingEverything(t *testing.T) {
	parts := []*hll.Sketch{
		sketchOf(users(1, 10)...), sketchOf(users(5, 1500)...), nil, {},
		sketchOf(users(1000, 60_000)...), sketchOf(users(40_000, 100_000)...),
	}
	want := marshal(t, sketchOf(users(1, 100_000)...))
	for _, level := range kernel.Levels() {
		t.Run(level.String(), func(t *testing.T) {
			defer kernel.Use(level)()
			if got := hll.UnionCount(append(parts, parts...)...); got != 100425 {
				t.Errorf("UnionCount = %d, want 100425", got)
			}
			for i, part := range parts {
				merged := part.Clone()
				merged.Merge(append(parts, merged)...)
				if merged.Count() != 100425 || !bytes.Equal(marshal(t, merged), want) {
					t.Errorf("merged into part %d: count %d, or the bytes differ", i, merged.Count())
				}
			}
		})
	}
}

func TestNilReadsAsEmpty(t *testing.T) {
	var s *hll.Sketch
	other := sketchOf("a")
	s.Merge(other)
	if s.Add("a") || s.AddBytes(nil) || other.Add() {
		t.Error("a write that can change nothing reports a change")
	}
	for i, n := range []int64{
		s.Count(), s.Clone().Count(), hll.UnionCount(), hll.UnionCount(s),
		hll.IntersectionCount(s, other), hll.IntersectionCount(other, s), hll.IntersectionCount(other, new(hll.Sketch)),
	} {
		if n != 0 {
			t.Errorf("count %d is %d, want 0", i, n)
		}
	}
	empty := marshal(t, s)
	if want := staleHeader("\x01") + "\x7f\xff"; string(empty) != want {
		t.Errorf("MarshalBinary = %q, want %q", empty, want)
	}
	if s.UnmarshalBinary(empty) == nil {
		t.Error("UnmarshalBinary into nil succeeded")
	}
}

func TestCloneSharesNothing(t *testing.T) {
	for _, n := range []int{1000, 10_000} {
		s := sketchOf(users(1, n)...)
		want, count := marshal(t, s), s.Count()
		clone := s.Clone()
		s.Add(users(n, n+100)...)
		if !bytes.Equal(marshal(t, clone), want) || clone.Count() != count {
			t.Errorf("%d users: the clone changed with its source", n)
		}
	}
}

// Writers add disjoint users and merge each other's sketches in both orders,
// beside every kind of reader.
func TestConcurrentUse(t *testing.T) {
	sketches := []*hll.Sketch{{}, {}}
	var wg sync.WaitGroup
	for w := range 4 {
		wg.Go(func() {
			s, other := sketches[w%2], sketches[1-w%2]
			for first := w*2500 + 1; first <= (w+1)*2500; first += 100 {
				s.Add(users(first, first+99)...)
				s.Merge(other, s)
				hll.UnionCount(other, s, other)
				hll.IntersectionCount(s, other)
				hll.IntersectionCount(s, s)
				data, _ := other.MarshalBinary()
				if err := s.Clone().UnmarshalBinary(data); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	if got, want := hll.UnionCount(sketches...), sketchOf(users(1, 10_000)...).Count(); got != want {
		t.Errorf("UnionCount = %d, want %d", got, want)
	}
}

func TestNoAllocations(t *testing.T) {
	if race.Enabled {
		t.Skip("the race detector makes sync.Pool drop its items")
	}
	sparse, dense := sketchOf(users(1, 100)...), sketchOf(users(1, 5000)...)
	month := make([]*hll.Sketch, 31)
	for i := range month {
		month[i] = dense.Clone()
	}
	unseen, long := users(5001, 30_000), bytes.Repeat([]byte("long"), 100)
	longText := string(long)
	for name, f := range map[string]func(){
		"Add, new to dense":   func() { dense.Add(unseen[:1000]...); unseen = unseen[1000:] },
		"Add, seen by sparse": func() { sparse.Add("u1", "u2") },
		"Add, long":           func() { dense.Add(longText) },
		"AddBytes":            func() { dense.AddBytes(long) },
		"Count":               func() { dense.Count(); sparse.Count() },
		"Merge":               func() { dense.Merge(month...); dense.Merge(sparse) },
		"UnionCount":          func() { hll.UnionCount(month...) },
	} {
		if n := testing.AllocsPerRun(20, f); n != 0 {
			t.Errorf("%s allocates %v times", name, n)
		}
	}
}
