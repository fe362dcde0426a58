package footfall

import (
	"cmp"
	"slices"
	"time"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/attendance"
	"github.com/footfall/footfall/internal/kind/bitmaps"
	"github.com/footfall/footfall/internal/kind/counters"
	"github.com/footfall/footfall/internal/kind/fleets"
	"github.com/footfall/footfall/internal/kind/indexes"
	"github.com/footfall/footfall/internal/kind/roster"
	"github.com/footfall/footfall/internal/kind/sketches"
	"github.com/footfall/footfall/internal/kind/streaks"
	"github.com/footfall/footfall/internal/kind/streams"
	"github.com/footfall/footfall/internal/kind/visitors"
	"github.com/footfall/footfall/stream"
)

// Stats are the figures of a [DB]'s whole home, as plain numbers and text for expvar or a
// metrics collector. They may gain fields in later releases. On Redis they are all zero.
type Stats struct {
	// What it holds. What has expired counts until it is freed.
	StreakMonths    int64 // one for each user and month with a check-in; freezes do not count
	AttendanceDays  int64 // one for each scope and day
	VisitorSketches int64 // one for each page's day, hour and total
	RosterIDs       int64 // given out, forgotten ones included
	Indexes         int64
	Points          int64
	Streams         int64
	StreamEntries   int64
	Fleets          int64
	FleetMembers    int64 // silent ones included, until they are swept
	Bitmaps         int64
	Sketches        int64
	Counters        int64

	// Groups has every stream's consumer groups, in order of stream and then of name.
	Groups []GroupStats

	// LastBackup is when a [DB.Backup] last succeeded. It is zero if none has since the DB
	// was opened.
	LastBackup time.Time

	// The rest are zero in memory.
	Bytes           int64 // of the directory's file
	CheckpointBytes int64 // of the checkpoint that the file starts with
	DroppedBytes    int64 // of a torn tail, which Open, Load or TakeOver left out

	// Totals since Open.
	Writes      int64 // a batch is one
	Syncs       int64
	SyncSeconds float64
	Checkpoints int64

	// CheckpointAgeSeconds is the time since the last checkpoint, or since Open if there
	// has been none.
	CheckpointAgeSeconds float64

	// CheckpointError is why the last checkpoint failed, if it did. Writes go on, and the
	// file grows, until one succeeds.
	CheckpointError string

	// WriteError is why the DB refuses writes, if it does: a full disk, or a failed sync.
	WriteError string

	// Following is true of a DB from [Follow], until it takes over. It has every write that
	// was safe LagSeconds ago. FollowError is why it cannot read on, if it cannot.
	Following   bool
	LagSeconds  float64
	FollowError string
}

// GroupStats are the figures of one consumer group.
type GroupStats struct {
	Sub           string // such as "sub(acme):"; empty outside a Sub
	Stream, Group string

	Lag     int64 // entries yet to be delivered; -1 where deletions hide that, as on Redis
	Pending int64 // entries delivered, and not yet acknowledged

	// OldestPending is the lowest ID that is pending, and OldestPendingSeconds the time
	// since that entry was added, going by its ID. Both are zero if none is pending.
	OldestPending        stream.ID
	OldestPendingSeconds float64
}

// Stats returns the figures of db's home. They are not all from the same moment. It takes no
// longer for large values than for small ones.
func (db *DB) Stats() Stats {
	e, err := db.home().Engine()
	if err != nil {
		return Stats{}
	}
	var s Stats
	now := e.Config().Now()
	values := e.Census(func(key engine.Key, v engine.Value) { s.count(key, v, now) })
	s.Indexes, s.Streams, s.Fleets = values[indexes.Kind], values[streams.Kind], values[fleets.Kind]
	s.Bitmaps, s.Sketches, s.Counters = values[bitmaps.Kind], values[sketches.Kind], values[counters.Kind]
	slices.SortFunc(s.Groups, func(a, b GroupStats) int {
		return cmp.Or(cmp.Compare(a.Sub, b.Sub), cmp.Compare(a.Stream, b.Stream), cmp.Compare(a.Group, b.Group))
	})
	s.setFileFigures(e.Stats())
	return s
}

// count adds what one value holds.
func (s *Stats) count(key engine.Key, v engine.Value, now time.Time) {
	switch key.Kind {
	case streaks.Kind:
		s.StreakMonths += streaks.Len(v)
	case roster.Kind:
		s.RosterIDs += roster.Len(v)
	case attendance.Kind:
		s.AttendanceDays += v.(*attendance.Value).Len()
	case visitors.Kind:
		s.VisitorSketches += v.(*visitors.Value).Len()
	case indexes.Kind:
		s.Points += int64(v.(*indexes.Value).Len())
	case fleets.Kind:
		s.FleetMembers += int64(v.(*fleets.Value).Len())
	case streams.Kind:
		s.countStream(key, v.(*streams.Value), now)
	}
}

func (s *Stats) setFileFigures(file engine.Stats) {
	s.LastBackup = file.BackedUpAt
	s.Bytes, s.CheckpointBytes, s.DroppedBytes = file.Bytes, file.BaseBytes, file.DroppedBytes
	s.Writes, s.Syncs, s.SyncSeconds, s.Checkpoints = file.Writes, file.Syncs, file.SyncTime.Seconds(), file.Checkpoints
	if !file.CheckpointedAt.IsZero() {
		s.CheckpointAgeSeconds = time.Since(file.CheckpointedAt).Seconds()
	}
	s.CheckpointError, s.WriteError = textOf(file.CheckpointErr), textOf(file.Err)
	s.Following, s.LagSeconds, s.FollowError = file.Following, file.Lag.Seconds(), textOf(file.FollowErr)
}

func textOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func (s *Stats) countStream(key engine.Key, v *streams.Value, now time.Time) {
	s.StreamEntries += int64(v.Len())
	for _, g := range v.Groups() {
		group := GroupStats{Sub: string(key.Space), Stream: key.Name, Group: g.Name, Lag: g.Lag, Pending: int64(g.Pending)}
		if g.Pending > 0 {
			group.OldestPending = stream.ID(g.OldestID)
			group.OldestPendingSeconds = max(0, float64(now.UnixMilli())-float64(group.OldestPending.Ms)) / 1000
		}
		s.Groups = append(s.Groups, group)
	}
}
