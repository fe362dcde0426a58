package mirror

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// An entry is a member of a sorted set.
type entry struct {
	score  float64
	member string
}

func (e entry) compare(f entry) int {
	return cmp.Or(cmp.Compare(e.score, f.score), cmp.Compare(e.member, f.member))
}

// PointOf returns where a member of key is, if GEOADD could have written its score.
func PointOf(key, member string, score float64) (geo.Point, error) {
	p := geo.FromScore(uint64(score))
	if back, err := p.Score(); err != nil || float64(back) != score {
		return geo.Point{}, wire.WrongType(key, fmt.Errorf("the score %v of member %.100q is not a position", score, member))
	}
	return p, nil
}

func entriesOf(cmd *redis.ZSliceCmd) []entry {
	entries := make([]entry, len(cmd.Val()))
	for i, z := range cmd.Val() {
		member, _ := z.Member.(string) // a reply's always is
		entries[i] = entry{z.Score, member}
	}
	return entries
}

func formatScore(score float64) string { return strconv.FormatFloat(score, 'f', -1, 64) }

// A request asks for up to size entries of one key.
type request struct {
	key      int
	from, to string // scores, as ZRANGEBYSCORE takes them
	downward bool   // from is the higher
	offset   int64
	size     int
}

func (r request) command() string {
	if r.downward {
		return "zrevrangebyscore"
	}
	return "zrangebyscore"
}

// A page answers a request.
type page struct {
	count       int // of its entries, kept or not
	first, last entry
	ties        int     // entries with the last one's score
	kept        []entry // those whose attributes match
}

// readPages answers some requests in one round trip.
func (m *mirror) readPages(ctx context.Context, requests []request) ([]page, error) {
	if len(m.where) > 0 {
		return m.readMatching(ctx, requests)
	}
	cmds := make([]redis.Cmder, len(requests))
	replies := make([]*redis.ZSliceCmd, len(requests))
	for i, r := range requests {
		replies[i] = redis.NewZSliceCmd(ctx, r.command(), m.indexes[r.key].Places, r.from, r.to, "withscores", "limit", r.offset, r.size)
		cmds[i] = replies[i]
	}
	if err := m.client.Send(ctx, cmds...); err != nil {
		return nil, err
	}
	pages := make([]page, len(requests))
	for i, reply := range replies {
		pages[i] = pageOf(entriesOf(reply))
	}
	return pages, nil
}

func pageOf(entries []entry) page {
	if len(entries) == 0 {
		return page{}
	}
	last := entries[len(entries)-1]
	firstTie := slices.IndexFunc(entries, func(e entry) bool { return e.score == last.score })
	return page{count: len(entries), first: entries[0], last: last, ties: len(entries) - firstTie, kept: entries}
}
