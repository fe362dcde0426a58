package transfer

import (
	"context"
	"time"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/home"
	"github.com/footfall/footfall/internal/kind/attendance"
	"github.com/footfall/footfall/internal/kind/streaks"
	"github.com/footfall/footfall/internal/kind/visitors"
)

// A Side is the source or the target of a copy: one space of a home, with its Subs.
type Side interface {
	Home() home.Home
	Space() engine.Space
	OnRedis() bool

	// Survey calls visit for everything that the side holds, perhaps twice.
	Survey(ctx context.Context, now engine.Deadline, visit func(Found)) error

	// Obstacles calls found for whatever else lies where some jobs are kept.
	Obstacles(ctx context.Context, jobs map[engine.Key]bool, found func(error)) error

	// JobAt returns the job, if any, that is kept where a name would be. Always says that the
	// place is the job's even while it holds nothing.
	JobAt(name engine.Key) (job engine.Key, always bool)

	// Where returns the same text for two sides in one database, if they keep a value in the
	// same place.
	Where(key engine.Key) string

	// Stat and Pull take names of one kind, and answer for each.
	Stat(ctx context.Context, keys []engine.Key) ([]Stat, error)
	Pull(ctx context.Context, keys []engine.Key) ([]Value, error)

	Streaks() Buckets[streaks.Bucket]
	Attendance() Buckets[attendance.Item]
	Visitors() Buckets[visitors.Item]
}

// A Found is a named value, part of a job, or one of an app's other keys.
type Found struct {
	Key     engine.Key // its Kind is nil for what no kind can hold
	Guessed bool       // the home does not record the Kind, so the caller must name the value
	Items   int
	Fault   error // why it cannot be copied

	// Label and Type describe it, if it is left behind. With no Label it is not listed.
	Label, Type string
}

// A Stat is what a side holds under a name.
type Stat struct {
	Exists bool
	Other  string        // its type, if that is not the kind asked for
	TTL    time.Duration // zero: it never expires
	Bytes  int64         // about
}

// Buckets are a job whose items, such as months or days, each have an expiry.
type Buckets[T any] interface {
	// Export calls visit with bounded batches of the items of some jobs, which are visit's own.
	Export(ctx context.Context, keys []engine.Key, now func() engine.Deadline, visit func(engine.Key, []T) error) error

	// Find returns the side's own item in the place of each of like. That is empty if it is
	// missing, or will have expired by its time in until.
	Find(ctx context.Context, key engine.Key, like []T, now engine.Deadline, until []engine.Deadline) ([]T, error)
}
