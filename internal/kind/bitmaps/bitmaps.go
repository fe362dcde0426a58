// Package bitmaps is the kind of value that is a Redis string, seen as bits.
package bitmaps

import (
	"sync/atomic"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/internal/engine"
)

// Kind is this kind, for an engine.
var Kind = &engine.Kind{
	Letter: 'b',
	Name:   "bitmap",
	Named:  true,
	New:    func() engine.Value { return new(value) },
	Decode: decode,
	Unpack: func(packed string) (engine.Value, error) {
		bits, err := bitmap.FromBytes([]byte(packed))
		return &value{bits: bits}, err
	},
}

// A value is a bitmap that long reads and saves can borrow. A write copies it only if
// one of them is still at work.
type value struct {
	engine.Plain
	bits      *bitmap.Bitmap // nil reads as empty
	borrowers atomic.Pointer[atomic.Int64]
}

// borrow returns the bits as they are now. It needs only the shared lock.
func (v *value) borrow() (bits *bitmap.Bitmap, giveBack func()) {
	v.borrowers.CompareAndSwap(nil, new(atomic.Int64))
	count := v.borrowers.Load()
	count.Add(1)
	return v.bits, func() { count.Add(-1) }
}

// own returns the bits to write to.
func (v *value) own() *bitmap.Bitmap {
	count := v.borrowers.Load()
	if v.bits == nil || count != nil && count.Load() > 0 {
		v.bits = v.bits.Clone()
		v.borrowers.Store(nil)
	}
	return v.bits
}

// largestPacked is in bytes.
const largestPacked = 256

func (v *value) Empty() bool         { return v.bits.Len() == 0 }
func (v *value) Clone() engine.Value { return &value{bits: v.bits.Clone()} }

// Size implements [engine.Value].
func (v *value) Size() int64 { return min(v.bits.Len()/8, bytesPerGap*v.bits.Count()) }

// Pack implements [engine.Value].
func (v *value) Pack(b []byte) ([]byte, bool) {
	if v.bits.Len() > 8*largestPacked {
		return b, false
	}
	return append(b, v.bits.Bytes()...), true
}
