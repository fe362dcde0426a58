// Package hllcore is Redis's HyperLogLog without a lock: its hash, its estimator,
// its two encodings and its rules for moving from one to the other.
package hllcore

import (
	"math"
	"slices"
	"sort"

	"github.com/footfall/footfall/internal/kernel"
)

// SparseMax is the default of hll-sparse-max-bytes. Each write takes that
// setting: a sketch turns dense for good rather than let its sparse encoding
// grow past it.
const SparseMax = 3000

// A Sketch is one HyperLogLog key. The zero Sketch is the value that PFADD
// creates. Readers may share a Sketch; a writer must have it alone.
type Sketch struct {
	sparse sparse
	dense  *dense // nil while sparse

	// The header. Only CachedCount trusts the cache.
	cache uint64
	fresh bool
	spare [3]byte
}

// dense keeps its histogram up to date, so that a count reads no register.
type dense struct {
	packed *kernel.Packed // apart, as alone it fills an allocation size class
	hist   kernel.Histogram
}

// Add adds elements and reports whether a register rose. It is PFADD on a key
// that exists.
func (s *Sketch) Add(sparseMax int, elements ...string) (changed bool) {
	for ; s.dense == nil && len(elements) > 0; elements = elements[1:] {
		changed = s.AddHash(sparseMax, Hash(elements[0])) || changed
	}
	for _, e := range elements {
		// Few elements raise a register. To rank above it, a hash needs as many
		// zeros as it holds, and a mask tests that faster than counting them.
		hash := Hash(e)
		held := s.dense.packed.Get(uint(hash % registers))
		if hash>>IndexBits&(1<<held-1) == 0 && s.AddHash(sparseMax, hash) {
			changed = true
		}
	}
	return changed
}

// AddHash is [Sketch.Add] for the element with the given [Hash].
func (s *Sketch) AddHash(sparseMax int, hash uint64) (changed bool) {
	i, rank := Locate(hash)
	return s.raise(sparseMax, i, rank)
}

// Holds reports whether [Sketch.AddHash] would change nothing.
func (s *Sketch) Holds(hash uint64) bool {
	i, rank := Locate(hash)
	if s.dense != nil {
		return rank <= s.dense.packed.Get(i)
	}
	runs := s.sparse.runs
	k := sort.Search(len(runs), func(k int) bool { return runs[k].end() > int(i) })
	return k < len(runs) && runs[k].start() <= int(i) && rank <= runs[k].rank
}

func (s *Sketch) raise(sparseMax int, i uint, rank uint8) (changed bool) {
	if s.dense == nil {
		switch s.sparse.raise(sparseMax, int(i), rank) {
		case unchanged:
			return false
		case raised:
			s.fresh = false
			return true
		case outgrown:
			u := NewUnion(s)
			s.setDense(u.regs)
			u.Release()
		}
	}
	held := s.dense.packed.Get(i)
	if rank <= held {
		return false
	}
	s.dense.packed.Set(i, rank)
	s.dense.hist[held]--
	s.dense.hist[rank]++
	s.fresh = false
	return true
}

func (s *Sketch) setDense(regs *kernel.Registers) {
	if s.dense == nil {
		s.sparse, s.dense = sparse{}, &dense{packed: new(kernel.Packed)}
	}
	s.dense.packed.Pack(regs)
	s.dense.hist = regs.Histogram()
}

// Merge is PFMERGE with s as the destination. Others may include s and nil.
func (s *Sketch) Merge(sparseMax int, others ...*Sketch) {
	u := NewUnion(others...)
	defer u.Release()
	s.fresh = false
	if s.isDense() || slices.ContainsFunc(others, (*Sketch).isDense) {
		u.Add(s)
		s.setDense(u.regs)
		return
	}
	for i, rank := range u.regs {
		if rank > 0 {
			s.raise(sparseMax, uint(i), rank)
		}
	}
}

// isDense reports whether s has Redis's dense encoding. A nil s has not.
func (s *Sketch) isDense() bool { return s != nil && s.dense != nil }

// Count estimates from the registers how many distinct elements were added. An
// estimate too large for an int64 is [math.MaxInt64].
func (s *Sketch) Count() int64 {
	if s.dense != nil {
		return estimate(&s.dense.hist)
	}
	hist := s.sparse.histogram()
	return estimate(&hist)
}

// CachedCount is PFCOUNT of one key, and so a write: it trusts a fresh cache,
// and refreshes a stale one, which it reports.
func (s *Sketch) CachedCount() (n int64, refreshed bool) {
	if s.fresh {
		return int64(s.cache), false
	}
	n = Reply(s.Count())
	s.cache, s.fresh = uint64(n)&^staleBit, n >= 0
	return n, true
}

// Reply returns a count as Redis sends it, where an overflow is negative.
func Reply(count int64) int64 {
	if count == math.MaxInt64 {
		return math.MinInt64
	}
	return count
}

// Clone returns a copy of s that shares nothing with it.
func (s *Sketch) Clone() *Sketch {
	c := *s
	c.sparse.runs = slices.Clone(s.sparse.runs)
	if s.dense != nil {
		c.dense = &dense{packed: new(*s.dense.packed), hist: s.dense.hist}
	}
	return &c
}
