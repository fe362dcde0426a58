package redisstore

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/footfall/footfall/geo/fleet"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/streak"
)

// A copier is one run of [Copy]. It has a method for each job.
type copier struct {
	dst, src Home
	CopyOptions
	progress CopyProgress
}

// begin reports the start of a job.
func (c *copier) begin(total int) {
	c.progress.Total = total
	c.advance(0)
}

// advance reports that n more items are done.
func (c *copier) advance(n int) {
	c.progress.Done += n
	c.progress.Total = max(c.progress.Total, c.progress.Done)
	if c.Progress != nil {
		c.Progress(c.progress)
	}
}

func (c *copier) roster(ctx context.Context) error {
	return mergeStore[streak.RosterEntry](ctx, c, c.dst.Roster(), c.src.Roster())
}

func (c *copier) streaks(ctx context.Context) error {
	return mergeStore[streak.MonthBucket](ctx, c, c.dst.Streaks(), c.src.Streaks())
}

func (c *copier) attendance(ctx context.Context) error {
	return mergeStore[streak.StoredDay](ctx, c, c.dst.Attendance(), c.src.Attendance())
}

func (c *copier) visitors(ctx context.Context) error {
	return mergeStore[uv.StoredSketch](ctx, c, c.dst.Visitors(), c.src.Visitors())
}

func (c *copier) fleets(ctx context.Context) error {
	return c.eachNamed(ctx, c.src.FleetNames, nil, func(name string) error {
		return mergeFleet(ctx, c.dst.Fleet(name), c.src.Fleet(name))
	})
}

func (c *copier) indexes(ctx context.Context) error {
	return c.eachNamed(ctx, c.src.IndexNames, c.Indexes, func(name string) error {
		x, err := c.src.PullIndex(ctx, name)
		if err != nil {
			return err
		}
		return c.dst.PushIndex(ctx, name, x)
	})
}

func (c *copier) streams(ctx context.Context) error {
	return c.eachNamed(ctx, c.src.StreamNames, c.Streams, func(name string) error {
		s, err := c.src.PullStream(ctx, name)
		if err != nil {
			return err
		}
		return c.dst.PushStream(ctx, name, s)
	})
}

// mergeStore imports into dst the batches of B that src exports.
func mergeStore[B, Store any](ctx context.Context, c *copier, dst, src Store) error {
	to, err := buckets.Ability[streak.Copier[B]](dst)
	if err != nil {
		return err
	}
	from, err := buckets.Ability[streak.Copier[B]](src)
	if err != nil {
		return err
	}
	total, err := c.estimate(ctx)
	if err != nil {
		return err
	}
	c.begin(total)
	for batch, err := range from.Export(ctx, c.Now()) {
		if err != nil {
			return err
		}
		if err := to.Import(ctx, batch, c.Now()); err != nil {
			return err
		}
		c.advance(len(batch))
	}
	return nil
}

// mergeFleet copies each member, unless dst has a report of it that is as late.
// A tie must go to dst: with no Silence all deadlines are equal, and dst is where
// the app reports to.
func mergeFleet(ctx context.Context, dst, src fleet.Store) error {
	deadlines := map[string]time.Time{}
	for state, err := range dst.All(ctx) {
		if err != nil {
			return err
		}
		deadlines[state.Member] = state.Deadline
	}
	for state, err := range src.All(ctx) {
		if err != nil {
			return err
		}
		held, ok := deadlines[state.Member]
		if ok && buckets.DeadlineOf(held) >= buckets.DeadlineOf(state.Deadline) {
			continue
		}
		if _, _, err := dst.Swap(ctx, state); err != nil {
			return err
		}
	}
	return nil
}

// eachNamed calls copyOne with each name in list that is wanted.
func (c *copier) eachNamed(ctx context.Context, list func(context.Context) ([]string, error), wanted []string, copyOne func(name string) error) error {
	if wanted != nil && len(wanted) == 0 { // spare Redis a scan
		c.begin(0)
		return nil
	}
	names, err := list(ctx)
	if err != nil {
		return err
	}
	names, err = choose(names, wanted)
	if err != nil {
		return err
	}
	c.begin(len(names))
	for _, name := range names {
		if err := copyOne(name); err != nil {
			return err
		}
		c.advance(1)
	}
	return nil
}

// choose returns the names that wanted asks for, in order. A whole name that is
// missing is an error, as it is most likely mistyped.
func choose(names, wanted []string) ([]string, error) {
	if wanted == nil {
		return names, nil
	}
	chosen := map[string]bool{}
	for _, want := range wanted {
		prefix, isPrefix := strings.CutSuffix(want, "*")
		if !isPrefix && !slices.Contains(names, want) {
			return nil, fmt.Errorf("%w: the source has none named %.100q", ErrConfig, want)
		}
		for _, name := range names {
			if name == want || isPrefix && strings.HasPrefix(name, prefix) {
				chosen[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(chosen)), nil
}
