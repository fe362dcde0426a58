package redisstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"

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
	"github.com/footfall/footfall/redisstore/internal/layout"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// A server is a home.Home on one server or one cluster.
type server struct {
	client  *wire.Client
	layout  *layout.Layout
	keepTTL bool
	logger  *slog.Logger
}

// Each kind has a type, in a file of its own, that is its Reader and plans its operations.
type (
	attendanceKeys struct{ *server }
	bitmapKeys     struct{ *server }
	counterKeys    struct{ *server }
	fleetKeys      struct{ *server }
	indexKeys      struct{ *server }
	rosterKeys     struct{ *server }
	sketchKeys     struct{ *server }
	streakKeys     struct{ *server }
	streamKeys     struct{ *server }
	visitorKeys    struct{ *server }
)

func (s *server) Attendance() attendance.Reader { return attendanceKeys{s} }
func (s *server) Bitmaps() bitmaps.Reader       { return bitmapKeys{s} }
func (s *server) Counters() counters.Reader     { return counterKeys{s} }
func (s *server) Fleets() fleets.Reader         { return fleetKeys{s} }
func (s *server) Indexes() indexes.Reader       { return indexKeys{s} }
func (s *server) Roster() roster.Reader         { return rosterKeys{s} }
func (s *server) Sketches() sketches.Reader     { return sketchKeys{s} }
func (s *server) Streaks() streaks.Reader       { return streakKeys{s} }
func (s *server) Streams() streams.Reader       { return streamKeys{s} }
func (s *server) Visitors() visitors.Reader     { return visitorKeys{s} }

// plan fills in the step of an operation, and reports whether it knows it.
func (s *server) plan(w *step, op engine.Op) bool {
	switch engine.HeadOf(op).Key.Kind {
	case attendance.Kind:
		return attendanceKeys{s}.plan(w, op)
	case bitmaps.Kind:
		return bitmapKeys{s}.plan(w, op)
	case counters.Kind:
		return counterKeys{s}.plan(w, op)
	case fleets.Kind:
		return fleetKeys{s}.plan(w, op)
	case indexes.Kind:
		return indexKeys{s}.plan(w, op)
	case roster.Kind:
		return rosterKeys{s}.plan(w, op)
	case sketches.Kind:
		return sketchKeys{s}.plan(w, op)
	case streaks.Kind:
		return streakKeys{s}.plan(w, op)
	case streams.Kind:
		return streamKeys{s}.plan(w, op)
	case visitors.Kind:
		return visitorKeys{s}.plan(w, op)
	}
	return s.planOnName(w, op)
}

func (s *server) Logger() *slog.Logger { return cmp.Or(s.logger, slog.Default()) }

func (s *server) Engine() (*engine.Engine, error) {
	if err := s.client.Ready(context.Background()); err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("%w: the DB is on Redis, which keeps its own files", errors.ErrUnsupported)
}

func (s *server) Close() error {
	s.client.Close()
	return nil
}
