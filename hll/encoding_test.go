package hll_test

import (
	"bytes"
	"errors"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/footfall/footfall/hll"
	"github.com/footfall/footfall/internal/testkit/realredis"
)

func staleHeader(encoding string) string {
	return "HYLL" + encoding + strings.Repeat("\x00", 10) + "\x80"
}

// The golden files are what GET returned from Redis 8.8.
func TestGolden(t *testing.T) {
	for name, n := range map[string]int{"sparse": 1000, "dense": 100_000} {
		golden, err := os.ReadFile("testdata/" + name + "-v1.golden")
		if err != nil {
			t.Fatal(err)
		}
		built, loaded := sketchOf(users(1, n)...), sketchOf("replaced")
		if err := loaded.UnmarshalBinary(golden); err != nil {
			t.Fatal(err)
		}
		if loaded.Count() != built.Count() {
			t.Errorf("%s: loaded count %d, want %d", name, loaded.Count(), built.Count())
		}
		for _, s := range []*hll.Sketch{built, loaded} {
			if got, err := s.AppendBinary([]byte("prefix")); err != nil || string(got) != "prefix"+string(golden) {
				t.Errorf("%s: AppendBinary differs from the golden file (%v)", name, err)
			}
		}
	}
}

func TestMovesThroughRedis(t *testing.T) {
	c, ctx := realredis.Redis(t), t.Context()
	var s hll.Sketch
	for n := 1; n < 50_000; n *= 3 {
		s.Add(users(n, 2*n)...)
		c.Set(ctx, "k", marshal(t, &s), 0)
		more, want := users(2*n, 3*n), s.Clone()
		want.Add(more...)
		c.PFAdd(ctx, "k", more)
		count := c.PFCount(ctx, "k").Val()
		if err := s.UnmarshalBinary([]byte(c.Get(ctx, "k").Val())); err != nil {
			t.Fatal(err)
		}
		if s.Count() != count || want.Count() != count {
			t.Fatalf("%d users: %d by way of Redis and %d without; PFCOUNT is %d", 3*n, s.Count(), want.Count(), count)
		}
	}
}

func TestRefusesMalformedBytes(t *testing.T) {
	bad := [][]byte{
		[]byte("not a sketch, but long enough"),
		[]byte(staleHeader("\x02") + "\x7f\xff"),
		[]byte(staleHeader("\x00") + "\x34" + strings.Repeat("\x00", 12287)), // rank 52
		[]byte(staleHeader("\x01") + strings.Repeat("\x7f\xff", 1<<18+1)),    // 16384 modulo 2^32
	}
	for _, n := range []int{300, 3000} {
		good := marshal(t, sketchOf(users(1, n)...))
		for size := range good {
			bad = append(bad, good[:size])
		}
		bad = append(bad, append(good, 0))
	}
	s := sketchOf("kept")
	before := marshal(t, s)
	for _, data := range bad {
		if err := s.UnmarshalBinary(data); !errors.Is(err, hll.ErrCorrupt) {
			t.Fatalf("%d bytes, %.30q: got error %v, want %v", len(data), data, err, hll.ErrCorrupt)
		}
		if !bytes.Equal(marshal(t, s), before) {
			t.Fatalf("%d bytes, %.30q: the receiver changed", len(data), data)
		}
	}
}

func TestCountOfOddSketches(t *testing.T) {
	for name, c := range map[string]struct {
		data string
		want int64
	}{
		"wrong cached count":  {"HYLL\x01\x00\x00\x00\x07\x00\x00\x00\x00\x00\x00\x00\x7f\xff", 0},
		"zeros in many runs":  {staleHeader("\x01") + "\x00\x40\x00\x80\x7f\xfc", 1},
		"every register full": {staleHeader("\x00") + strings.Repeat("\xf3\x3c\xcf", 4096), math.MaxInt64},
	} {
		var s hll.Sketch
		if err := s.UnmarshalBinary([]byte(c.data)); err != nil || s.Count() != c.want {
			t.Errorf("%s: count %d, error %v; want %d", name, s.Count(), err, c.want)
		}
	}
}

func FuzzUnmarshalBinary(f *testing.F) {
	for _, n := range []int{0, 1, 50, 2000} {
		f.Add(marshal(f, sketchOf(users(1, n)...)))
	}
	other := sketchOf(users(1, 20)...)
	f.Fuzz(func(t *testing.T, data []byte) {
		var s, again hll.Sketch
		if err := s.UnmarshalBinary(data); err != nil {
			if !errors.Is(err, hll.ErrCorrupt) {
				t.Fatalf("got error %v, want %v", err, hll.ErrCorrupt)
			}
			return
		}
		if n := hll.IntersectionCount(&s, other); n < 0 || n > other.Count() {
			t.Fatalf("IntersectionCount = %d with a sketch of %d", n, other.Count())
		}
		s.Add(string(data))
		s.Merge(other)
		saved := marshal(t, &s)
		if err := again.UnmarshalBinary(saved); err != nil || !bytes.Equal(marshal(t, &again), saved) {
			t.Fatalf("saving and loading changed the sketch (%v)", err)
		}
		if s.Count() != hll.UnionCount(&again, other) {
			t.Fatalf("Count = %d, but UnionCount = %d", s.Count(), hll.UnionCount(&again, other))
		}
	})
}
