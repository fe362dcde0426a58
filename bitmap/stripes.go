package bitmap

import (
	"math/bits"

	"github.com/footfall/footfall/internal/kernel"
)

// A stripe is 4 KiB of a dense page. Its count just fits a uint16, and the
// counts of a whole page fit a cache line.
const (
	stripeWords = 512
	stripeBits  = 64 * stripeWords
)

// stripeCounts says how many bits are set in each stripe of a dense page, so
// that counting a range scans only the stripes at its ends.
type stripeCounts [pageWords / stripeWords]uint16

// newStripeCounts returns zeroed counts for a dense page of span words, or nil
// if it has only one stripe, whose count is the page's.
func newStripeCounts(span int) *stripeCounts {
	if span <= stripeWords {
		return nil
	}
	return new(stripeCounts)
}

// countStripes returns the counts for a dense page of these words.
func countStripes(words []uint64) *stripeCounts {
	counts := newStripeCounts(len(words))
	counts.recount(words, 0, len(words))
	return counts
}

// recount counts afresh the stripes that hold the words [from, to).
func (s *stripeCounts) recount(words []uint64, from, to int) {
	if s == nil {
		return
	}
	for i := from / stripeWords; i*stripeWords < to; i++ {
		end := min((i+1)*stripeWords, len(words))
		s[i] = uint16(kernel.CountBits(words[i*stripeWords : end]))
	}
}

// add notes that the stripe of word w has n more bits set. n may be negative.
func (s *stripeCounts) add(w, n int) {
	if s != nil {
		s[w/stripeWords] += uint16(n)
	}
}

// countIn returns how many of the bits [from, to) of words are set.
func (s *stripeCounts) countIn(words []uint64, from, to int) int {
	if s == nil || to-from < stripeBits/2 {
		return scan(words, from, to)
	}
	return s.countBefore(words, to) - s.countBefore(words, from)
}

// countBefore returns how many of the first n bits of words are set. It scans
// from whichever end of the last stripe is nearer.
func (s *stripeCounts) countBefore(words []uint64, n int) (count int) {
	nearest := (n + stripeBits/2) / stripeBits
	for _, inStripe := range s[:nearest] {
		count += int(inStripe)
	}
	edge := min(nearest*stripeBits, 64*len(words))
	if edge <= n {
		return count + scan(words, edge, n)
	}
	return count - scan(words, n, edge)
}

// scan counts the set bits [from, to) of words by looking at each.
func scan(words []uint64, from, to int) int {
	if from == to {
		return 0
	}
	words = words[from/64 : (to+63)/64]
	before := words[0] & (1<<(from%64) - 1)
	after := words[len(words)-1] >> ((to - 1) % 64) >> 1
	return kernel.CountBits(words) - bits.OnesCount64(before) - bits.OnesCount64(after)
}
