package redisstore

import (
	"context"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/internal/bridge"
	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/stream"
)

// Trim removes the oldest entries down to t, and returns how many. It is XTRIM,
// always exact.
//
// With [stream.Acked] no entry goes that a group still needs, but a server may
// keep more than memory would. Redis 8.2 and later can stop short when it has
// passed over such entries. Valkey and older releases lack the policy, and
// there Trim stops at the first such entry; [stream.DelRef] is
// [errors.ErrUnsupported] on them.
func (s *Stream) Trim(ctx context.Context, t stream.Threshold, p stream.Policy) (removed int, err error) {
	trim, err := bridge.Into[*stream.Stream]().Trim(t, p)
	if err != nil {
		return 0, wrap(err)
	}
	removed, err = s.xtrim(ctx, trim)
	if refusedWith(err, "ERR syntax") {
		if trim.Policy == streamcore.DelRef {
			return 0, wrap(fmt.Errorf("%w: the server has no XTRIM DELREF: %w", errors.ErrUnsupported, err))
		}
		removed, err = s.trimUnneeded(ctx, trim)
	}
	return removed, wrap(err)
}

func (s *Stream) xtrim(ctx context.Context, t streamcore.Trim) (removed int, err error) {
	if s == nil {
		return 0, errNoClient
	}
	args := []any{"xtrim", s.key, "minid", t.MinID.String()} // with no threshold, 0-0 keeps all
	if t.Strategy == streamcore.ByMaxLen {
		args = []any{"xtrim", s.key, "maxlen", t.MaxLen}
	}
	switch t.Policy {
	case streamcore.DelRef:
		args = append(args, "delref")
	case streamcore.Acked:
		args = append(args, "acked")
	case streamcore.KeepRef: // the default, which older servers have no word for
	}
	cmd := redis.NewIntCmd(ctx, args...)
	if err := s.db.sendOnce(ctx, cmd); err != nil {
		return 0, err
	}
	return int(cmd.Val()), nil
}

func (s *Stream) trimBelow(ctx context.Context, id stream.ID) (removed int, err error) {
	return s.xtrim(ctx, streamcore.Trim{Strategy: streamcore.ByMinID, MinID: streamcore.ID(id)})
}

// trimUnneeded trims to t, but not past the first entry that a group needs.
// Reading and acknowledging only move that entry on, so they can run meanwhile.
func (s *Stream) trimUnneeded(ctx context.Context, t streamcore.Trim) (removed int, err error) {
	info, err := s.info(ctx)
	if err != nil {
		return 0, err
	}
	keepFrom := firstNeeded(info)
	if t.Strategy != streamcore.ByMaxLen {
		return s.trimBelow(ctx, earlier(keepFrom, stream.ID(t.MinID)))
	}
	// XTRIM takes a length or an ID, and not both. So find the ID a page at a time.
	for surplus := int64(info.Len) - t.MaxLen; surplus > 0; {
		var page []stream.Entry
		page, surplus, err = s.surplusPage(ctx, t.MaxLen, min(surplus, batchItems))
		if err != nil || len(page) == 0 {
			return removed, err
		}
		afterPage, _ := page[len(page)-1].ID.Next()
		n, err := s.trimBelow(ctx, earlier(keepFrom, afterPage))
		removed += n
		if err != nil || keepFrom.Compare(afterPage) <= 0 {
			return removed, err
		}
	}
	return removed, nil
}

// surplusPage returns up to count of the entries that maxLen has no room for,
// and how many more there are. It reads the length again, since another client
// may be trimming too.
func (s *Stream) surplusPage(ctx context.Context, maxLen, count int64) (page []stream.Entry, more int64, err error) {
	var length *redis.IntCmd
	var first *redis.Cmd
	err = s.db.send(ctx, func(p redis.Pipeliner) {
		first = p.Do(ctx, "xrange", s.key, "-", "+", "count", count)
		length = p.XLen(ctx, s.key) // second, so that a trim in between only shortens the page
	})
	if err != nil {
		return nil, 0, err
	}
	r := replyOf(first)
	page = entriesIn(r)
	surplus := max(length.Val()-maxLen, 0)
	page = page[:min(int64(len(page)), surplus)]
	return page, surplus - int64(len(page)), r.err()
}

// firstNeeded returns an ID below which every entry has been read and
// acknowledged by every group.
func firstNeeded(info stream.Info) stream.ID {
	first, _ := info.LastID.Next()
	for _, g := range info.Groups {
		unread, _ := g.LastID.Next()
		first = earlier(first, unread)
		if g.Pending > 0 {
			first = earlier(first, g.FirstPending)
		}
	}
	return first
}

func earlier(a, b stream.ID) stream.ID {
	if b.Compare(a) < 0 {
		return b
	}
	return a
}
