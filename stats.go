package footfall

import "time"

// Stats are a [DB]'s figures, as plain numbers and text for expvar or a metrics
// collector. They may gain fields in later releases.
type Stats struct {
	// What it holds. A bucket that has expired counts until it is freed.
	StreakMonths    int64 // one for each user and month with a check-in; freezes do not count
	AttendanceDays  int64 // one for each scope and day
	VisitorSketches int64 // one for each page and day, and for each page's total
	RosterIDs       int64 // given out, forgotten ones included
	Indexes         int64
	Points          int64
	Streams         int64
	StreamEntries   int64
	Fleets          int64
	FleetMembers    int64 // silent ones included, until they are swept

	// The rest are zero in memory.
	Bytes           int64 // of the directory's file
	CheckpointBytes int64 // of the checkpoint that the file starts with

	// Counts since Open.
	Writes      int64
	Syncs       int64
	Checkpoints int64

	// CheckpointAgeSeconds is the time since the last checkpoint, or since Open
	// if there has been none.
	CheckpointAgeSeconds float64

	// CheckpointError is why the last checkpoint failed, if it did. Writes go on,
	// and the file grows, until one succeeds.
	CheckpointError string

	// WriteError is why the DB takes no more writes until it is reopened, if so.
	WriteError string
}

// Stats returns db's figures. They are not all from the same moment.
func (db *DB) Stats() Stats {
	var s Stats
	if db == nil || db.log == nil {
		return s
	}
	for _, v := range db.all() {
		v.count(&s)
	}
	if db.inMemory {
		return s
	}
	file := db.log.Stats()
	s.Bytes, s.CheckpointBytes = file.Bytes, file.BaseBytes
	s.Writes, s.Syncs, s.Checkpoints = file.Records, file.Syncs, file.Checkpoints
	s.CheckpointAgeSeconds = time.Since(file.CheckpointedAt).Seconds()
	s.CheckpointError, s.WriteError = textOf(file.CheckpointErr), textOf(file.Err)
	return s
}

func textOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
