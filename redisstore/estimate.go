package redisstore

import (
	"context"

	"github.com/footfall/footfall"
)

// estimate returns about how many items the source has for the current job,
// which is one of the four stores. It does no work if nobody follows the progress.
func (c *copier) estimate(ctx context.Context) (int, error) {
	if c.Progress == nil {
		return 0, nil
	}
	if c.progress.Job == rosterJob {
		n, err := c.src.Roster().Len(ctx)
		return int(n), err
	}
	switch src := c.src.(type) {
	case interface{ Stats() footfall.Stats }:
		stats := src.Stats()
		counts := map[string]int64{
			streaksJob:    stats.StreakMonths,
			attendanceJob: stats.AttendanceDays,
			visitorsJob:   stats.VisitorSketches,
		}
		return int(counts[c.progress.Job]), nil
	case *DB:
		families := map[string][]*family{
			streaksJob:    {src.layout.streaks, src.layout.freezes},
			attendanceJob: {src.layout.attendance},
			visitorsJob:   {src.layout.visitors, src.layout.totals},
		}
		return src.countBuckets(ctx, families[c.progress.Job])
	}
	return 0, nil
}

// countBuckets scans for the keys of some families.
func (db *DB) countBuckets(ctx context.Context, families []*family) (int, error) {
	n := 0
	for _, f := range families {
		err := db.scanFamily(ctx, f, selection{}, batchItems, func(_ *DB, found []foundKey) error {
			n += len(found)
			return nil
		})
		if err != nil {
			return 0, err
		}
	}
	return n, nil
}
