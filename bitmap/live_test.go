package bitmap

import (
	"fmt"
	"math"
	"strconv"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/internal/bitfield"
	"github.com/footfall/footfall/internal/testkit/race"
	"github.com/footfall/footfall/internal/testkit/realredis"
)

// A witness asks a real Redis.
type witness struct {
	t      *testing.T
	client *redis.Client
}

func (w witness) do(args ...any) any {
	w.t.Helper()
	reply, err := w.client.Do(w.t.Context(), args...).Result()
	if err != nil {
		w.t.Fatalf("%.200v: %v", args, err)
	}
	return reply
}

func (w witness) agrees(got int64, args ...any) {
	w.t.Helper()
	equal(w.t, got, w.do(args...).(int64), args...)
}

func (w witness) holds(key any, b *Bitmap) {
	w.t.Helper()
	equal(w.t, string(b.Bytes()) == w.do("GETRANGE", key, 0, -1), true, "equal bytes in", key)
}

func (w witness) fields(key any, b *Bitmap, ops ...FieldOp) {
	w.t.Helper()
	args := []any{"BITFIELD", key}
	for _, op := range ops {
		for _, word := range bitfield.Op(op).Words() {
			args = append(args, word)
		}
	}
	replies := w.do(args...).([]any)
	for i, got := range must(b.Fields(ops...)) {
		var want FieldResult
		want.Value, want.OK = replies[i].(int64)
		if got != want {
			w.t.Fatalf("operation %d of %+v: got %v, want %v", i, ops[max(i-1, 0):i+1], got, want)
		}
	}
}

func (w witness) ranges(key any, b *Bitmap, r Range) {
	w.t.Helper()
	pos, count := []any{r.start}, []any{r.start, -1}
	if r.hasEnd {
		pos = append(pos, r.end, map[bool]string{true: "BIT", false: "BYTE"}[r.inBits])
		count = pos
	}
	w.agrees(b.CountIn(r), append([]any{"BITCOUNT", key}, count...)...)
	w.agrees(b.PosIn(false, r), append([]any{"BITPOS", key, 0}, pos...)...)
	w.agrees(b.PosIn(true, r), append([]any{"BITPOS", key, 1}, pos...)...)
}

func digit(bit bool) int64 {
	if bit {
		return 1
	}
	return 0
}

func TestRandomCommandsAgainstRedis(t *testing.T) {
	client := realredis.Redis(t)
	for reach, steps := range map[int64]int{40: 600, 5000: 400, 2*pageBits + 5000: 200} {
		if race.Enabled {
			steps /= 2
		}
		t.Run(fmt.Sprintf("reach=%d/seed=7", reach), func(t *testing.T) {
			w, g, bitmaps := witness{t, client}, newGenerator(7, reach), []*Bitmap{{}, {}, {}, {}}
			w.do("FLUSHALL")
			for range steps {
				key := g.IntN(len(bitmaps))
				switch b := bitmaps[key]; g.IntN(9) {
				case 0, 1:
					offset, value := g.offset(), g.bool()
					w.agrees(digit(must(b.Set(offset, value))), "SETBIT", key, offset, digit(value))
				case 2, 3:
					off, p := g.offset()/8, []byte(g.bytes(reach/16))
					must(b.WriteAt(p, off))
					w.agrees(b.Len()/8, "SETRANGE", key, off, p)
				case 4, 5:
					w.fields(key, b, g.fieldOp(), g.fieldOp(), g.fieldOp())
				case 6, 7:
					o := pick(g, operators...)
					srcs, args := g.sources(o, len(bitmaps), 2), []any{"BITOP", o.name, key}
					for _, src := range srcs {
						args = append(args, strconv.Itoa(src))
					}
					bitmaps[key] = o.build(gather(bitmaps, srcs)...)
					w.agrees(bitmaps[key].Len()/8, args...)
				default:
					bitmaps[key] = new(Bitmap)
					w.do("DEL", key)
				}
				b, offset := bitmaps[key], g.offset()
				w.holds(key, b)
				w.agrees(digit(b.Get(offset)), "GETBIT", key, offset)
				w.agrees(b.Count(), "BITCOUNT", key)
				w.agrees(b.Pos(false), "BITPOS", key, 0)
				w.ranges(key, b, g.bounds())
			}
		})
	}
}

func TestEveryShortRangeAgainstRedis(t *testing.T) {
	w := witness{t, realredis.Redis(t)}
	for _, value := range []string{"\xff\xff", "\x00\x00", "\xf3\x40\xff"} {
		w.do("SET", "k", value)
		b := must(FromBytes([]byte(value)))
		ends := []int64{math.MinInt64, -25, -17, -16, -9, -4, -3, -2, -1, 0, 1, 2, 3, 7, 15, 16, 24, math.MaxInt64}
		for _, start := range ends {
			w.ranges("k", b, BytesFrom(start))
			for _, end := range ends {
				w.ranges("k", b, ByteRange(start, end))
				w.ranges("k", b, BitRange(start, end))
			}
		}
	}
}

func TestEveryOverflowEdgeAgainstRedis(t *testing.T) {
	w, b := witness{t, realredis.Redis(t)}, new(Bitmap)
	for width := 1; width <= 64; width++ {
		for _, typ := range []Type{Signed(width), Unsigned(min(width, 63))} {
			lo, hi := typ.limits()
			var ops []FieldOp
			for _, edge := range []int64{0, lo, hi, -hi, hi - lo, lo - hi, math.MinInt64, math.MinInt64 + hi} {
				for _, v := range []int64{edge - 1, edge, edge + 1} {
					for _, o := range []Overflow{Wrap, Saturate, Fail} {
						ops = append(ops, SetOp(typ, 37, v, o))
						for _, old := range []int64{lo, hi, 0, -1} {
							ops = append(ops, SetOp(typ, 37, old, Wrap), IncrOp(typ, 37, v, o))
						}
					}
				}
			}
			w.fields("k", b, ops...)
			w.holds("k", b)
		}
	}
}

func TestLastOffsetAgainstRedis(t *testing.T) {
	w, b := witness{t, realredis.Redis(t)}, new(Bitmap)
	w.fields("k", b, SetOp(Signed(64), MaxOffset, -3, Wrap), IncrOp(Unsigned(9), MaxOffset-3, 77, Wrap), GetOp(Signed(64), MaxOffset))
	w.agrees(b.Len()/8, "STRLEN", "k")
	for _, r := range []Range{BytesFrom(-8), BytesFrom(-20), BitRange(MaxOffset, MaxOffset+40), BitRange(-3, -1)} {
		w.ranges("k", b, r)
	}
	tail := make([]byte, 20)
	must(b.ReadAt(tail, b.Len()/8-20))
	equal[any](t, string(tail), w.do("GETRANGE", "k", -20, -1), "the last bytes")

	for off := int64(maxWriteBytes - 3); off <= maxWriteBytes; off++ {
		_, err := b.WriteAt([]byte("ab"), off)
		equal(t, err == nil, w.client.SetRange(t.Context(), "k", off, "ab").Err() == nil, "SETRANGE accepts", off)
	}
}
