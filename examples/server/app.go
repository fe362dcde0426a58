package main

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/dataset"
	"github.com/footfall/footfall/streak"
	"github.com/footfall/footfall/stream"
)

const (
	appScope  = "app" // of attendance
	keepHours = 48    // so that yesterday's are all there
)

// The events are a log for other programs to read, so the old ones go even if nobody has.
var keepEvents = stream.Retention{Limit: stream.MaxAge(30 * 24 * time.Hour), DropUnread: true}

type app struct {
	clock civil.Clock
	db    *footfall.DB

	streaks    *streak.Tracker
	roster     *streak.Roster
	attendance *streak.Attendance
	visitors   *uv.Counter
	events     *footfall.Stream
	online     *footfall.Bitmap // by the device's number

	// The shops come from a file at each start, so they stay in memory.
	shops  *footfall.Index
	isShop map[string]bool // by ID; never written after newApp
}

func newApp(ctx context.Context, db *footfall.DB, clock civil.Clock, venues []dataset.Venue) (*app, error) {
	if clock.Now == nil {
		clock.Now = time.Now
	}
	a := &app{
		clock:  clock,
		db:     db,
		events: db.Stream("server:checkins").Keeping(keepEvents),
		online: db.Bitmap("server:online"),
		shops:  footfall.New(footfall.Config{}).Index("shops"),
		isShop: map[string]bool{},
	}
	for _, v := range venues {
		a.isShop[v.ID] = true
		if _, err := a.shops.Set(ctx, v.ID, v.Point, v.Attrs()); err != nil {
			return nil, err
		}
	}
	var errs [4]error
	a.streaks, errs[0] = streak.NewTracker(streak.Config{Clock: clock, Store: db.Streaks()})
	a.roster, errs[1] = streak.NewRoster(streak.RosterConfig{Store: db.Roster()})
	a.attendance, errs[2] = streak.NewAttendance(streak.AttendanceConfig{Clock: clock, Store: db.Attendance()})
	a.visitors, errs[3] = uv.NewCounter(uv.Config{Clock: clock, Store: db.Visitors(), KeepHours: keepHours})
	return a, errors.Join(errs[:]...)
}

func (a *app) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /checkin", serve(a.checkIn))
	mux.Handle("GET /streak", serve(a.streak))
	mux.Handle("GET /actives", serve(a.actives))
	mux.Handle("GET /visitors", serve(a.countVisitors))
	mux.Handle("GET /hours", serve(a.visitorsByHour))
	mux.Handle("GET /nearby", serve(a.nearby))
	mux.Handle("POST /online", serve(a.setOnline))
	mux.Handle("GET /online", serve(a.countOnline))
	return mux
}

type checkInReply struct {
	Date  civil.Date `json:"date"`
	First bool       `json:"first"` // the user's first check-in of the day
	Days  int        `json:"days"`  // their streak, with this one
}

func (a *app) checkIn(ctx context.Context, p *params) (checkInReply, error) {
	user, shop := required(p, "user", parseUser), required(p, "shop", a.parseShop)
	if p.err != nil {
		return checkInReply{}, p.err
	}
	id, err := a.roster.ID(ctx, user) // a number that goes unused does no harm
	if err != nil {
		return checkInReply{}, err
	}
	now := a.clock.Now()
	today := a.clock.DateOf(now)

	var b footfall.Batch
	result := b.Record(a.streaks, user, today, today)
	b.Mark(a.attendance, appScope, id, today)
	b.Visit(a.visitors, shop, now, user)
	b.Append(a.events, "user", user, "shop", shop)

	// This is all or nothing, except on a cluster, where the four lie in different slots.
	err = a.db.WriteBySlot(ctx, &b)
	return checkInReply{today, result.First, result.After.Days}, err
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
