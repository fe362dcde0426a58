package redisstore

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/internal/bitfield"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/bitmaps"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

func (b bitmapKeys) plan(w *step, op engine.Op) bool {
	key := b.layout.Name(engine.HeadOf(op).Key)
	switch op := op.(type) {
	case *bitmaps.Set:
		w.flag(&op.Was, w.Add("setbit", key, op.Offset, op.Value))
	case *bitmaps.Fields:
		w.then(w.Add(fieldArgs("bitfield", key, op.Ops)...), func(r wire.Reply) { op.Results = fieldResults(r) })
	case *bitmaps.Push:
		if op.Bits.Len()/8 <= uploadBytes {
			w.Add(wire.Script(setScript, []string{key}, op.Bits.Bytes())...)
			break
		}
		w.alone = func() error { return b.replace(w.ctx, w.space, "string", []string{key}, bitmapParts(op.Bits)) }
	case *bitmaps.Store:
		b.planStore(w, op.Op, key, b.layout.Names(op.Sources))
	default:
		return false
	}
	return true
}

func fieldArgs(command, key string, ops []bitmap.FieldOp) []any {
	args := []any{command, key}
	for _, op := range ops {
		args = wire.With(args, bitfield.Op(op).Words())
	}
	return args
}

func fieldResults(r wire.Reply) []bitmap.FieldResult {
	items := r.List()
	results := make([]bitmap.FieldResult, len(items))
	for i, item := range items {
		if !item.IsNull() {
			results[i] = bitmap.FieldResult{Value: item.Int(), OK: true}
		}
	}
	return results
}

// storeScript is BITOP, but refuses a destination of another type. Its keys are that, three
// temporary ones, and the sources. On a server that lacks the operators that came with
// Redis 8.2, it builds them from the older ones.
const storeScript = `
local op, dst, any, both, twice, first = ARGV[1], KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5]
for _, key in ipairs(KEYS) do redis.call('STRLEN', key) end
local native = redis.pcall('BITOP', op, dst, unpack(KEYS, 5))
if type(native) == 'number' or not native.err:find('syntax') then return native end

local function bitop(...) redis.call('BITOP', ...) end
if op == 'ONE' then
	for i = 5, #KEYS do
		bitop('AND', both, any, KEYS[i])
		bitop('OR', twice, twice, both)
		bitop('OR', any, any, KEYS[i])
	end
	bitop('XOR', dst, any, twice)
else
	bitop('OR', any, unpack(KEYS, 6))
	bitop('AND', both, first, any)
	bitop('XOR', dst, both, ({DIFF = first, DIFF1 = any, ANDOR = twice})[op]) -- twice is empty
end
return redis.call('UNLINK', any, both, twice)`

// planStore copies any source that is in another slot beside key first. So the BITOP itself is
// atomic, and loses no write to a key that is among its own sources.
func (b bitmapKeys) planStore(w *step, op bitmap.Op, key string, sources []string) {
	store := func() []any {
		keys := []string{key, b.layout.Scratch(w.space, key), b.layout.Scratch(w.space, key), b.layout.Scratch(w.space, key)}
		return wire.Script(storeScript, append(keys, sources...), op.String())
	}
	if b.client.Together(append([]string{key}, sources...)...) {
		w.Add(store()...)
		return
	}
	w.alone = func() error {
		far := map[int]*bitmap.Bitmap{}
		for i, source := range sources {
			if b.client.Together(key, source) {
				continue
			}
			fetched, err := getBitmaps(w.ctx, b.client, source)
			if err != nil {
				return err
			}
			far[i] = fetched[0]
		}
		return b.stage(w.ctx, w.space, key, func(st *staging) (err error) {
			for i, bits := range far {
				if sources[i], err = st.fill(bitmapParts(bits)); err != nil {
					return err
				}
			}
			return st.commit(wire.Command(w.ctx, store()...))
		})
	}
}

func (b bitmapKeys) Get(ctx context.Context, key engine.Key, offset int64) (bool, error) {
	bit, err := b.client.Int(ctx, "getbit", b.layout.Name(key), offset)
	return bit == 1, err
}

