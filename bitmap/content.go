package bitmap

import (
	"iter"
	"slices"
	"sort"
)

// content is the bits of a Bitmap: a length, and the pages that have bits
// set.
//
//	offset  0         2²⁰                 n·2²⁰               length
//	        ├─ dense ─┼─ sparse ─┤  ...   ├─ sparse ─┤  ...   ┤
//
// Pages let one bitmap be dense here and sparse there, and bound the work of
// growing or converting, so that no write stalls readers for long. They also
// keep each bitset and list within 32 bits, which offsets outrun when
// a field starts at MaxOffset.
type content struct {
	length int64  // in bits, a multiple of 8
	count  int64  // of set bits
	pages  []page // by index
}

// extend pads c with zeros to at least length bits.
func (c *content) extend(length int64) { c.length = max(c.length, (length+7)&^7) }

// find returns where in c.pages the page that holds offset is, or would go.
func (c *content) find(offset int64) (at int, found bool) {
	index := int(offset / pageBits)
	if index < len(c.pages) && c.pages[index].index == index {
		return index, true // no page before it is absent
	}
	at = sort.Search(len(c.pages), func(i int) bool { return c.pages[i].index >= index })
	return at, at < len(c.pages) && c.pages[at].index == index
}

func (c *content) get(offset int64) bool {
	at, found := c.find(offset)
	return found && c.pages[at].get(int(offset%pageBits))
}

// word returns the 64 bits from offset 64w, the first as the least significant.
func (c *content) word(w int64) uint64 {
	if at, found := c.find(64 * w); found {
		return c.pages[at].word(int(w % pageWords))
	}
	return 0
}

// change is [page.change] for word w of the whole.
func (c *content) change(w int64, set, unset uint64) {
	c.edit(64*w, func(p *page) { p.change(int(w%pageWords), set, unset) })
}

// store replaces the bits of word w that mask selects with those of value.
func (c *content) store(w int64, mask, value uint64) {
	old := c.word(w)
	if differ := (old ^ value) & mask; differ != 0 {
		c.change(w, differ&value, differ&old)
	}
}

// edit lets write change the page that holds offset.
func (c *content) edit(offset int64, write func(*page)) {
	at, found := c.find(offset)
	if !found {
		c.pages = slices.Insert(c.pages, at, page{index: int(offset / pageBits)})
	}
	p := &c.pages[at]
	before := p.count
	write(p)
	c.count += int64(p.count - before)
	// A small page stays even when empty, so that toggling a bit allocates nothing.
	if p.count == 0 && p.span > smallSpan {
		c.pages = slices.Delete(c.pages, at, at+1)
	}
}

// push adds p as the page at index, which must be past all the others.
func (c *content) push(index int, p page) {
	if p.count > 0 {
		p.index = index
		c.pages = append(c.pages, p)
		c.count += int64(p.count)
	}
}

// A part is the bits [from, to) of a page.
type part struct{ from, to int }

// overlap yields the pages that overlap the bits [from, to), and where they do.
func (c *content) overlap(from, to int64) iter.Seq2[*page, part] {
	return func(yield func(*page, part) bool) {
		if from >= to {
			return
		}
		for at, _ := c.find(from); at < len(c.pages); at++ {
			p := &c.pages[at]
			start := p.start()
			if start >= to || !yield(p, part{int(max(from-start, 0)), int(min(to-start, pageBits))}) {
				return
			}
		}
	}
}
