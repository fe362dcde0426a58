package hllcore

import (
	"slices"
	"sort"

	"github.com/footfall/footfall/internal/kernel"
)

// Redis's sparse encoding is a list of opcodes, each a run of equal registers:
//
//	00nnnnnn           n+1 zeros
//	01nnnnnn nnnnnnnn  n+1 zeros, used above 64
//	1vvvvvnn           n+1 registers of rank v+1
const (
	longZerosOp = 0x40
	runOp       = 0x80

	maxShortZeros = 64
	maxRunLength  = 4
	maxRunRank    = 32
)

// sparse holds the opcodes that are not zeros, each with its position, so that
// a binary search finds a register where Redis scans. The zeros are the gaps.
//
// Runs split and join just as Redis's opcodes do, because the length of the
// encoding, which depends on the order of updates, decides when it turns dense.
type sparse struct {
	runs  []run
	grown int // bytes that the encoding has beyond an empty one's
}

type run struct {
	first        uint16
	rank, length uint8
}

func (r run) start() int { return int(r.first) }
func (r run) end() int   { return int(r.first) + int(r.length) }

// size returns the length of the encoding, header included.
func (s *sparse) size() int { return headerSize + zerosSize(registers) + s.grown }

func zerosSize(n int) int {
	if n > maxShortZeros {
		return 2
	}
	return min(n, 1)
}

// gap returns the bounds of the zeros before run k, or after the last run.
func (s *sparse) gap(k int) (start, end int) {
	end = registers
	if k > 0 {
		start = s.runs[k-1].end()
	}
	if k < len(s.runs) {
		end = s.runs[k].start()
	}
	return start, end
}

func (s *sparse) hasGap(k int) bool {
	start, end := s.gap(k)
	return start < end
}

type outcome int

const (
	unchanged outcome = iota
	raised
	outgrown // unchanged, but only a dense sketch can take the update
)

// raise raises register i to rank by splitting the opcode that holds it.
func (s *sparse) raise(sparseMax, i int, rank uint8) outcome {
	if rank > maxRunRank {
		return outgrown
	}
	k := sort.Search(len(s.runs), func(k int) bool { return s.runs[k].end() > i })
	inRun := k < len(s.runs) && s.runs[k].start() <= i

	pieces := append(make([]run, 0, 3), run{uint16(i), rank, 1})
	var replaced, growth int
	if inRun {
		old := s.runs[k]
		if rank <= old.rank {
			return unchanged
		}
		if n := i - old.start(); n > 0 {
			pieces = append(pieces[:0], run{old.first, old.rank, uint8(n)}, pieces[0])
		}
		if n := old.end() - i - 1; n > 0 {
			pieces = append(pieces, run{uint16(i + 1), old.rank, uint8(n)})
		}
		replaced, growth = 1, len(pieces)-1
	} else {
		start, end := s.gap(k)
		growth = zerosSize(i-start) + 1 + zerosSize(end-i-1) - zerosSize(end-start)
	}
	if growth > 0 && s.size()+growth > sparseMax {
		return outgrown
	}
	s.runs = slices.Replace(s.runs, k, k+replaced, pieces...)
	s.grown += growth

	// Joining starts at the opcode before the split one, or else at the first.
	if k == 0 || inRun && s.hasGap(k) {
		s.join(k, s.hasGap(k))
	} else {
		s.join(k-1, false)
	}
	return raised
}

// join takes five steps from run k, or from the gap before it. A step joins the
// current opcode with the next if they fit in one, and otherwise moves on.
func (s *sparse) join(k int, atGap bool) {
	for step := 0; step < 5 && k+1 < len(s.runs); step++ {
		switch r, next := &s.runs[k], s.runs[k+1]; {
		case atGap:
			atGap = false
		case r.end() == next.start() && r.rank == next.rank && r.length+next.length <= maxRunLength:
			r.length += next.length
			s.runs = slices.Delete(s.runs, k+1, k+2)
			s.grown--
		default:
			k, atGap = k+1, r.end() < next.start()
		}
	}
}

func (s *sparse) histogram() (h kernel.Histogram) {
	var set uint16
	for _, r := range s.runs {
		h[r.rank] += uint16(r.length)
		set += uint16(r.length)
	}
	h[0] = registers - set
	return h
}
