package geo

import (
	"github.com/footfall/footfall/internal/spatial"
)

// Count returns how many hits [Index.Search] would, without building them. It
// looks only at members near the edge of the area. A Where tests the others about a
// hundred at a time, and a Filter must see each one.
func (x *Index) Count(q Query) (int, error) {
	if err := q.Validate(); err != nil || x == nil {
		return 0, err
	}
	r := newReading(x)
	defer r.Release()
	return r.Count(spatial.QueryOf(q), q.Filter)
}
