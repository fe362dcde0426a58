package mirror

import (
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/internal/attrs"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// matchingScript reads pages of a GEO key, and leaves out the members whose attributes do not
// match. It is [attrs.Packed.Matches] on the server, so that those are never downloaded.
//
// Its arguments are the number of conditions; for each, a number's name and its range, or ""
// and some tags; and then the requests. It answers each with the fields of a [page].
const matchingScript = `
local taken = 0
local function take()
	taken = taken + 1
	return ARGV[taken]
end

local where = {}
for i = 1, tonumber(take()) do
	local condition = {number = take(), tags = {}}
	if condition.number ~= '' then
		condition.low, condition.high = struct.unpack('<dd', take())
	else
		for j = 1, tonumber(take()) do condition.tags[j] = take() end
	end
	where[i] = condition
end

local function matches(packed)
	if packed:byte(1) ~= 1 then error('the attributes have an unknown version') end
	local tags, numbers, at = {}, {}, 2
	for _ = 1, packed:byte(at) do
		local last = at + 1 + packed:byte(at + 1)
		tags[packed:sub(at + 2, last)] = true
		at = last
	end
	at = at + 1
	for _ = 1, packed:byte(at) do
		local last = at + 1 + packed:byte(at + 1)
		numbers[packed:sub(at + 2, last)] = struct.unpack('<d', packed, last + 1)
		at = last + 8
	end
	for _, condition in ipairs(where) do
		local value = numbers[condition.number]
		local holds = value and condition.low <= value and value <= condition.high
		for _, tag in ipairs(condition.tags) do holds = holds or tags[tag] end
		if not holds then return false end
	end
	return true
end

local pages = {}
while taken < #ARGV do
	local rows = redis.call(take(), KEYS[1], take(), take(), 'WITHSCORES', 'LIMIT', take(), take())
	local ties, kept = 0, {}
	for i = 1, #rows, 2 do
		if rows[i + 1] == rows[#rows] then ties = ties + 1 end
		local packed = redis.call('HGET', KEYS[2], rows[i])
		if packed and matches(packed) then table.insert(kept, {rows[i], rows[i + 1]}) end
	end
	table.insert(pages, {#rows / 2, ties, kept, {rows[1], rows[2]}, {rows[#rows - 1], rows[#rows]}})
end
return pages`

func whereArgs(where []attrs.Match) []any {
	args := []any{len(where)}
	for _, match := range where {
		if number, low, high, ok := attrs.RangeOf(match); ok {
			bounds := binary.LittleEndian.AppendUint64(nil, math.Float64bits(low))
			args = append(args, number, binary.LittleEndian.AppendUint64(bounds, math.Float64bits(high)))
			continue
		}
		tags, _ := attrs.TagsOf(match)
		args = wire.With(append(args, "", len(tags)), tags)
	}
	return args
}

// readMatching is readPages for a query with conditions. It runs one script for each key.
func (m *mirror) readMatching(ctx context.Context, requests []request) ([]page, error) {
	byKey := map[int][]int{}
	for i, r := range requests {
		byKey[r.key] = append(byKey[r.key], i)
	}
	t, cmds := wire.NewTrip(ctx), map[int]*redis.Cmd{}
	for key, own := range byKey {
		args := whereArgs(m.where)
		for _, i := range own {
			r := requests[i]
			args = append(args, r.command(), r.from, r.to, r.offset, r.size)
		}
		cmds[key] = t.Add(wire.Script(matchingScript, m.indexes[key].Keys(), args...)...)
	}
	if err := m.client.Send(ctx, t.Cmds...); err != nil {
		return nil, err
	}
	pages := make([]page, len(requests))
	for key, own := range byKey {
		reply := wire.ReplyOf(cmds[key])
		for n, i := range own {
			pages[i] = pageIn(reply.At(n))
			m.tested += pages[i].count
		}
		if err := reply.Err(); err != nil {
			return nil, err
		}
	}
	return pages, nil
}

func pageIn(r wire.Reply) page {
	entryIn := func(r wire.Reply) entry { return entry{r.At(1).Float(), r.At(0).Text()} }
	p := page{count: int(r.At(0).Int()), ties: int(r.At(1).Int())}
	for _, kept := range r.At(2).List() {
		p.kept = append(p.kept, entryIn(kept))
	}
	if p.count > 0 {
		p.first, p.last = entryIn(r.At(3)), entryIn(r.At(4))
	}
	return p
}

// lookUp returns, for each key, the entries that it has for some members and that match.
func (m *mirror) lookUp(ctx context.Context, members []string) ([][]entry, error) {
	replies, err := wire.Each(ctx, m.client, m.indexes, func(x Index) []any { return wire.With([]any{"zmscore", x.Places}, members) })
	if err != nil {
		return nil, err
	}
	found := make([][]entry, len(replies))
	for key, reply := range replies {
		for i, member := range members {
			if score := reply.At(i); !score.IsNull() {
				found[key] = append(found[key], entry{score.Float(), member})
			}
		}
		if err := reply.Err(); err != nil {
			return nil, err
		}
		if len(m.where) == 0 {
			continue
		}
		held, err := m.indexes[key].attrsOf(ctx, m.client, membersOf(found[key]))
		if err != nil {
			return nil, err
		}
		found[key] = slices.DeleteFunc(found[key], func(e entry) bool { return !held[e.member].Matches(m.where) })
	}
	return found, nil
}

func membersOf(entries []entry) []string {
	members := make([]string, len(entries))
	for i, e := range entries {
		members[i] = e.member
	}
	return members
}
