package spatial

import "slices"

// maxSquares is the most squares in a cluster. A marker is near two columns and two
// rows at most, and one more of each holds the points on the grid's upper limits.
const maxSquares = 9

// A patch is the part of an area that lies in a few neighbouring squares: the area of
// a cluster. Unlike other figures it is a value, so that equal clusters are ==.
type patch struct {
	within  figure // nil: everywhere
	squares [maxSquares]uint64
	len     uint8
	bits    uint8 // see squareBits
}

func (g *patch) add(square uint64) {
	g.squares[g.len] = square
	g.len++
}

func (g patch) contains(p Point) bool {
	return p.Valid() && slices.Contains(g.squares[:g.len], uint64(p.Score())>>g.bits) &&
		(g.within == nil || g.within.contains(p))
}

func (g patch) share(c cell) share {
	first := Interleave(c.x, c.y)
	low, high := first>>g.bits, (first+1<<(2*c.shift)-1)>>g.bits // the squares that c meets
	if !slices.ContainsFunc(g.squares[:g.len], func(square uint64) bool { return low <= square && square <= high }) {
		return none
	}
	held := all
	if g.within != nil {
		held = g.within.share(c)
	}
	if low < high {
		return min(held, some)
	}
	return held
}

func (g patch) window() window { return joinWindows(g.windows()) }

// windows returns the window of each square.
func (g patch) windows() []window {
	windows := make([]window, g.len)
	for i, square := range g.squares[:g.len] {
		west, south := deinterleave(square << g.bits)
		east, north := deinterleave((square+1)<<g.bits - 1)
		windows[i] = window{west, min(east, gridSize), south, min(north, gridSize)}
	}
	return windows
}

// comesWithin may also be true a little farther off, where h reaches a square and the
// area at different places.
func (g patch) comesWithin(h reach) bool {
	nearSquare := slices.ContainsFunc(g.windows(), func(w window) bool { return h.mayMeet(w.rects()[0]) })
	return nearSquare && (g.within == nil || g.within.contains(h.centre) || g.within.comesWithin(h))
}

// joinWindows returns the smallest window around some that lie in neighbouring squares.
// None of them may wrap, but it does if they are on both sides of the antimeridian.
func joinWindows(windows []window) window {
	joined := windows[0]
	for _, w := range windows {
		joined = window{min(joined.west, w.west), max(joined.east, w.east), min(joined.south, w.south), max(joined.north, w.north)}
	}
	// Two squares side by side span half the world at most.
	if joined.width() < gridSize/4*3 {
		return joined
	}
	joined.west, joined.east = gridSize, 0
	for _, w := range windows {
		if w.west >= gridSize/2 {
			joined.west = min(joined.west, w.west)
		} else {
			joined.east = max(joined.east, w.east)
		}
	}
	return joined
}
