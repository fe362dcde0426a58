package main

import (
	"fmt"
	"strconv"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/streak"
)

var newYear = civil.Date{Year: 2024, Month: 1, Day: 1}

// checkIns weighs users who come on every third day of a year. Redis has a key
// for each user and month.
func (b *bench) checkIns() {
	const users, sampled, firstID = 10_000, 20, 1_000_000
	each := func(users int, checkIn func(user string, d civil.Date)) {
		for day := 0; day < 366; day += 3 {
			for id := range users {
				checkIn(strconv.Itoa(firstID+id), newYear.AddDays(day))
			}
		}
	}
	b.weigh("a user's year of check-ins", func() size {
		return size{ours: heapOf(1, func() *streak.Tracker {
			tracker := must(streak.NewTracker(streak.Config{}))
			each(users, func(user string, d civil.Date) { must(tracker.CheckIn(b.ctx, user, d)) })
			return tracker
		}) / users}
	}, func() (total float64) {
		keys := map[string]bool{}
		each(sampled, func(user string, d civil.Date) {
			key := fmt.Sprintf("sign:%s:%d%02d", user, d.Year, d.Month)
			b.redis.do("SETBIT", key, d.Day-1, 1)
			keys[key] = true
		})
		for key := range keys {
			total += b.redis.bytesOf(key)
		}
		return total / sampled
	})
}
