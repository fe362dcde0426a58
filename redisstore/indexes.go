package redisstore

import (
	"context"
	"iter"
	"slices"
	"strconv"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/attrs"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/indexes"
	"github.com/footfall/footfall/redisstore/internal/mirror"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// An index is a plain GEO key. Its attributes are a hash in the same slot, with the same expiry.
// The scripts take those two keys.

func (x indexKeys) keysOf(key engine.Key) mirror.Index {
	return mirror.Index{Places: x.layout.Name(key), Attrs: x.layout.Attrs(key)}
}

// putScript takes a condition, "NX", "XX" or "", and then scores and members. It returns how
// many members it added, and how many it moved. A new member has no attributes, even if another
// program removed one of that name and left them.
const putScript = `
local added, moved, hasAttrs = 0, 0, redis.call('EXISTS', KEYS[2]) == 1
for i = 2, #ARGV, 2 do
	local score, member = ARGV[i], ARGV[i + 1]
	if ARGV[1] ~= 'XX' and redis.call('ZADD', KEYS[1], 'NX', score, member) == 1 then
		added = added + 1
		if hasAttrs then redis.call('HDEL', KEYS[2], member) end
	elseif ARGV[1] ~= 'NX' then
		moved = moved + redis.call('ZADD', KEYS[1], 'XX', 'CH', score, member)
	end
end
return {added, moved}`

// attrsScript takes a member, its attributes, and its score unless it is to stay where it is. It
// returns 1 if the member was there.
const attrsScript = `
local member, attrs, score = ARGV[1], ARGV[2], ARGV[3]
local was = redis.call('ZSCORE', KEYS[1], member) and 1 or 0
redis.call('HGET', KEYS[2], member) -- refuses another type, before anything is written
if score then redis.call('ZADD', KEYS[1], score, member) elseif was == 0 then return 0 end
if attrs == '' then
	redis.call('HDEL', KEYS[2], member)
	return was
end
redis.call('HSET', KEYS[2], member, attrs)
local left = redis.call('PTTL', KEYS[1])
if left < 0 then redis.call('PERSIST', KEYS[2]) else redis.call('PEXPIRE', KEYS[2], string.format('%.0f', left + 1)) end
return was`

// removeScript takes a member, and returns 1 if it was there.
const removeScript = `
local was = redis.call('ZREM', KEYS[1], ARGV[1])
if redis.call('EXISTS', KEYS[1]) == 1 then redis.call('HDEL', KEYS[2], ARGV[1]) else redis.call('UNLINK', KEYS[2]) end
return was`

var conditionWords = map[geo.Condition]string{geo.IfAbsent: "NX", geo.IfPresent: "XX"}

func (x indexKeys) plan(w *step, op engine.Op) bool {
	keys := x.keysOf(engine.HeadOf(op).Key).Keys()
	switch op := op.(type) {
	case *indexes.Put:
		w.then(w.Add(wire.Script(putScript, keys, conditionWords[op.Condition], op.Score, op.Member)...), func(r wire.Reply) {
			switch {
			case r.At(0).Int() > 0:
				op.Change = geo.Added
			case r.At(1).Int() > 0:
				op.Change = geo.Moved
			default:
				op.Change = geo.Unchanged
			}
		})
	case *indexes.AddAll:
		op.Added = 0
		for entries := range slices.Chunk(op.Entries, wire.MaxItems) {
			args := []any{""}
			for _, e := range entries {
				args = append(args, uint64(e.Score), e.Member)
			}
			w.then(w.Add(wire.Script(putScript, keys, args...)...), func(r wire.Reply) { op.Added += int(r.At(0).Int()) })
		}
	case *indexes.Set:
		w.then(w.Add(wire.Script(attrsScript, keys, op.Member, string(op.Attrs), op.Score)...), func(r wire.Reply) { op.Added = r.Int() == 0 })
	case *indexes.SetAttrs:
		w.flag(&op.Found, w.Add(wire.Script(attrsScript, keys, op.Member, string(op.Attrs))...))
	case *indexes.Remove:
		w.flag(&op.Was, w.Add(wire.Script(removeScript, keys, op.Member)...))
	case *indexes.Push:
		w.alone = func() error { return x.replace(w.ctx, w.space, "zset", keys, placeParts(op.From), attrsParts(op.From)) }
	default:
		return false
	}
	return true
}

// placeParts uploads the members of an index that nothing changes.
func placeParts(from *geo.Index) iter.Seq[part] {
	return pairParts("zadd", func(yield func(string, string) bool) {
		for member, p := range from.All() {
			score, _ := p.Score() // it came from one
			if !yield(strconv.FormatUint(score, 10), member) {
				return
			}
		}
	})
}

func attrsParts(from *geo.Index) iter.Seq[part] {
	return pairParts("hset", func(yield func(string, string) bool) {
		for member := range from.All() {
			a, _ := from.Attrs(member)
			packed, _ := attrs.Pack(attrs.Attrs(a)) // they were valid when they were set
			if packed != "" && !yield(member, string(packed)) {
				return
			}
		}
	})
}

// pairParts puts many pairs in each ZADD or HSET.
func pairParts(command string, pairs iter.Seq2[string, string]) iter.Seq[part] {
	return func(yield func(part) bool) {
		var words []string
		size := 0
		flush := func() bool {
			own := words
			p := part{size, len(own) / 2, func(key string) []any { return wire.With([]any{command, key}, own) }}
			words, size = nil, 0
			return len(own) == 0 || yield(p)
		}
		for a, b := range pairs {
			words, size = append(words, a, b), size+len(a)+len(b)
			if (len(words) == 2*wire.MaxItems || size >= uploadBytes) && !flush() {
				return
			}
		}
		flush()
	}
}

func (x indexKeys) Len(ctx context.Context, key engine.Key) (int, error) {
	n, err := x.client.Int(ctx, "zcard", x.layout.Name(key))
	return int(n), err
}

// fetch copies those of some members that exist. After an error it returns nil, which reads as
// an empty index.
func (x indexKeys) fetch(ctx context.Context, name engine.Key, members ...string) (*geo.Index, error) {
	key := x.layout.Name(name)
	r, err := x.client.Do(ctx, wire.With([]any{"zmscore", key}, members)...)
	if err != nil {
		return nil, err
	}
	found := new(geo.Index)
	for i, member := range members {
		if score := r.At(i); !score.IsNull() {
			if err := addScored(found, key, member, score.Float()); err != nil {
				return nil, err
			}
		}
	}
	if err := r.Err(); err != nil {
		return nil, err
	}
	return found, nil
}

// addScored adds a member of key to an index here.
func addScored(to *geo.Index, key, member string, score float64) error {
	p, err := mirror.PointOf(key, member, score)
	if err == nil {
		_, err = to.Add(member, p)
	}
	return err
}

func (x indexKeys) Pos(ctx context.Context, key engine.Key, member string) (geo.Point, bool, error) {
	found, err := x.fetch(ctx, key, member)
	p, ok := found.Pos(member)
	return p, ok, err
}

func (x indexKeys) Dist(ctx context.Context, key engine.Key, a, b string) (geo.Distance, bool, error) {
	found, err := x.fetch(ctx, key, a, b)
	d, ok := found.Dist(a, b)
	return d, ok, err
}

func (x indexKeys) Attrs(ctx context.Context, key engine.Key, member string) (attrs.Packed, bool, error) {
	keys, t := x.keysOf(key), wire.NewTrip(ctx)
	score, held := t.Add("zscore", keys.Places, member), t.Add("hget", keys.Attrs, member)
	if err := x.client.ReadTogether(ctx, t.Cmds...); err != nil || wire.ReplyOf(score).IsNull() {
		return "", false, err
	}
	text, _ := wire.ReplyOf(held).OptionalText()
	packed, err := attrs.Parse(text)
	if err != nil {
		return "", false, wire.WrongType(keys.Attrs, err)
	}
	return packed, true, nil
}

func (x indexKeys) Search(ctx context.Context, q geo.Query, keys ...engine.Key) ([]geo.Hit, error) {
	all := make([]mirror.Index, len(keys))
	for i, key := range keys {
		all[i] = x.keysOf(key)
	}
	if err := x.client.Ready(ctx); err != nil {
		return nil, err
	}
	return mirror.Search(ctx, x.client, q, all...)
}

// Count costs as much as the search, since Redis cannot count an area.
func (x indexKeys) Count(ctx context.Context, key engine.Key, q geo.Query) (int, error) {
	q.WithAttrs = false
	hits, err := x.Search(ctx, q, key)
	return len(hits), err
}

func (x indexKeys) Clusters(ctx context.Context, key engine.Key, within geo.Area, zoom int, where []geo.Match) ([]geo.Cluster, error) {
	hits, err := x.Search(ctx, geo.Query{Within: within, Where: where}, key)
	if err != nil {
		return nil, err
	}
	return indexes.ClustersAmong(hits, within, zoom)
}

func (x indexKeys) All(ctx context.Context, key engine.Key, yield func(string, geo.Point) bool) error {
	for h, err := range x.keysOf(key).All(ctx, x.client) {
		if err == nil {
			err = x.client.Ready(ctx)
		}
		if err != nil || !yield(h.Member, h.Point) {
			return err
		}
	}
	return nil
}

// Pull is ZSCAN, so a member that moves meanwhile is copied too, at one of its positions.
func (x indexKeys) Pull(ctx context.Context, key engine.Key) (*geo.Index, error) {
	keys, pulled := x.keysOf(key), new(geo.Index)
	err := x.client.Pin(ctx, keys.Places, func(node *wire.Client) error {
		err := node.ScanPairs(ctx, "zscan", keys.Places, func(member, text string) error {
			score, err := strconv.ParseFloat(text, 64)
			if err != nil {
				return err
			}
			return addScored(pulled, keys.Places, member, score)
		})
		if err != nil {
			return err
		}
		return node.ScanPairs(ctx, "hscan", keys.Attrs, func(member, text string) error {
			packed, err := attrs.Parse(text)
			if err != nil {
				return wire.WrongType(keys.Attrs, err)
			}
			_, err = pulled.SetAttrs(member, geo.Attrs(packed.Unpack()))
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	return pulled, nil
}