func (b bitmapKeys) Len(ctx context.Context, key engine.Key) (int64, error) {
	bytes, err := b.client.Int(ctx, "strlen", b.layout.Name(key))
	return 8 * bytes, err
}

func (b bitmapKeys) CountIn(ctx context.Context, key engine.Key, r bitmap.Range) (int64, error) {
	words := strings.Fields(r.String())
	if len(words) == 1 {
		words = append(words, "-1") // BITCOUNT needs an end
	}
	return b.client.Int(ctx, wire.With([]any{"bitcount", b.layout.Name(key)}, words)...)
}

func (b bitmapKeys) PosIn(ctx context.Context, key engine.Key, value bool, r bitmap.Range) (int64, error) {
	return b.client.Int(ctx, wire.With([]any{"bitpos", b.layout.Name(key), value}, strings.Fields(r.String()))...)
}

func (b bitmapKeys) Fields(ctx context.Context, key engine.Key, gets []bitmap.FieldOp) ([]bitmap.FieldResult, error) {
	r, err := b.client.Do(ctx, fieldArgs("bitfield_ro", b.layout.Name(key), gets)...)
	if err != nil {
		return nil, err
	}
	results := fieldResults(r)
	return results, r.Err()
}

// Ones reads a stretch at a time, and has the server skip the zeros after each.
func (b bitmapKeys) Ones(ctx context.Context, name engine.Key) iter.Seq2[int64, error] {
	const stretch = 64 << 10 // bytes
	key := b.layout.Name(name)
	return func(yield func(int64, error) bool) {
		for start := int64(0); start >= 0; {
			t := wire.NewTrip(ctx)
			value, next := t.Add("getrange", key, start, start+stretch-1), t.Add("bitpos", key, 1, start+stretch)
			if err := b.client.Send(ctx, t.Cmds...); err != nil {
				yield(0, err)
				return
			}
			bits, _ := bitmap.FromBytes([]byte(wire.ReplyOf(value).Text())) // it is short
			for offset := range bits.Ones() {
				if err := b.client.Ready(ctx); err != nil {
					yield(0, err)
					return
				}
				if !yield(8*start+offset, nil) {
					return
				}
			}
			start = wire.ReplyOf(next).Int() >> 3 // -1, for none, stays so
		}
	}
}

func (b bitmapKeys) CountOf(ctx context.Context, op bitmap.Op, sources []engine.Key) (int64, error) {
	keys := b.layout.Names(sources)
	counts, err := b.countThere(ctx, sources[0].Space, op, keys)
	if err != nil {
		return 0, err
	}
	if counts != nil {
		return counts[0], nil
	}
	fetched, err := getBitmaps(ctx, b.client, keys...)
	if err != nil {
		return 0, err
	}
	return op.Count(fetched...)
}

// batchBitmaps bounds how long a count holds up a server, and the days that are fetched at once.
const batchBitmaps = 32

// countThere has the server count a BITOP of each list of keys, through a temporary key that
// lasts only for the transaction. It returns nil if the keys are too many or in several slots, or
// if the server refuses. One that is full, read-only or moving the slot still serves the keys.
func (s *server) countThere(ctx context.Context, space engine.Space, op bitmap.Op, lists ...[]string) (counts []int64, err error) {
	all := slices.Concat(lists...)
	if len(lists) > batchBitmaps || len(lists[0]) > batchBitmaps || !s.client.Together(all...) {
		return nil, nil
	}
	t, scratch := wire.NewTrip(ctx), s.layout.Scratch(space, all[0])
	cmds := make([]*redis.Cmd, len(lists))
	for i, keys := range lists {
		t.Add(wire.With([]any{"bitop", op.String(), scratch}, keys)...)
		cmds[i] = t.Add("bitcount", scratch)
	}
	t.Add("del", scratch)
	err = s.client.Transact(ctx, t.Cmds...)
	if wire.Refused(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	for _, cmd := range cmds {
		counts = append(counts, wire.ReplyOf(cmd).Int())
	}
	return counts, nil
}

func (b bitmapKeys) Pull(ctx context.Context, key engine.Key) (*bitmap.Bitmap, error) {
	pulled, err := getBitmaps(ctx, b.client, b.layout.Name(key))
	if err != nil {
		return nil, err
	}
	return pulled[0], nil
}
