package spatial

import (
	"math"
	"math/bits"
	"slices"

	"github.com/footfall/footfall/internal/zset"
)

// finestZoom is that at which a square is one step of the grid wide.
const finestZoom = gridBits - 2

// squareBits returns how many low bits of a score vary within one square at a
// web map's zoom. A square is a quarter as wide as a tile. A cell is half as tall as
// it is wide, so a square is two: latitude has the lower bit of each pair, which
// makes their scores one range.
func squareBits(zoom int) uint8 { return uint8(2*(finestZoom-zoom) + 1) }

// A tally sums up the matches in one square of a map.
type tally struct {
	square uint64 // the high bits that its scores share
	count  int
	centre float64 // the score of a member near their middle
	around window  // the smallest that holds them
}

// tallies returns the squares that have matches of q, in score order.
func (s *Searcher) tallies(q Query, bits uint8, set *zset.Set) (all []tally) {
	var (
		runs [][]float64 // the scores in the current square
		end  float64     // the score at which that ends
	)
	finish := func() {
		if len(runs) > 0 {
			all = append(all, s.tallyOf(runs, bits))
			runs = runs[:0]
		}
	}
	s.eachRun(q, set, func(scores []float64) {
		for len(scores) > 0 {
			if scores[0] >= end {
				finish()
				end = float64((uint64(scores[0])>>bits + 1) << bits)
			}
			n := len(scores)
			if scores[n-1] >= end {
				n, _ = slices.BinarySearch(scores, end)
			}
			runs, scores = append(runs, scores[:n]), scores[n:]
		}
	})
	finish()
	return all
}

// eachRun calls yield with the scores of q's matches, in order and a few at a time.
// It may keep the slices.
func (s *Searcher) eachRun(q Query, set *zset.Set, yield func(scores []float64)) {
	const chunk = 1024
	var room []float64 // for copies of the scores that pass a Where
	s.survey(q, set, func(r stretch) bool {
		for p, scores := range s.runs(r) {
			if len(q.Where) == 0 {
				yield(scores)
				continue
			}
			if cap(room) < len(scores) {
				room = make([]float64, 0, chunk)
			}
			picked, _ := s.pickFrom(p, math.Inf(1))
			for i := range picked.ahead.Below(len(scores)).All() {
				room = append(room, scores[i])
			}
			yield(room)
			room = room[len(room):]
		}
		return true
	})
}

func (s *Searcher) tallyOf(runs [][]float64, bits uint8) tally {
	first, lastRun := runs[0][0], runs[len(runs)-1]
	t := tally{square: uint64(first) >> bits}
	// The lowest and highest scores are near opposite corners, and so a good start.
	h := hullAt(uint64(first))
	h.add(uint64(lastRun[len(lastRun)-1]))
	for _, scores := range runs {
		t.count += len(scores)
		h.addAll(scores)
	}
	s.work += squareWork
	t.centre, t.around = centreOf(runs, t.count), h.window()
	return t
}

// centreOf takes a few members at even steps through the runs. The one nearest their
// mean is the centre: it is where most members are and, unlike the mean itself, never
// in a lake or outside the area.
func centreOf(runs [][]float64, count int) (score float64) {
	const maxSamples = 7
	var (
		scores [maxSamples]float64
		points [maxSamples]Point
	)
	samples := min(count, maxSamples)
	step := float64(count) / float64(samples)
	passed := 0 // members of the runs that are done with
	for i := range samples {
		nth := int((float64(i) + 0.5) * step)
		for nth >= passed+len(runs[0]) {
			passed += len(runs[0])
			runs = runs[1:]
		}
		scores[i] = runs[0][nth-passed]
		points[i] = Decode(uint64(scores[i]))
	}
	return scores[mostCentral(points[:samples])]
}

// mostCentral returns the index of the point that is nearest the mean, on the flat plane.
func mostCentral(points []Point) (central int) {
	var mean Point
	for _, p := range points {
		mean.Lon += p.Lon / float64(len(points))
		mean.Lat += p.Lat / float64(len(points))
	}
	least := math.Inf(1)
	for i, p := range points {
		if d := square(p.Lon-mean.Lon) + square(p.Lat-mean.Lat); d < least {
			central, least = i, d
		}
	}
	return central
}

// A hull is the smallest rectangle around some scores. Like a [sieve], it keeps each
// side interleaved, and so decodes nothing.
type hull struct{ west, east, south, north uint64 }

func hullAt(score uint64) hull {
	return hull{score & lonBits, score & lonBits, score & latBits, score & latBits}
}

func (h *hull) add(score uint64) {
	lon, lat := score&lonBits, score&latBits
	*h = hull{min(h.west, lon), max(h.east, lon), min(h.south, lat), max(h.north, lat)}
}

// addAll adds sorted scores. The bits that the first and last share name a rectangle
// that holds them all, so it need look only at those near the hull's edge.
func (h *hull) addAll(scores []float64) {
	const fewToAdd = 32
	first, last := uint64(int64(scores[0])), uint64(int64(scores[len(scores)-1]))
	varying := uint64(1)<<bits.Len64(first^last) - 1
	low, high := first&^varying, first|varying
	switch {
	case h.west <= low&lonBits && h.south <= low&latBits && high&lonBits <= h.east && high&latBits <= h.north:
	case first == last:
		h.add(first)
	case len(scores) <= fewToAdd:
		grown := *h // in registers
		for _, score := range scores {
			grown.add(uint64(int64(score)))
		}
		*h = grown
	default:
		half, _ := slices.BinarySearch(scores, float64(low+varying/2+1))
		h.addAll(scores[:half])
		h.addAll(scores[half:])
	}
}

func (h *hull) window() window {
	return window{squeeze(h.west >> 1), squeeze(h.east >> 1), squeeze(h.south), squeeze(h.north)}
}
