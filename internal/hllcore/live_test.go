package hllcore

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/footfall/footfall/internal/kernel"
	"github.com/footfall/footfall/internal/testkit/realredis"
)

// Each round gives the same random commands to Redis and to three sketches, and
// compares every reply and, after every command, every byte.
func TestCommandsMatchRedis(t *testing.T) {
	c, ctx := realredis.Redis(t), t.Context()
	for seed := range uint64(120) {
		rng := rand.New(rand.NewPCG(seed, 0))
		sparseMax := []int{SparseMax, 0, 24, 30, 40, 60, 200, 20000}[seed%8]
		element, batch := randomElements(rng)
		keys, sketches := []string{"a", "b", "c"}, []*Sketch{{}, {}, {}}

		pipe := c.Pipeline()
		pipe.ConfigSet(ctx, "hll-sparse-max-bytes", strconv.Itoa(sparseMax))
		for _, key := range keys {
			pipe.Del(ctx, key)
			pipe.PFAdd(ctx, key)
		}
		var checks []func()
		expect := func(want any, args ...any) {
			cmd := pipe.Do(ctx, args...)
			checks = append(checks, func() {
				if cmd.Val() != want {
					t.Fatalf("seed %d: %.200q: Redis gives %.200q, we give %.200q", seed, args, fmt.Sprint(cmd.Val()), fmt.Sprint(want))
				}
			})
		}
		for range 80 {
			i, j := rng.IntN(3), rng.IntN(3)
			s := sketches[i]
			switch rng.IntN(16) {
			case 0:
				s.Merge(sparseMax, sketches[j], nil)
				expect("OK", "PFMERGE", keys[i], keys[j], "missing")
			case 1:
				n, _ := s.CachedCount()
				expect(n, "PFCOUNT", keys[i])
			case 2:
				expect(Reply(UnionCount(s, sketches[j], nil)), "PFCOUNT", keys[i], keys[j], "missing")
			case 3:
				if err := s.Load(sketches[j].Clone().Append(nil)); err != nil {
					t.Fatalf("seed %d: %v", seed, err)
				}
				expect("OK", "SET", keys[i], sketches[j].Append(nil))
			default:
				args, elements := []any{"PFADD", keys[i]}, []string(nil)
				for range rng.IntN(batch + 1) {
					e := element()
					args, elements = append(args, e), append(elements, e)
				}
				var reply int64
				if s.Add(sparseMax, elements...) {
					reply = 1
				}
				expect(reply, args...)
			}
			expect(string(s.Append(nil)), "GET", keys[i])
			expect(int64(s.Len()), "STRLEN", keys[i])
		}
		if _, err := pipe.Exec(ctx); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for _, check := range checks {
			check()
		}
	}
}

// randomElements returns a source of elements, and how many to add at once.
// Most sources crowd a few registers, where opcodes split and join.
func randomElements(rng *rand.Rand) (element func() string, batch int) {
	if rng.IntN(5) == 0 {
		return func() string { return strconv.Itoa(rng.IntN(20000)) }, 200
	}
	width := []int{8, 20, 50, 200}[rng.IntN(4)]
	first := []int{0, 1, 60, 9000, registers - width}[rng.IntN(5)]
	ranks := []int{1, 2, 2, 3, 33, MaxRank}[rng.IntN(6)]
	return func() string { return elementAt(first+rng.IntN(width), 1+rng.IntN(ranks)) }, 4
}

// Adding seldom leaves runs that could be joined but are not, so only loaded
// ones show where joining starts and how far it goes.
func TestJoinsAsFarAsRedis(t *testing.T) {
	c, ctx, rng := realredis.Redis(t), t.Context(), rand.New(rand.NewPCG(5, 0))
	for range 500 {
		data, at := new(Sketch).Append(nil)[:headerSize], 0
		for range 12 {
			zeros, length := rng.IntN(4)/3*(1+rng.IntN(3)), 1+rng.IntN(3)
			data = append(appendZeros(data, zeros), runOp|byte(rng.IntN(2)<<2|(length-1)))
			at += zeros + length
		}
		data = appendZeros(data, registers-at)
		element := elementAt(rng.IntN(at), 1+rng.IntN(3))
		c.Set(ctx, "k", data, 0)
		c.PFAdd(ctx, "k", element)

		var s Sketch
		if err := s.Load(data); err != nil {
			t.Fatal(err)
		}
		s.Add(SparseMax, element)
		if got, want := s.Append(nil), c.Get(ctx, "k").Val(); string(got) != want {
			t.Fatalf("adding %x to % x:\n got % x\nwant % x", element, data, got, want)
		}
	}
}

// No real set reaches the top ranks, so these sketches are made to order.
func TestEstimateMatchesRedisAtEveryScale(t *testing.T) {
	c, rng := realredis.Redis(t), rand.New(rand.NewPCG(2, 0))
	for floor := range MaxRank + 1 {
		for _, spread := range []int{1, 2, 12, MaxRank} {
			var regs kernel.Registers
			for i := range regs {
				regs[i] = uint8(min(floor+rng.IntN(spread), MaxRank))
			}
			var s Sketch
			s.setDense(&regs)
			c.Set(t.Context(), "k", s.Append(nil), 0)
			want, err := c.PFCount(t.Context(), "k").Result()
			if got, _ := s.CachedCount(); got != want || err != nil {
				t.Fatalf("ranks from %d, %d of them: count %d, want %d (%v)", floor, spread, got, want, err)
			}
			if c.Get(t.Context(), "k").Val() != string(s.Append(nil)) {
				t.Fatalf("ranks from %d, %d of them: the bytes differ after a count", floor, spread)
			}
		}
	}
}

func TestLoadFailsAsRedisDoes(t *testing.T) {
	c := realredis.Redis(t)
	header := func(encoding string) string { return "HYLL" + encoding + strings.Repeat("\x00", 10) + "\x80" }
	for _, data := range []string{
		"",
		"HYLL",
		header("\x01")[:15],
		"hyll" + header("\x01")[4:] + "\x7f\xff",
		header("\x02") + "\x7f\xff",
		header("\x00") + "\x7f\xff",
		header("\x00") + strings.Repeat("\x00", DenseSize+1),
		header("\x01"),
		header("\x01") + "\x7f\xfe",
		header("\x01") + "\x7f\xfe\x81",
		header("\x01") + "\x7f\xff\x00",
		header("\x01") + "\x7f\xff\x7f\xff",
		header("\x01") + "\x7f",
	} {
		c.Set(t.Context(), "k", data, 0)
		reply := fmt.Sprint(c.PFCount(t.Context(), "k").Err())
		code, _, _ := strings.Cut(reply, " ")
		want := map[string]error{"WRONGTYPE": ErrNotSketch, "INVALIDOBJ": ErrRegisters}[code]
		if err := new(Sketch).Load([]byte(data)); want == nil || !errors.Is(err, want) {
			t.Errorf("%.30q: got %v, and from Redis %s", data, err, reply)
		}
	}
}
