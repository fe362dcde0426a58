package bitmap

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/bits-and-blooms/bitset"
)

// A full page is 128 KiB: long enough for the kernels to run at full speed, and
// short enough that a new one is still in cache from being zeroed when they
// fill it.
const (
	pageBits  = 1 << 20
	pageBytes = pageBits / 8
	pageWords = pageBits / 64
)

// A page turns dense once 1 bit in denseRatio of its span is set, and sparse
// again below 1 in sparseRatio. A list would stay the smaller up to 1 in 32,
// but words are far quicker to combine. The gap between the two ratios means
// that many writes pay for each conversion.
const (
	denseRatio  = 128
	sparseRatio = 1024
	smallSpan   = 32 // so few words are always dense, as a list would save little
)

// A page holds pageBits bits of a bitmap, densely or sparsely. In both forms
// they are numbered as offsets are, which within a word is the reverse of
// Redis's order. The zero page is dense and empty.
type page struct {
	index int // in the bitmap
	count int // of set bits

	// span is how many words the dense form has or would have. It never falls,
	// or one far bit, set and cleared, would convert the page back and forth.
	span int

	dense   bitset.BitSet
	stripes *stripeCounts // of dense; nil unless it is longer than one stripe
	sparse  list          // nil while the page is dense
}

// filled reports whether span words with count bits set are small, or have at
// least 1 bit in ratio set.
func filled(count, span, ratio int) bool { return span <= smallSpan || count >= 64*span/ratio }

// densePage returns a page that takes over words, which have count bits set.
func densePage(words []uint64, count int, stripes *stripeCounts) page {
	return page{count: count, span: len(words), dense: *bitset.From(words), stripes: stripes}
}

// sparsePage returns a page that takes over l, and turns dense if it should.
func sparsePage(l list) page {
	if len(l) == 0 {
		return page{}
	}
	if cap(l) > 2*len(l) {
		l = slices.Clone(l)
	}
	p := page{count: len(l), span: int(l[len(l)-1])/64 + 1, sparse: l}
	p.adapt()
	return p
}

// start returns the offset of p's first bit.
func (p *page) start() int64 { return int64(p.index) * pageBits }

// unshare gives a copied page storage of its own.
func (p *page) unshare() {
	if p.sparse != nil {
		p.sparse = slices.Clone(p.sparse)
	} else {
		p.dense = *p.dense.Clone()
	}
	if p.stripes != nil {
		p.stripes = new(*p.stripes)
	}
}

// adapt gives p the form and the room that its count and span call for.
func (p *page) adapt() {
	switch {
	case p.sparse != nil && filled(p.count, p.span, denseRatio):
		p.makeDense()
	case p.sparse == nil && !filled(p.count, p.span, sparseRatio):
		p.makeSparse()
	case p.sparse == nil && len(p.dense.Words()) < p.span:
		p.makeDense()
	}
}

// makeDense leaves p dense, with its whole span of words.
func (p *page) makeDense() {
	words := p.dense.Words()
	if cap(words) < p.span {
		// Left to itself, bitset would double past the end of the page.
		room := min(max(p.span, 2*cap(words)), pageWords)
		words = append(make([]uint64, 0, room), words...)
	}
	words = words[:p.span]
	p.sparse.fill(words, 0)
	p.dense = *bitset.From(words)
	p.sparse = nil
	if p.stripes == nil {
		p.stripes = countStripes(words)
	}
}

func (p *page) makeSparse() {
	p.sparse = p.asSparse()
	p.dense = bitset.BitSet{}
	p.stripes = nil
}

// asSparse returns p's bits as a list, which may be p's own.
func (p *page) asSparse() list {
	if p.sparse != nil {
		return p.sparse
	}
	return listOf(p.dense.Words(), p.count)
}

// change sets and clears bits of word w. Each of them must really change.
func (p *page) change(w int, set, unset uint64) {
	gain := bits.OnesCount64(set) - bits.OnesCount64(unset)
	p.count += gain
	p.span = max(p.span, w+1)
	p.adapt()
	if p.sparse == nil {
		p.dense.Words()[w] ^= set | unset
		p.stripes.add(w, gain)
		return
	}
	p.sparse = p.sparse.flip(w, set|unset)
}

func (p *page) get(i int) bool {
	if p.sparse != nil {
		return p.sparse.has(i)
	}
	return p.dense.Test(uint(i))
}

func (p *page) word(w int) uint64 {
	switch {
	case w >= p.span:
		return 0
	case p.sparse == nil:
		return p.dense.Words()[w]
	}
	var word [1]uint64
	p.sparse.fill(word[:], w)
	return word[0]
}

// nextOne returns the first set bit at or after from, or pageBits.
func (p *page) nextOne(from int) int {
	if p.sparse != nil {
		if rest := p.sparse.from(from); len(rest) > 0 {
			return int(rest[0])
		}
	} else if i, found := p.dense.NextSet(uint(from)); found {
		return int(i)
	}
	return pageBits
}

// nextZero returns the first clear bit at or after from, or pageBits.
func (p *page) nextZero(from int) int {
	switch {
	case p.count == pageBits:
		return pageBits
	case p.sparse != nil:
		for rest := p.sparse.from(from); len(rest) > 0 && int(rest[0]) == from; rest = rest[1:] {
			from++
		}
		return from
	}
	if i, found := p.dense.NextClear(uint(from)); found {
		return int(i)
	}
	return max(from, 64*p.span)
}

// last returns the last set bit of a page that has one.
func (p *page) last() int {
	if p.sparse != nil {
		return int(p.sparse[len(p.sparse)-1])
	}
	i, _ := p.dense.PreviousSet(p.dense.Len() - 1)
	return int(i)
}

// ones yields the set bits at or after from.
func (p *page) ones(from int) iter.Seq[int] {
	return func(yield func(int) bool) {
		if p.sparse != nil {
			for _, i := range p.sparse.from(from) {
				if !yield(int(i)) {
					return
				}
			}
			return
		}
		for i, found := p.dense.NextSet(uint(from)); found; i, found = p.dense.NextSet(i + 1) {
			if !yield(int(i)) {
				return
			}
		}
	}
}

// countIn returns how many of the bits [from, to) are set.
func (p *page) countIn(from, to int) int {
	to = min(to, 64*p.span)
	switch {
	case from >= to:
		return 0
	case to-from == 64*p.span:
		return p.count
	case p.sparse != nil:
		return p.sparse.rank(to) - p.sparse.rank(from)
	}
	return p.stripes.countIn(p.dense.Words(), from, to)
}
