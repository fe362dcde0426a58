// Package streaks is the kind of value that holds each user's check-ins and frozen days.
//
// They are kept in buckets, one for each user, month and sort of day. Each bucket has an
// expiry of its own, as its Redis key does. A bucket with no day does not exist.
//
//	ops.go, records.go, cursor.go          the writes; released.go has those of version 2 files
//	reader.go                              the reads
//	table.go, page.go, entry.go, label.go  the data; expiry.go frees them, and pieces.go saves them
//	tracker.go, current.go, ranking.go     what a streak.Tracker does in any home, by rules.go
package streaks

import (
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/job"
)

// Kind is this kind, for an engine.
var Kind = &engine.Kind{
	Letter: 's',
	Name:   "streaks",
	Shared: true,
	New:    func() engine.Value { return new(table) },
	Decode: decode,
}

// Spec is how a streak.MemoryStore keeps this kind.
var Spec = job.Spec[Reader]{Kind: Kind, Local: Local, Name: "streak.MemoryStore", Magic: "FFTR"}
