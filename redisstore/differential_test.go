package redisstore

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/internal/testkit/realredis"
)

// TestDifferentialNamedValues makes random calls on a directory, which it restarts now and
// then, and sends Redis the commands that they stand for. This package is not in between.
func TestDifferentialNamedValues(t *testing.T) {
	t.Parallel()
	const restarts, callsEach = 12, 500
	dir := t.TempDir()
	d := &differential{t: t, rng: contract.Rand(t), redis: realredis.Redis(t)}
	moves := []func(){d.setBit, d.readBits, d.fields, d.bitOp, d.addToSketch, d.mergeSketches, d.count, d.onName}
	for round := range restarts {
		d.db = must(footfall.Open(dir, footfall.Config{SyncEvery: time.Hour}))
		d.compareAll()
		for i := 0; i < callsEach && !t.Failed(); i++ {
			moves[d.rng.IntN(len(moves))]()
			if round%2 == 1 && i == callsEach/2 {
				wantErr(t, nil, d.db.Compact(t.Context()))
			}
		}
		wantErr(t, nil, d.db.Close())
	}
}

type differential struct {
	t     *testing.T
	rng   *rand.Rand
	db    *footfall.DB
	redis *redis.Client
}

// Each kind has names of its own, since to Redis all three are strings.
const namesOfAKind = 4

func (d *differential) name(kind string) string { return fmt.Sprint(kind, d.rng.IntN(namesOfAKind)) }

func (d *differential) names(kind string, n int) (names []string, args []any) {
	for range n {
		name := d.name(kind)
		names, args = append(names, name), append(args, name)
	}
	return names, args
}

// answer returns a check of a call's result against Redis's reply to a command.
func (d *differential) answer(command ...any) func(got any, err error) {
	want, refusal := d.redis.Do(d.t.Context(), command...).Result()
	return func(got any, err error) {
		d.t.Helper()
		if flag, ok := got.(bool); ok {
			got = map[bool]int{true: 1}[flag]
		}
		if (err != nil) != (refusal != nil) || err == nil && fmt.Sprint(got) != fmt.Sprint(want) {
			d.t.Errorf("%v: got %v, %v, and Redis %v, %v", command, got, err, want, refusal)
		}
	}
}

func (d *differential) offset() int64 { return d.rng.Int64N([]int64{20, 3000, 1 << 21}[d.rng.IntN(3)]) }

func (d *differential) setBit() {
	name, offset, value := d.name("bits"), d.offset(), d.rng.IntN(4) > 0
	d.answer("setbit", name, offset, value)(d.db.Bitmap(name).Set(d.t.Context(), offset, value))
}

func (d *differential) readBits() {
	ctx, name, value := d.t.Context(), d.name("bits"), d.rng.IntN(2) > 0
	b, start, end := d.db.Bitmap(name), d.offset()-10, d.offset()-10
	d.answer("getbit", name, start+10)(b.Get(ctx, start+10))
	d.answer("bitcount", name)(b.Count(ctx))
	d.answer("bitcount", name, start, end, "bit")(b.CountIn(ctx, bitmap.BitRange(start, end)))
	d.answer("bitcount", name, start, end)(b.CountIn(ctx, bitmap.ByteRange(start, end)))
	d.answer("bitpos", name, value)(b.Pos(ctx, value))
	d.answer("bitpos", name, value, start, end, "bit")(b.PosIn(ctx, value, bitmap.BitRange(start, end)))
}

func (d *differential) fields() {
	name := d.name("bits")
	command := []any{"bitfield", name}
	var ops []bitmap.FieldOp
	for range 1 + d.rng.IntN(3) {
		width, offset, n, overflow := 1+d.rng.IntN(63), d.offset(), d.rng.Int64()>>d.rng.IntN(64)-5, d.rng.IntN(3)
		typ, word := bitmap.Unsigned(width), fmt.Sprint("u", width)
		if d.rng.IntN(2) == 0 {
			typ, word = bitmap.Signed(width), fmt.Sprint("i", width)
		}
		command = append(command, "overflow", []string{"wrap", "sat", "fail"}[overflow])
		switch d.rng.IntN(3) {
		case 0:
			ops, command = append(ops, bitmap.GetOp(typ, offset)), append(command, "get", word, offset)
		case 1:
			ops, command = append(ops, bitmap.SetOp(typ, offset, n, bitmap.Overflow(overflow))), append(command, "set", word, offset, n)
		default:
			ops, command = append(ops, bitmap.IncrOp(typ, offset, n, bitmap.Overflow(overflow))), append(command, "incrby", word, offset, n)
		}
	}
	results, err := d.db.Bitmap(name).Fields(d.t.Context(), ops...)
	got := make([]any, len(results))
	for i, r := range results {
		if r.OK {
			got[i] = r.Value
		}
	}
	d.answer(command...)(got, err)
}

