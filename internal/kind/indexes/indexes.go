// Package indexes is the kind of value that is Redis's GEO key, with attributes.
package indexes

import (
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/attrs"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/geocore"
)

// Kind is this kind, for an engine.
var Kind = &engine.Kind{
	Letter: 'i',
	Name:   "index",
	Named:  true,
	New:    func() engine.Value { return new(Value) },
	Decode: decode,
}

// A Value is one index. It has locks of its own, under which a search goes on once the
// engine's are released.
type Value struct {
	engine.Plain
	core    geocore.Index
	bytes   int64    // an estimate of its saved size
	loading *loading // nil once it is loaded
}

func (v *Value) index() *geo.Index { return (*geo.Index)(&v.core) }

// memberOverhead is about what a saved member takes beside its name and attributes.
const memberOverhead = 6

func sizeOf(member string, a attrs.Packed) int64 { return int64(len(member) + len(a) + memberOverhead) }

// Len returns the number of members.
func (v *Value) Len() int { return v.core.Len() }

// Empty implements [engine.Value].
func (v *Value) Empty() bool { return v.Len() == 0 }

// Size implements [engine.Value].
func (v *Value) Size() int64 { return max(v.bytes, int64(v.Len())) }

// Clone implements [engine.Value].
func (v *Value) Clone() engine.Value {
	clone := &Value{bytes: v.bytes}
	clone.core.Replace(v.core.CloneSet())
	return clone
}

// LoadSnapshot implements [engine.Value].
func (v *Value) LoadSnapshot(data []byte) error {
	v.bytes = int64(len(data))
	return v.index().UnmarshalBinary(data)
}
