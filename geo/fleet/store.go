package fleet

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/footfall/footfall/geo"
)

// A Store holds a [Fleet]'s members. It must be safe for concurrent use, and each
// write must be atomic: a State that one call returns as replaced or removed, no
// other does. Requests may gain fields in later releases.
type Store interface {
	// Swap saves a member's state, and returns the one that it replaces.
	Swap(ctx context.Context, s State) (old State, existed bool, err error)

	// Remove deletes a member, and returns its state.
	Remove(ctx context.Context, member string) (old State, existed bool, err error)

	// Sweep removes and returns silent members, by deadline and then by name.
	Sweep(ctx context.Context, r SweepRequest) ([]State, error)

	// Search searches the members that are not silent.
	Search(ctx context.Context, r SearchRequest) ([]geo.Hit, error)

	// All yields every member, silent or not, in no particular order. One that
	// stays in the store meanwhile is yielded at least once. An error ends it.
	All(ctx context.Context) iter.Seq2[State, error]
}

// A SweepRequest asks a [Store] to remove silent members.
type SweepRequest struct {
	Now   time.Time // by the Fleet's clock
	Limit int       // the most to remove
}

// A SearchRequest asks a [Store] for members that are not silent.
type SearchRequest struct {
	Query geo.Query
	Now   time.Time // by the Fleet's clock
}

// A State is what a [Store] keeps of a member's latest report.
type State struct {
	Member   string
	Point    geo.Point // kept as snapped to the grid
	Zones    []string  // that hold Point, in order of name; shared with the store, so never modify it
	Deadline time.Time // when it goes silent, kept in whole milliseconds; zero: never
}

// IsSilent reports whether s's deadline has come.
func (s State) IsSilent(now time.Time) bool { return !s.Deadline.IsZero() && !now.Before(s.Deadline) }

// Validate returns [geo.ErrPoint] if s has a bad point, or [ErrConfig] if its
// zones are out of order.
func (s State) Validate() error {
	if err := s.Point.Validate(); err != nil {
		return fmt.Errorf("member %.100q: %w", s.Member, err)
	}
	if !slices.IsSorted(s.Zones) {
		return fmt.Errorf("%w: the zones of member %.100q are not in order", ErrConfig, s.Member)
	}
	return nil
}

// asStored returns a valid state as a store keeps it.
func (s State) asStored() State {
	score, _ := s.Point.Score()
	s.Point = geo.FromScore(score)
	if !s.Deadline.IsZero() {
		s.Deadline = roundUp(s.Deadline)
	}
	return s
}

// roundUp returns the first whole millisecond that is not before t, so that no
// member drops out early.
func roundUp(t time.Time) time.Time { return time.UnixMilli(t.Add(time.Millisecond - 1).UnixMilli()) }
