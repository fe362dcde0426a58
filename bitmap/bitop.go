package bitmap

import (
	"slices"
	"sync"

	"github.com/footfall/footfall/internal/kernel"
)

// And returns the bits that are set in every source. It is BITOP AND.
//
// Every operator returns a new bitmap as long as its longest source, and pads
// the others with zeros. No sources give an empty bitmap. Megabytes of
// sources are shared among several cores.
// To build many large results, see [Bitmap.Reset].
func And(srcs ...*Bitmap) *Bitmap { return combine(kernel.BitAnd, srcs) }

// Or returns the bits that are set in any source. It is BITOP OR.
func Or(srcs ...*Bitmap) *Bitmap { return combine(kernel.BitOr, srcs) }

// Xor returns the bits that are set in an odd number of sources. It is BITOP
// XOR.
func Xor(srcs ...*Bitmap) *Bitmap { return combine(kernel.BitXor, srcs) }

// ExactlyOne returns the bits that are set in one source and no other. A source
// that is passed twice counts twice. It is BITOP ONE.
func ExactlyOne(srcs ...*Bitmap) *Bitmap { return combine(kernel.BitOne, srcs) }

// Diff returns the bits that are set in first and in none of the rest. It is
// BITOP DIFF, except that rest may be empty.
func Diff(first *Bitmap, rest ...*Bitmap) *Bitmap {
	return combine(kernel.BitDiff, prepend(first, rest))
}

// Diff1 returns the bits that are set in any of the rest but not in first. It
// is BITOP DIFF1, except that rest may be empty.
func Diff1(first *Bitmap, rest ...*Bitmap) *Bitmap {
	return combine(kernel.BitDiff1, prepend(first, rest))
}

// AndOr returns the bits that are set in first and in any of the rest. It is
// BITOP ANDOR, except that rest may be empty.
func AndOr(first *Bitmap, rest ...*Bitmap) *Bitmap {
	return combine(kernel.BitAndOr, prepend(first, rest))
}

// Not returns src with each of its src.Len() bits flipped. It is BITOP NOT. The
// opposite of a sparse bitmap is dense, and takes src.Len()/8 bytes.
func Not(src *Bitmap) *Bitmap {
	c := src.rlock()
	defer src.runlock(c)
	return newBitmap(run(kernel.BitDiff, []*content{allOnes(c.length), c}, true))
}

// AndCount returns And(srcs...).Count() without building the bitmap.
func AndCount(srcs ...*Bitmap) int64 { return count(kernel.BitAnd, srcs) }

// OrCount returns Or(srcs...).Count() without building the bitmap.
func OrCount(srcs ...*Bitmap) int64 { return count(kernel.BitOr, srcs) }

// XorCount returns Xor(srcs...).Count() without building the bitmap.
func XorCount(srcs ...*Bitmap) int64 { return count(kernel.BitXor, srcs) }

// DiffCount returns Diff(first, rest...).Count() without building the bitmap.
func DiffCount(first *Bitmap, rest ...*Bitmap) int64 {
	return count(kernel.BitDiff, prepend(first, rest))
}

func prepend(first *Bitmap, rest []*Bitmap) []*Bitmap { return append([]*Bitmap{first}, rest...) }

func combine(op kernel.BitOp, srcs []*Bitmap) *Bitmap {
	return newBitmap(lockAndRun(op, srcs, true))
}

func count(op kernel.BitOp, srcs []*Bitmap) int64 {
	return lockAndRun(op, srcs, false).count
}

var fullPage = sync.OnceValue(func() []uint64 { return slices.Repeat([]uint64{^uint64(0)}, pageWords) })

// allOnes returns length set bits, only to be combined: its pages share their
// words, and have no stripe counts.
func allOnes(length int64) *content {
	c := &content{length: length}
	for index := 0; c.count < length; index++ {
		n := int(min(length-c.count, pageBits))
		words := fullPage()[:n/64]
		if n%64 != 0 {
			words = slices.Concat(words, []uint64{1<<(n%64) - 1})
		}
		c.push(index, densePage(words, n, nil))
	}
	return c
}
