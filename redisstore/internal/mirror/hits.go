package mirror

import (
	"cmp"
	"context"
	"slices"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/attrs"
	"github.com/footfall/footfall/internal/geocore"
	"github.com/footfall/footfall/internal/spatial"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// A searchFunc is [mirror.search], or one that adds to it.
type searchFunc func(context.Context, spatial.Query) ([]spatial.Match, error)

// hits returns the matches that search finds and keep accepts. keep may be nil.
func (m *mirror) hits(ctx context.Context, keep func(string) bool, withAttrs bool, search searchFunc) ([]geo.Hit, error) {
	if withAttrs {
		return m.hitsWithAttrs(ctx, keep, search)
	}
	page := func(q spatial.Query, _ bool) ([]spatial.Match, map[string]attrs.Packed, error) {
		matches, err := search(ctx, q)
		return matches, nil, err
	}
	return geocore.AppendHits([]geo.Hit(nil), m.query, keep, false, page)
}

// hitsWithAttrs reads the attributes last, so that only those of hits are downloaded. By then a
// member may have gone, or may no longer match. It is left out, and the next takes its place,
// since a short page would pass for the last.
func (m *mirror) hitsWithAttrs(ctx context.Context, keep func(string) bool, search searchFunc) ([]geo.Hit, error) {
	verdicts := map[string]bool{} // so that keep is asked once about each member
	wanted := func(member string) bool {
		if _, known := verdicts[member]; !known {
			verdicts[member] = keep == nil || keep(member)
		}
		return verdicts[member]
	}
	filter := wanted
	if keep == nil {
		filter = nil // one makes a search read more, so there is none until it is needed
	}
	held := map[placing]attrs.Packed{}
	for {
		hits, err := m.hits(ctx, filter, false, search)
		if err != nil {
			return nil, err
		}
		if err := m.readAttrs(ctx, hits, held); err != nil {
			return nil, err
		}
		whole := true
		for i, h := range hits {
			packed, exists := held[m.placingOf(h.Member)]
			hits[i].Attrs = new(geo.Attrs(packed.Unpack()))
			if !exists || !packed.Matches(m.where) {
				verdicts[h.Member], whole = false, false
			}
		}
		if whole {
			return hits, nil
		}
		filter = wanted
	}
}

// A placing is a member in one key.
type placing struct {
	key    int
	member string
}

// placingOf returns where a member counts.
func (m *mirror) placingOf(member string) placing { return placing{m.keyOf[member], member} }

// readAttrs adds to held the attributes that it lacks, of those hits that still exist.
func (m *mirror) readAttrs(ctx context.Context, hits []geo.Hit, held map[placing]attrs.Packed) error {
	unread := make([][]string, len(m.indexes))
	for _, h := range hits {
		p := m.placingOf(h.Member)
		if _, known := held[p]; !known {
			unread[p.key] = append(unread[p.key], p.member)
		}
	}
	for key, members := range unread {
		found, err := m.indexes[key].attrsOf(ctx, m.client, members)
		if err != nil {
			return err
		}
		for member, packed := range found {
			held[placing{key, member}] = packed
		}
	}
	return nil
}

// attrsOf returns the attributes, which may be empty, of those members that exist.
func (x Index) attrsOf(ctx context.Context, c *wire.Client, members []string) (map[string]attrs.Packed, error) {
	found := map[string]attrs.Packed{}
	for members := range slices.Chunk(members, wire.MaxItems) {
		t := wire.NewTrip(ctx)
		scoresCmd := t.Add(wire.With([]any{"zmscore", x.Places}, members)...)
		textsCmd := t.Add(wire.With([]any{"hmget", x.Attrs}, members)...)
		if err := c.ReadTogether(ctx, t.Cmds...); err != nil {
			return nil, err
		}
		scores, texts := wire.ReplyOf(scoresCmd), wire.ReplyOf(textsCmd)
		for i, member := range members {
			if scores.At(i).IsNull() {
				continue
			}
			text, _ := texts.At(i).OptionalText()
			packed, err := attrs.Parse(text)
			if err != nil {
				return nil, wire.WrongType(x.Attrs, err)
			}
			found[member] = packed
		}
		if err := cmp.Or(scores.Err(), texts.Err()); err != nil {
			return nil, err
		}
	}
	return found, nil
}
