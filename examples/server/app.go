package main

import (
	"context"
	"net/http"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/examples/internal/backend"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/dataset"
	"github.com/footfall/footfall/streak"
)

type app struct {
	clock    civil.Clock
	venues   map[string]dataset.Venue // by ID; never written after newApp
	shops    backend.ShopIndex
	streaks  *streak.Tracker
	visitors *uv.Counter
}

func newApp(ctx context.Context, clock civil.Clock, venues []dataset.Venue, st stores) (a *app, err error) {
	if clock.Now == nil {
		clock.Now = time.Now
	}
	a = &app{clock: clock, venues: map[string]dataset.Venue{}, shops: st.shops}
	for _, v := range venues {
		a.venues[v.ID] = v
		if _, err := a.shops.Add(ctx, v.ID, v.Point); err != nil {
			return nil, err
		}
	}
	a.streaks, err = streak.NewTracker(streak.Config{Clock: clock, Store: st.streaks})
	if err != nil {
		return nil, err
	}
	a.visitors, err = uv.NewCounter(uv.Config{Clock: clock, Store: st.visitors})
	if err != nil {
		return nil, err
	}
	return a, nil
}

func (a *app) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /nearby", serve(a.nearby))
	mux.Handle("POST /checkin", serve(a.checkIn))
	mux.Handle("GET /streak", serve(a.streak))
	mux.Handle("GET /visitors", serve(a.countVisitors))
	return mux
}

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
		Center: geo.Point{Lon: required(p, "lon", parseFloat), Lat: required(p, "lat", parseFloat)},
		Within: geo.Radius(geo.Distance(optional(p, "radius", 2000, parseFloat))),
		After:  optional(p, "cursor", geo.Cursor{}, geo.ParseCursor),
		Limit:  limit + 1, // one more shows whether there is a next page
	}
	category := p.values.Get("category")
	q.Filter = func(id string) bool {
		v, known := a.venues[id] // Redis may still have a shop that has left the file
		return known && (category == "" || v.Category == category)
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
		v := a.venues[h.Member]
		reply.Shops = append(reply.Shops, shop{v.ID, v.Name, v.Category, v.Point, h.Distance.In(geo.Meter)})
	}
	return reply, err
}

type checkInReply struct {
	Date  civil.Date `json:"date"`
	First bool       `json:"first"` // the user's first check-in of the day
}

func (a *app) checkIn(ctx context.Context, p *params) (checkInReply, error) {
	user, shop := required(p, "user", parseUser), required(p, "shop", a.parseShop)
	if p.err != nil {
		return checkInReply{}, p.err
	}
	now := a.clock.Now()
	if err := a.visitors.Visit(ctx, shop, now, user); err != nil {
		return checkInReply{}, err
	}
	today := a.clock.DateOf(now)
	first, err := a.streaks.CheckIn(ctx, user, today)
	return checkInReply{today, first}, err
}

type streakReply struct {
	Days  int        `json:"days"`
	Since civil.Date `json:"since,omitzero"`
}

func (a *app) streak(ctx context.Context, p *params) (streakReply, error) {
	user := required(p, "user", parseUser)
	if p.err != nil {
		return streakReply{}, p.err
	}
	run, err := a.streaks.Current(ctx, user, a.clock.Today())
	return streakReply{run.Days, run.First}, err
}

type visitorsReply struct {
	Visitors int64 `json:"visitors"`
}

func (a *app) countVisitors(ctx context.Context, p *params) (visitorsReply, error) {
	shop := required(p, "shop", a.parseShop)
	if p.err == nil && !p.values.Has("from") && !p.values.Has("to") {
		n, err := a.visitors.Total(ctx, shop)
		return visitorsReply{n}, err
	}
	from, to := required(p, "from", civil.ParseDate), required(p, "to", civil.ParseDate)
	if p.err != nil {
		return visitorsReply{}, p.err
	}
	n, err := a.visitors.Count(ctx, from, to, shop)
	return visitorsReply{n}, err
}
