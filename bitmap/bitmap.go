package bitmap

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/footfall/footfall/internal/lockorder"
)

// MaxOffset is the highest offset at which a bit or a field can be written.
const MaxOffset = 1<<32 - 1

// A Bitmap is a Redis string, seen as bits. The zero Bitmap is empty and ready
// to use. Like a nil *Bitmap, it reads as a missing key does. A Bitmap is safe
// for concurrent use, and must not be copied after first use.
type Bitmap struct {
	mu    lockorder.Mutex
	small small    // the bits, while large is nil
	large *content // the bits, once they are too long for small
}

func checkOffset(offset int64) error {
	if offset < 0 || offset > MaxOffset {
		return fmt.Errorf("bitmap: %w %d: bits run from 0 to %d", ErrOffset, offset, int64(MaxOffset))
	}
	return nil
}

// Set sets or clears the bit at offset, and returns what it was. Either way, b
// grows to include it. It is SETBIT.
func (b *Bitmap) Set(offset int64, value bool) (was bool, err error) {
	if b == nil {
		return false, errNilBitmap
	}
	if err := checkOffset(offset); err != nil {
		return false, err
	}
	c := b.lock(offset + 1)
	defer b.unlock(c)
	c.extend(offset + 1)
	was = c.get(offset)
	switch {
	case value && !was:
		c.change(offset/64, 1<<(offset%64), 0)
	case was && !value:
		c.change(offset/64, 0, 1<<(offset%64))
	}
	return was, nil
}

// Get returns the bit at offset, which is false outside b. It is GETBIT.
func (b *Bitmap) Get(offset int64) bool {
	c := b.rlock()
	defer b.runlock(c)
	return offset >= 0 && offset < c.length && c.get(offset)
}

// Len returns the length of b in bits. It is 8 times STRLEN.
func (b *Bitmap) Len() int64 {
	b = cmp.Or(b, &missing)
	b.mu.RLock()
	defer b.mu.RUnlock()
	if b.large == nil {
		return b.small.length()
	}
	return b.large.length
}

// Count returns how many bits are set, in constant time. It is BITCOUNT.
func (b *Bitmap) Count() int64 {
	c := b.rlock()
	defer b.runlock(c)
	return c.count
}

// Clone returns a copy of b that shares nothing with it. It is COPY.
func (b *Bitmap) Clone() *Bitmap {
	c := b.rlock()
	defer b.runlock(c)
	clone := *c
	clone.pages = slices.Clone(c.pages)
	for i := range clone.pages {
		clone.pages[i].unshare()
	}
	return newBitmap(clone)
}

// Ones yields the offsets of the set bits, in increasing order. No lock is held
// while the loop's body runs, so b may be written meanwhile: a bit that stays
// set is seen exactly once, and one that changes may or may not be.
func (b *Bitmap) Ones() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		var buf [256]int64
		for from := int64(0); ; from = buf[len(buf)-1] + 1 {
			n := b.readOnes(buf[:], from)
			for _, offset := range buf[:n] {
				if !yield(offset) {
					return
				}
			}
			if n < len(buf) {
				return
			}
		}
	}
}

// readOnes fills buf with the first set bits at or after from, and returns how
// many it found.
func (b *Bitmap) readOnes(buf []int64, from int64) (n int) {
	c := b.rlock()
	defer b.runlock(c)
	for p, part := range c.overlap(from, c.length) {
		for i := range p.ones(part.from) {
			buf[n] = p.start() + int64(i)
			n++
			if n == len(buf) {
				return n
			}
		}
	}
	return n
}
