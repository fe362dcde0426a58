package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"strings"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/streak"
)

// A view answers one question.
type view func(v *viewer, ctx context.Context, args []string) (answer, error)

var views = []topic[view]{
	{"names", "named values with their kinds and TTLs, fleets and Subs", (*viewer).names},
	{"streak USER", "the current streak, and a calendar", (*viewer).streak},
	{"visitors PAGE", "unique visitors on each day, on them all, and ever", (*viewer).visitors},
	{"actives SCOPE", "how many users came on each day, and on any of them", (*viewer).actives},
	{"near INDEX LON LAT", "the nearest places, with their attributes", (*viewer).near},
	{"bitmap NAME", "how many bits are set", (*viewer).bitmap},
	{"sketch NAME", "the estimated count", (*viewer).sketch},
	{"counter NAME", "the value", (*viewer).counter},
	{"stream NAME", "the last entries, and each group with its pending list", (*viewer).stream},
}

var showCommand = command{
	name:    "show",
	args:    []string{"HOME", "WHAT..."},
	summary: "answer a question, as redis-cli would",
	details: "Prints one of these:\n\n" + listTopics(views) + `
A streak's rules and an app's time zone are not stored. Give them as flags; the
answer says which it used.

` + aboutHome + "\n\nFlags:",
	prepare: func(flags *flag.FlagSet) action {
		v := &viewer{zone: time.UTC}
		v.declare(flags)
		return v.run
	},
}

const (
	defaultDays = 7
	maxDays     = 3660
)

// A viewer is one run of the command.
type viewer struct {
	space
	console console

	source   source
	asJSON   bool
	limit    int
	from, to civil.Date
	zone     *time.Location
	dayStart time.Duration
	rules    streak.Config
}

func (v *viewer) declare(flags *flag.FlagSet) {
	v.source.declare(flags)
	flags.BoolVar(&v.asJSON, "json", false, "print JSON")
	flags.IntVar(&v.limit, "n", 10, "the most places, entries, or pending entries of a group")
	flags.Func("from", "the first `date`, such as 2024-11-21 (default: a week that ends with -to)", dateFlag(&v.from))
	flags.Func("to", "the last `date`, and the day on which a streak is judged (default: today)", dateFlag(&v.to))
	flags.Func("zone", "the time `zone` that says what today is, such as Asia/Shanghai (default UTC)", func(name string) (err error) {
		v.zone, err = time.LoadLocation(name)
		return err
	})
	flags.DurationVar(&v.dayStart, "day-start", 0, "when a day starts, such as 4h")
	flags.Func("rest-days", "a streak's rest `days`, such as sat,sun", func(list string) error {
		for name := range strings.SplitSeq(list, ",") {
			day, err := parseWeekday(name)
			if err != nil {
				return err
			}
			v.rules.RestDays = append(v.rules.RestDays, day)
		}
		return nil
	})
	flags.IntVar(&v.rules.WeeklyGoal, "weekly-goal", 0, "count a streak in weeks that have this many check-ins")
	flags.Func("week-start", "the first `day` of a week, for -weekly-goal (default sun)", func(name string) (err error) {
		v.rules.WeekStart, err = parseWeekday(name)
		return err
	})
}

func dateFlag(d *civil.Date) func(string) error {
	return func(s string) (err error) {
		*d, err = civil.ParseDate(s)
		return err
	}
}

func parseWeekday(name string) (time.Weekday, error) {
	name = strings.TrimSpace(name)
	for day := time.Sunday; day <= time.Saturday; day++ {
		if strings.EqualFold(name, day.String()) || strings.EqualFold(name, day.String()[:3]) {
			return day, nil
		}
	}
	return 0, fmt.Errorf("%q is not a day of the week", name)
}

func (v *viewer) run(ctx context.Context, c console, args []string) error {
	question, err := findTopic(views, args[1:])
	if err != nil {
		return err
	}
	if err := v.settleFlags(); err != nil {
		return usageError{err}
	}
	v.console = c
	v.space, err = v.source.open(ctx, args[0])
	if err != nil {
		return err
	}
	defer v.home.Close()
	found, err := question.do(v, ctx, args[2:])
	if err != nil {
		return err
	}
	return printAnswer(c.out, found, v.asJSON)
}

// settleFlags checks the flags, and fills in the dates that were not given.
func (v *viewer) settleFlags() error {
	if v.limit < 1 {
		return errors.New("-n must be at least 1")
	}
	clock := civil.Clock{Location: v.zone, DayStart: v.dayStart}
	if err := clock.Validate(); err != nil {
		return err
	}
	if v.to.IsValid() {
		v.zone = nil // no clock was asked
	}
	v.to = cmp.Or(v.to, clock.Today())
	v.from = cmp.Or(v.from, v.to.AddDays(1-defaultDays))
	if v.to.Sub(v.from) >= maxDays {
		return fmt.Errorf("-from and -to may span at most %d days", maxDays)
	}
	return civil.ValidateRange(v.from, v.to)
}
