package main

import (
	"context"
	"fmt"
	"io"

	"github.com/footfall/footfall/streak"
)

const (
	maxCohorts = 8
	daysInWeek = 7
)

// printCohorts follows the users who first came in each of the last few weeks.
func (c *city) printCohorts(ctx context.Context, w io.Writer) error {
	weeks := min(c.last.Sub(c.first)/daysInWeek+1, maxCohorts)
	cohorts, err := c.actives.Cohorts(ctx, streak.CohortQuery{
		Joined:   newScope,
		Returned: activeScope,
		From:     c.last.AddDays(1 - weeks*daysInWeek),
		Period:   streak.Weekly,
		Periods:  weeks,
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "\nNew users by week, and how many came back in each later one\n  %-10s  %6s", "week from", "new")
	for later := 1; later < weeks; later++ {
		fmt.Fprintf(w, "  %+5d", later)
	}
	fmt.Fprintln(w)
	for _, cohort := range cohorts {
		fmt.Fprintf(w, "  %v  %6d", cohort.From, cohort.Size)
		for _, n := range cohort.Returned[1:] {
			fmt.Fprintf(w, "  %5d", n)
		}
		fmt.Fprintln(w)
	}
	return nil
}
