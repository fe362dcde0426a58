package hllcore

import (
	"sync"

	"github.com/footfall/footfall/internal/kernel"
)

// A Union gathers the registers of sketches, unpacked, in borrowed memory.
type Union struct{ regs *kernel.Registers }

// On the heap the registers start on a cache line, as the kernels prefer. On
// the stack they would not.
var scratch = sync.Pool{New: func() any { return new(kernel.Registers) }}

// NewUnion returns the union of sketches. Call [Union.Release] when done.
func NewUnion(sketches ...*Sketch) Union {
	u := Union{scratch.Get().(*kernel.Registers)}
	clear(u.regs[:])
	for _, s := range sketches {
		u.Add(s)
	}
	return u
}

// Release gives back the memory of u, which must not be used again.
func (u Union) Release() { scratch.Put(u.regs) }

// Add adds the elements of s. A nil s has none.
func (u Union) Add(s *Sketch) {
	switch {
	case s == nil:
	case s.dense != nil:
		u.regs.Raise(s.dense.packed)
	default:
		for _, r := range s.sparse.runs {
			for i := r.start(); i < r.end(); i++ {
				u.regs[i] = max(u.regs[i], r.rank)
			}
		}
	}
}

// AddHash adds the element with the given [Hash].
func (u Union) AddHash(hash uint64) {
	i, rank := Locate(hash)
	u.regs[i] = max(u.regs[i], rank)
}

// Count is [Sketch.Count] for the union.
func (u Union) Count() int64 {
	hist := u.regs.Histogram()
	return estimate(&hist)
}

// UnionCount is PFCOUNT of several keys, before [Reply]. It ignores their
// caches, and takes nil as a missing key.
func UnionCount(sketches ...*Sketch) int64 {
	u := NewUnion(sketches...)
	defer u.Release()
	return u.Count()
}
