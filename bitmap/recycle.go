package bitmap

import "sync"

// recycled holds the words of whole dense pages that Reset has let go of.
var recycled sync.Pool

// Reset empties b. It is DEL.
//
// Later results of [And] and the other operators can reuse b's memory. Fresh
// memory costs them more than the operation itself, as it is never in cache. So
// if you build large results over and over, reset each when you are done with it.
func (b *Bitmap) Reset() {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.large != nil {
		for i := range b.large.pages {
			if words := b.large.pages[i].dense.Words(); len(words) == pageWords {
				recycled.Put((*[pageWords]uint64)(words))
			}
		}
	}
	b.replace(content{})
}

// dirtyWords returns n words that may hold anything.
func dirtyWords(n int) []uint64 {
	if n == pageWords {
		if words, ok := recycled.Get().(*[pageWords]uint64); ok {
			return words[:]
		}
	}
	return make([]uint64, n)
}
