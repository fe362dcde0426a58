package redisstore

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/geo"
)

// An entry is a member of a sorted set.
type entry struct {
	score  float64
	member string
}

func (e entry) compare(f entry) int {
	return cmp.Or(cmp.Compare(e.score, f.score), cmp.Compare(e.member, f.member))
}

// point returns where e is, if GEOADD could have written its score.
func (e entry) point(key string) (geo.Point, error) {
	p := geo.FromScore(uint64(e.score))
	if score, err := p.Score(); err != nil || float64(score) != e.score {
		return geo.Point{}, wrongType(key, fmt.Errorf("the score %v of member %.100q is not a position", e.score, e.member))
	}
	return p, nil
}

// addTo adds e, which is a member of key, to x.
func (e entry) addTo(x *geo.Index, key string) error {
	p, err := e.point(key)
	if err != nil {
		return err
	}
	_, err = x.Add(e.member, p)
	return err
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

// lookUp returns, for each key, the entries that it has for some members.
func (db *DB) lookUp(ctx context.Context, keys, members []string) ([][]entry, error) {
	cmds := make([]*redis.Cmd, len(keys))
	err := db.send(ctx, func(p redis.Pipeliner) {
		for i, key := range keys {
			args := []any{"zmscore", key}
			for _, member := range members {
				args = append(args, member)
			}
			cmds[i] = p.Do(ctx, args...) // the typed command reads a missing member as zero
		}
	})
	if err != nil {
		return nil, err
	}
	found := make([][]entry, len(keys))
	for i, cmd := range cmds {
		scores, err := cmd.Slice()
		if err != nil || len(scores) != len(members) {
			return nil, unexpected(cmd)
		}
		for j, reply := range scores {
			if reply == nil {
				continue
			}
			score, err := strconv.ParseFloat(fmt.Sprint(reply), 64) // text in RESP2, a double in RESP3
			if err != nil {
				return nil, unexpected(cmd)
			}
			found[i] = append(found[i], entry{score, members[j]})
		}
	}
	return found, nil
}

// A scan reads a range of scores in order, a page at a time. Whatever is
// written meanwhile, it yields each unchanged member exactly once.
//
// Redis can resume at a score, but among equal scores only at an offset, which
// other writers shift. So each page starts with the last entry already read. If
// it starts later, some may have been missed, and the scan steps back.
type scan struct {
	min, max string // as ZRANGEBYSCORE takes them
	last     *entry // nil: nothing read yet
	offset   int64  // where last is thought to be, among the entries with its score
	done     bool
}

// queue asks for the next page.
func (s *scan) queue(ctx context.Context, p redis.Pipeliner, key string, size int) *redis.ZSliceCmd {
	r := &redis.ZRangeBy{Min: s.min, Max: s.max, Offset: s.offset, Count: int64(size)}
	if s.last != nil {
		r.Min = formatScore(s.last.score)
	}
	return p.ZRangeByScoreWithScores(ctx, key, r)
}

// advance takes the page that queue asked for, and returns its new entries.
func (s *scan) advance(page []entry, size int) []entry {
	overshot := s.offset > 0 && (len(page) == 0 || page[0].compare(*s.last) > 0)
	if overshot {
		s.stepBack(size)
		return nil
	}
	s.done = len(page) < size
	if len(page) == 0 {
		return nil
	}
	old, end := s.last, page[len(page)-1]
	if old != nil && old.score == end.score {
		s.offset += int64(len(page) - 1)
	} else {
		firstTie := slices.IndexFunc(page, func(e entry) bool { return e.score == end.score })
		s.offset = int64(len(page) - 1 - firstTie)
	}
	if old != nil {
		page = slices.DeleteFunc(page, func(e entry) bool { return e.compare(*old) <= 0 })
	}
	if len(page) > 0 {
		s.last = &end
	}
	return page
}

// stepBack lowers the offset by half a page, so that the next page still gains
// ground. Deep in a crowd it takes a share of the offset instead, so that a
// large removal costs few steps.
func (s *scan) stepBack(pageSize int) {
	const shares = 8
	halfPage, share := int64(pageSize/2), s.offset/shares+1
	s.offset = max(s.offset-max(halfPage, share), 0)
}
