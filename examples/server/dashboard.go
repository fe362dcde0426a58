package main

import (
	"context"
	"time"

	"github.com/footfall/footfall/civil"
)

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

type hour struct {
	From     time.Time `json:"from"`
	Visitors int64     `json:"visitors"`
}

// visitorsByHour answers for today, or another of the days whose hours are kept.
func (a *app) visitorsByHour(ctx context.Context, p *params) ([]hour, error) {
	shop, date := required(p, "shop", a.parseShop), optional(p, "date", a.clock.Today(), civil.ParseDate)
	if p.err != nil {
		return nil, p.err
	}
	var hours []hour
	for from := a.clock.StartOf(date); a.clock.DateOf(from) == date; from = from.Add(time.Hour) {
		n, err := a.visitors.CountBetween(ctx, from, from.Add(time.Hour), shop)
		if err != nil {
			return nil, err
		}
		hours = append(hours, hour{from, n})
	}
	return hours, nil
}

type activesReply struct {
	Daily  []int64 `json:"daily"`  // for each of the last days, ending with today
	Weekly []int64 `json:"weekly"` // in the seven days that end on each of those
}

func (a *app) actives(ctx context.Context, p *params) (reply activesReply, err error) {
	const week = 7
	days := optional(p, "days", week, parseLimit)
	if p.err != nil {
		return reply, p.err
	}
	today := a.clock.Today()
	from := today.AddDays(1 - days)
	reply.Daily, err = a.attendance.Rolling(ctx, appScope, from, today, 1)
	if err != nil {
		return reply, err
	}
	reply.Weekly, err = a.attendance.Rolling(ctx, appScope, from, today, week)
	return reply, err
}

type onlineReply struct {
	Online int64 `json:"online"` // how many devices are
}

func (a *app) setOnline(ctx context.Context, p *params) (onlineReply, error) {
	device, on := required(p, "device", parseDevice), optional(p, "on", true, parseBool)
	if p.err != nil {
		return onlineReply{}, p.err
	}
	if _, err := a.online.Set(ctx, device, on); err != nil {
		return onlineReply{}, err
	}
	return a.countOnline(ctx, p)
}

func (a *app) countOnline(ctx context.Context, _ *params) (onlineReply, error) {
	n, err := a.online.Count(ctx)
	return onlineReply{n}, err
}
