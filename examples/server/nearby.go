package main

import (
	"context"
	"strings"

	"github.com/footfall/footfall/geo"
)

type shop struct {
	ID       string    `json:"id"`
	Name     string    `json:"name"`
	Category string    `json:"category"`
	Point    geo.Point `json:"point"`
	Metres   float64   `json:"metres"`
}

type nearbyReply struct {
	Shops []shop     `json:"shops"`
	Next  geo.Cursor `json:"next,omitzero"` // absent on the last page
}

const maxPage = 100

func (a *app) nearby(ctx context.Context, p *params) (nearbyReply, error) {
	limit := optional(p, "limit", 20, parseLimit)
	q := geo.Query{
		Center:    geo.Point{Lon: required(p, "lon", parseFloat), Lat: required(p, "lat", parseFloat)},
		Within:    geo.Radius(geo.Distance(optional(p, "radius", 2000, parseFloat))),
		After:     optional(p, "cursor", geo.Cursor{}, geo.ParseCursor),
		WithAttrs: true,
		Limit:     limit + 1, // one more shows whether there is a next page
	}
	if category := p.values.Get("category"); category != "" {
		q.Where = []geo.Match{geo.Tagged(category)}
	}
	if p.err != nil {
		return nearbyReply{}, p.err
	}
	hits, err := a.shops.Search(ctx, q)
	reply := nearbyReply{Shops: []shop{}}
	if len(hits) > limit {
		hits, reply.Next = hits[:limit], hits[limit-1].Cursor()
	}
	for _, h := range hits {
		category := strings.Join(h.Attrs.Tags, ",")
		reply.Shops = append(reply.Shops, shop{h.Member, h.Attrs.Data, category, h.Point, h.Distance.In(geo.Meter)})
	}
	return reply, err
}
