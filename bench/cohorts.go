package main

import (
	"fmt"
	"math/rand/v2"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/streak"
)

const (
	cohortWeeks = 12
	daysInWeek  = 7
)

// cohorts times a table of weekly cohorts. Each user signs up on one day at
// random, and a quarter of all users come to the app each day.
func (b *bench) cohorts() {
	n := b.scaled(10_000_000)
	name := "a table of 12 × 12 weekly cohorts of " + quantity(n) + " users"
	if !b.wants(name) {
		return
	}
	db := footfall.New(footfall.Config{})
	keys := []any{"DEL", "both"}
	defer func() { b.redis.do(keys...) }()
	for scope, days := range cohortDays(n) {
		for day, raw := range days {
			b.importDay(db, scope, day, raw)
			b.redis.do("SET", fmt.Sprint(scope, ":", day), raw)
			keys = append(keys, fmt.Sprint(scope, ":", day), fmt.Sprint(scope, ":week", day/daysInWeek))
		}
	}

	attendance := must(streak.NewAttendance(streak.AttendanceConfig{Store: db.Attendance()}))
	query := streak.CohortQuery{Joined: "signup", Returned: "app", From: newYear, Period: streak.Weekly, Periods: cohortWeeks}
	b.time(workload{
		name: name, items: 1, timed: []string{"bitop", "bitcount"},
		ours: listing("", func() (cells []int64) {
			for _, cohort := range must(attendance.Cohorts(b.ctx, query)) {
				cells = append(cells, cohort.Size)
				cells = append(cells, cohort.Returned...)
			}
			return cells
		}),
		redis: listing("", b.cohortsInRedis),
	})
}

// cohortDays returns each scope's days as Redis strings.
func cohortDays(users int) map[string][][]byte {
	r := rand.New(rand.NewPCG(21, 21))
	var signup, app [cohortWeeks * daysInWeek][]byte
	for day := range app {
		signup[day] = make([]byte, users/8+1)
		app[day] = make([]byte, users/8+1)
		for i := range app[day] {
			bits := r.Uint32()
			app[day][i] = byte(bits & (bits >> 8))
		}
	}
	for user := range users {
		signup[r.IntN(len(signup))][user/8] |= 0x80 >> (user % 8)
	}
	return map[string][][]byte{"signup": signup[:], "app": app[:]}
}

// cohortsInRedis ORs each week once, and then counts each pair's AND.
func (b *bench) cohortsInRedis() (cells []int64) {
	for _, scope := range []string{"signup", "app"} {
		for week := range cohortWeeks {
			or := []any{"BITOP", "OR", fmt.Sprint(scope, ":week", week)}
			for day := range daysInWeek {
				or = append(or, fmt.Sprint(scope, ":", week*daysInWeek+day))
			}
			b.redis.do(or...)
		}
	}
	for week := range cohortWeeks {
		joined := fmt.Sprint("signup:week", week)
		cells = append(cells, b.redis.number("BITCOUNT", joined))
		for later := week; later < cohortWeeks; later++ {
			b.redis.do("BITOP", "AND", "both", joined, fmt.Sprint("app:week", later))
			cells = append(cells, b.redis.number("BITCOUNT", "both"))
		}
	}
	return cells
}
