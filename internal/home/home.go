// Package home is the seam between a footfall.DB and where its data live.
package home

import (
	"context"
	"log/slog"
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
)

// A Home is memory, a directory or Redis. Every write is a list of operations, and each
// kind of value has a Reader.
type Home interface {
	engine.Writer

	// WriteBySlot is Write, but on a cluster each slot is a transaction of its own.
	WriteBySlot(ctx context.Context, ops ...engine.Op) error

	Attendance() attendance.Reader
	Bitmaps() bitmaps.Reader
	Counters() counters.Reader
	Fleets() fleets.Reader
	Indexes() indexes.Reader
	Roster() roster.Reader
	Sketches() sketches.Reader
	Streaks() streaks.Reader
	Streams() streams.Reader
	Visitors() visitors.Reader

	// TTL returns the time that a name has left, if it exists and has an expiry.
	TTL(ctx context.Context, key engine.Key) (ttl time.Duration, expires bool, err error)

	// Keys returns those of a space's values that are of some kinds, in no order. The
	// kinds are named ones, or fleets.
	Keys(ctx context.Context, space engine.Space, kinds ...*engine.Kind) ([]engine.Key, error)

	// Subs returns the prefixes of the subs of a space that hold anything, in no order.
	Subs(ctx context.Context, space engine.Space) ([]string, error)

	// Engine returns the engine of memory or a directory, and otherwise
	// errors.ErrUnsupported.
	Engine() (*engine.Engine, error)

	Logger() *slog.Logger
	Close() error
}

// A DB is one space of a home. It is the underlying type of footfall.DB, so the rest of
// the module reaches either from the other by a conversion.
type DB struct {
	home  Home
	space engine.Space
}

// NewDB returns a space of a home.
func NewDB(h Home, space engine.Space) *DB { return &DB{h, space} }

// Home returns db's home. That of a nil or zero DB refuses every call.
func (db *DB) Home() Home {
	if db == nil || db.home == nil {
		return unmade()
	}
	return db.home
}

// Space returns the part of the home that is db's own.
func (db *DB) Space() engine.Space {
	if db == nil {
		return ""
	}
	return db.space
}
