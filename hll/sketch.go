package hll

import (
	"github.com/footfall/footfall/internal/hllcore"
	"github.com/footfall/footfall/internal/lockorder"
)

// A Sketch estimates how many distinct elements it was given: one HyperLogLog
// key. It grows by a few bytes an element until, at about 1,700, it takes
// its full size for good.
//
// The zero Sketch is empty and ready to use. A nil *Sketch reads as empty and
// ignores Add, AddBytes and Merge. A Sketch is safe for concurrent use, and
// must not be copied after first use; see [Sketch.Clone].
type Sketch struct {
	mu   lockorder.Mutex
	core hllcore.Sketch
}

// Add adds elements, and reports whether that changed the sketch. It is PFADD.
//
// An element seen before never changes the sketch, but a new one often does not
// either, so the result cannot tell whether an element is new. With no
// elements it is false, as there is no key to create.
func (s *Sketch) Add(elements ...string) (changed bool) {
	if s == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.core.Add(hllcore.SparseMax, elements...)
}

// AddBytes is [Sketch.Add], or PFADD, for one element held in bytes.
func (s *Sketch) AddBytes(element []byte) (changed bool) {
	if s == nil {
		return false
	}
	hash := hllcore.Hash(element)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.core.AddHash(hllcore.SparseMax, hash)
}

// Count estimates how many distinct elements were added. It is PFCOUNT of one
// key, except that an estimate too large for an int64 is [math.MaxInt64].
func (s *Sketch) Count() int64 {
	if s == nil {
		return 0
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.core.Count()
}

// Merge adds the elements of others, which may include s. It is PFMERGE with s
// as the destination.
func (s *Sketch) Merge(others ...*Sketch) {
	if s == nil {
		return
	}
	mutexes, cores := split(others, make([]*lockorder.Mutex, 0, onStack), make([]*hllcore.Sketch, 0, onStack))
	defer lockorder.Lock(&s.mu, mutexes).Unlock()
	s.core.Merge(hllcore.SparseMax, cores...)
}

// Clone returns a copy of s that later writes to either leave alone. It is
// COPY. The clone of nil is an empty sketch.
func (s *Sketch) Clone() *Sketch {
	if s == nil {
		return new(Sketch)
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	return &Sketch{core: *s.core.Clone()}
}

// UnionCount estimates how many distinct elements were added to any of the
// sketches. It is PFCOUNT of several keys, and equals the count of their merge.
func UnionCount(sketches ...*Sketch) int64 {
	mutexes, cores := split(sketches, make([]*lockorder.Mutex, 0, onStack), make([]*hllcore.Sketch, 0, onStack))
	defer lockorder.Lock(nil, mutexes).Unlock()
	return hllcore.UnionCount(cores...)
}

// IntersectionCount estimates how many distinct elements were added to both a
// and b. Redis has no such command. It is the joint maximum-likelihood estimate
// of Otmar Ertl, "New cardinality estimation algorithms for HyperLogLog
// sketches" (2017), and never exceeds the count of either sketch.
//
// Its error follows the size of the sets, not of their overlap. Expect a
// standard error of up to 0.6% of the geometric mean of the two counts, plus
// 0.8% of the result. For two sets of one size, that measures about 1% of an
// overlap of a half, 5% of a tenth and 40% of a hundredth. So trust a result
// above a tenth of that mean, and read one below a fiftieth as "few or none".
// For small overlaps the error is about half that of adding the counts and
// subtracting [UnionCount].
func IntersectionCount(a, b *Sketch) int64 {
	if a == nil || b == nil {
		return 0
	}
	held := lockorder.Lock(nil, []*lockorder.Mutex{&a.mu, &b.mu})
	overlap := hllcore.NewOverlap(&a.core, &b.core)
	held.Unlock()
	return overlap.Count()
}

// onStack is how many sketches a call handles without allocating: two months
// of days.
const onStack = 64

// split appends the two parts of each sketch that is not nil.
func split(sketches []*Sketch, mutexes []*lockorder.Mutex, cores []*hllcore.Sketch) ([]*lockorder.Mutex, []*hllcore.Sketch) {
	for _, s := range sketches {
		if s != nil {
			mutexes, cores = append(mutexes, &s.mu), append(cores, &s.core)
		}
	}
	return mutexes, cores
}