func (d *differential) bitOp() {
	ctx, name, op := d.t.Context(), d.name("bits"), bitmap.OpAnd+bitmap.Op(d.rng.IntN(8))
	sources, args := d.names("bits", 1+d.rng.IntN(3))
	counted, countErr := d.db.CountBits(ctx, op, sources...)
	err := d.db.Bitmap(name).Store(ctx, op, sources...)
	d.answer(append([]any{"bitop", op.String(), name}, args...)...)(must(d.db.Bitmap(name).Len(ctx))/8, err)
	if err == nil {
		d.answer("bitcount", name)(counted, countErr)
	}
}

func (d *differential) addToSketch() {
	name := d.name("sketch")
	command := []any{"pfadd", name}
	var elements []string
	for range []int{0, 1, 3, 400}[d.rng.IntN(4)] {
		element := fmt.Sprint(d.rng.IntN([]int{10, 1e6}[d.rng.IntN(2)]))
		elements, command = append(elements, element), append(command, element)
	}
	d.answer(command...)(d.db.Sketch(name).Add(d.t.Context(), elements...))
}

func (d *differential) mergeSketches() {
	ctx, name := d.t.Context(), d.name("sketch")
	others, args := d.names("sketch", d.rng.IntN(3))
	d.answer(append([]any{"pfcount", name}, args...)...)(d.db.Sketch(name).Count(ctx, others...))
	if d.rng.IntN(3) == 0 {
		d.answer(append([]any{"pfmerge", name}, args...)...)("OK", d.db.Sketch(name).Merge(ctx, others...))
	}
}

func (d *differential) count() {
	name, n := d.name("counter"), []int64{0, 1, -7, math.MaxInt64, math.MinInt64, d.rng.Int64()}[d.rng.IntN(6)]
	d.answer("incrby", name, n)(d.db.Counter(name).Add(d.t.Context(), n))
}

// onName gives expiries of whole days, which the length of the test cannot blur.
func (d *differential) onName() {
	ctx, name := d.t.Context(), d.name([]string{"bits", "sketch", "counter"}[d.rng.IntN(3)])
	switch d.rng.IntN(4) {
	case 0:
		d.answer("del", name)(d.db.Delete(ctx, name))
	case 1:
		d.answer("persist", name)(d.db.Persist(ctx, name))
	default:
		ttl := time.Duration(d.rng.IntN(9)) * 24 * time.Hour
		d.answer("pexpire", name, ttl.Milliseconds())(d.db.Expire(ctx, name, ttl))
	}
	d.compareAll()
}

// compareAll compares every name's bytes and expiry.
func (d *differential) compareAll() {
	ctx, names := d.t.Context(), must(d.db.Names(d.t.Context()))
	d.answer("dbsize")(len(names), nil)
	for _, n := range names {
		want := must(d.redis.Get(ctx, n.Name).Bytes())
		var got []byte
		switch n.Kind {
		case footfall.KindBitmap:
			got = must(d.db.PullBitmap(ctx, n.Name)).Bytes()
		case footfall.KindSketch:
			// The header ends with a cached count, which depends on when PFCOUNT last ran.
			const cache, registers = 8, 16
			got = must(must(d.db.PullSketch(ctx, n.Name)).MarshalBinary())
			copy(got[cache:registers], want[cache:])
		default:
			got = fmt.Append(nil, must(d.db.Counter(n.Name).Get(ctx)))
		}
		ttl, expires, err := d.db.TTL(ctx, n.Name)
		wantTTL := must(d.redis.PTTL(ctx, n.Name).Result())
		if !bytes.Equal(got, want) || err != nil || expires != (wantTTL > 0) || ttl.Round(time.Hour) != wantTTL.Round(time.Hour) {
			d.t.Errorf("%s has %d bytes and %v left (%v), and on Redis %d and %v", n.Name, len(got), ttl, err, len(want), wantTTL)
		}
	}
}
