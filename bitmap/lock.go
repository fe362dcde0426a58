package bitmap

import (
	"cmp"

	"github.com/footfall/footfall/internal/lockorder"
)

// missing is read in place of a nil *Bitmap.
var missing Bitmap

// open returns the content of b, which is locked. The caller must close it.
func (b *Bitmap) open() *content {
	if b.large != nil {
		return b.large
	}
	return b.small.borrow()
}

func (b *Bitmap) close(c *content) {
	if b.large == nil {
		borrowed.Put(c)
	}
}

// rlock locks b, which may be nil, for reading. It returns the content to read,
// and then to give to runlock.
func (b *Bitmap) rlock() *content {
	if b == nil {
		b = &missing
	}
	b.mu.RLock()
	return b.open()
}

func (b *Bitmap) runlock(c *content) {
	if b == nil {
		b = &missing
	}
	b.close(c)
	b.mu.RUnlock()
}

// lock locks b for a write to bits before end. It returns the content to change,
// and then to give to unlock.
func (b *Bitmap) lock(end int64) *content {
	b.mu.Lock()
	if b.large == nil && end > smallBits {
		b.small, b.large = 0, b.small.enlarge()
	}
	return b.open()
}

func (b *Bitmap) unlock(c *content) {
	if b.large == nil {
		b.small = pack(c)
	}
	b.close(c)
	b.mu.Unlock()
}

// rlockAll is rlock for several bitmaps at once. They may repeat.
func rlockAll(srcs []*Bitmap) (contents []*content, unlock func()) {
	locks := make([]*lockorder.Mutex, len(srcs))
	for i, b := range srcs {
		locks[i] = &cmp.Or(b, &missing).mu
	}
	held := lockorder.Lock(nil, locks)
	contents = make([]*content, len(srcs))
	for i, b := range srcs {
		if b == nil {
			contents[i] = &noContent
		} else {
			contents[i] = b.open()
		}
	}
	return contents, func() {
		for i, b := range srcs {
			if b != nil {
				b.close(contents[i])
			}
		}
		held.Unlock()
	}
}

// noContent is empty. Unlike missing's, it has no page for an operator to visit.
var noContent content
