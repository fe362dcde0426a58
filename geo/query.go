package geo

import (
	"fmt"

	"github.com/footfall/footfall/internal/attrs"
	"github.com/footfall/footfall/internal/spatial"
)

// A Query holds the arguments of GEOSEARCH. For FROMMEMBER, take Center from
// [Index.Pos].
type Query struct {
	Center Point // FROMLONLAT; distances run from here
	Within Area  // zero: everywhere, unlike Radius(0)
	Order  Order
	Limit  int // COUNT; zero: no limit

	// After resumes a search just past an earlier hit. The zero Cursor is the
	// start. Keep Center and Order the same from page to page. It is an error
	// with Unsorted.
	After Cursor

	// Where keeps only the members for which every match holds, before Limit applies.
	Where []Match

	// WithAttrs fills in each hit's Attrs.
	WithAttrs bool

	// Filter, if not nil, picks the members to keep, after Where and before Limit. It
	// runs with no lock held, so it may use the index. It is called at most
	// once for each member. The hits are still those of one moment. Where is much
	// faster, so keep Filter for what the index does not know.
	Filter func(member string) bool
}

// An Order is the order of hits. Equal distances go by member, ascending.
type Order int

// The orders.
const (
	Nearest  Order = iota // ASC
	Farthest              // DESC
	Unsorted              // any order; with a Limit, any members, like COUNT n ANY
)

// A Hit is a member that a search found.
type Hit struct {
	Member   string
	Point    Point    // as snapped to the grid
	Distance Distance // from the query's centre
	Attrs    *Attrs   `json:",omitempty"` // the hit's own copy if the query has WithAttrs, or else nil
}

// Validate returns the error that searching with q would: [ErrQuery], and also
// [ErrPoint] if a point is at fault.
func (q Query) Validate() error {
	if err := q.check(); err != nil {
		return fmt.Errorf("geo: %w: %w", ErrQuery, err)
	}
	return nil
}

func (q *Query) check() error {
	if err := q.Center.check(); err != nil {
		return fmt.Errorf("centre: %w", err)
	}
	switch {
	case q.Order < Nearest || q.Order > Unsorted:
		return fmt.Errorf("unknown order %d", q.Order)
	case q.Limit < 0:
		return fmt.Errorf("limit %d must be zero or more", q.Limit)
	case q.Order == Unsorted && q.After != (Cursor{}):
		return fmt.Errorf("cursor %q needs a sorted order", q.After)
	}
	if err := attrs.Check(q.Where); err != nil {
		return err
	}
	return spatial.Open(q.Within).Err()
}
