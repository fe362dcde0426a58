package buckets

import (
	"errors"
	"fmt"
	"slices"
)

// ErrLimit is exported under the same name by the packages with a ranking.
var ErrLimit = errors.New("invalid limit")

// CheckLimit returns ErrLimit if n cannot be the length of a ranking.
func CheckLimit(n int) error {
	if n < 0 {
		return fmt.Errorf("%w %d: must be zero or more", ErrLimit, n)
	}
	return nil
}

// A Ranking keeps the first N of the values it is offered, in memory for 2N.
type Ranking[T any] struct {
	N       int
	Compare func(a, b T) int

	kept []T
	full bool // the first N of kept are in order
}

// Last returns a value that any newcomer must beat, once there is one.
func (r *Ranking[T]) Last() (last T, ok bool) {
	if !r.full {
		return last, false
	}
	return r.kept[r.N-1], true
}

// Admits reports whether v could be among the first N.
func (r *Ranking[T]) Admits(v T) bool {
	last, ok := r.Last()
	return r.N > 0 && (!ok || r.Compare(v, last) < 0)
}

// Offer considers v.
func (r *Ranking[T]) Offer(v T) {
	if !r.Admits(v) {
		return
	}
	r.kept = append(r.kept, v)
	if len(r.kept)/2 >= r.N {
		r.kept, r.full = r.First(), true
	}
}

// First returns the first N values in order, or all if there are fewer.
func (r *Ranking[T]) First() []T {
	slices.SortFunc(r.kept, r.Compare)
	return r.kept[:min(r.N, len(r.kept))]
}
