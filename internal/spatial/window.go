package spatial

import (
	"math"
	"math/bits"

	"github.com/footfall/footfall/internal/zset"
)

// A window is a rectangle of grid indexes, with its borders included. If west
// is above east, it wraps across the antimeridian.
type window struct{ west, east, south, north uint32 }

var wholeWorld = window{0, gridSize, 0, gridSize}

// margin widens each window by a millimetre or so, in degrees, which is far
// more than the arithmetic that made it can have lost.
const margin = 1e-8

// windowOf returns the window over a rectangle of degrees. Its longitudes may
// run on past ±180.
func windowOf(r Rect) window {
	row := func(lat float64) uint32 { return Index(min(max(lat, -MaxLat), MaxLat), MaxLat, gridBits) }
	w := wholeWorld
	w.south, w.north = row(r.South-margin), row(r.North+margin)
	if r.East-r.West < fullTurn-1 {
		w.west = Index(wrapLon(r.West-margin), MaxLon, gridBits)
		w.east = Index(wrapLon(r.East+margin), MaxLon, gridBits)
	}
	return w
}

func wrapLon(lon float64) float64 {
	switch {
	case lon < -MaxLon:
		return lon + fullTurn
	case lon > MaxLon:
		return lon - fullTurn
	}
	return lon
}

// windowAround returns a window over the circle or box that reaches the given
// metres from centre along each axis.
//
// For either shape the haversine formula gives cos φ · sin(Δλ/2) ≤ sin(d/2R),
// where φ is the highest latitude within reach. That bounds Δλ.
func windowAround(centre Point, eastward, northward float64) window {
	dLat := northward / EarthRadius / radiansPerDegree
	dLon := 180.0
	if half := eastward / (2 * EarthRadius); half < math.Pi/2 {
		highest := radians(min(math.Abs(centre.Lat)+dLat, MaxLat))
		dLon = arc(square(sin(half)/cos(highest))*(1+slack)) / EarthRadius / radiansPerDegree
	}
	return windowOf(Rect{centre.Lon - dLon, centre.Lon + dLon, centre.Lat - dLat, centre.Lat + dLat})
}

func square(x float64) float64 { return x * x }

func (w window) wraps() bool { return w.west > w.east }

func (w window) width() uint32 {
	if w.wraps() {
		return gridSize - w.west + w.east + 2
	}
	return w.east - w.west + 1
}

func (w window) height() uint32 { return w.north - w.south + 1 }

func (w window) size() uint64 { return uint64(w.width()) * uint64(w.height()) }

func (w window) overlaps(c cell) bool {
	last := c.side() - 1
	if c.y > w.north || c.y+last < w.south {
		return false
	}
	if w.wraps() {
		return c.x <= w.east || c.x+last >= w.west
	}
	return c.x <= w.east && c.x+last >= w.west
}

func (w window) covers(c cell) bool {
	last := c.side() - 1
	if c.y < w.south || c.y+last > w.north {
		return false
	}
	if w.wraps() {
		return c.x+last <= w.east || c.x >= w.west
	}
	return c.x+last <= w.east && c.x >= w.west
}

// rects returns w in degrees, in two parts if it wraps.
func (w window) rects() []Rect {
	southWest, northEast := cell{x: w.west, y: w.south}.rect(), cell{x: w.east, y: w.north}.rect()
	r := Rect{southWest.West, northEast.East, southWest.South, northEast.North}
	if w.wraps() {
		return []Rect{{r.West, MaxLon, r.South, r.North}, {-MaxLon, r.East, r.South, r.North}}
	}
	return []Rect{r}
}

// mayHold is false only if no member of set is in w. The scores in a window lie
// between those of its corners.
func (w window) mayHold(set *zset.Set) bool {
	if w.wraps() {
		w.west, w.east = 0, gridSize
	}
	lowest, highest := set.Span()
	return lowest <= float64(Interleave(w.east, w.north)) && highest >= float64(Interleave(w.west, w.south))
}

// maxCover is the most cells that cover gives: three rows of three columns,
// and two more columns if the window wraps.
const maxCover = 15

// cover appends a few equal cells that hold w between them.
func (w window) cover(cells []cell) []cell {
	shift := uint8(max(bits.Len32(max(w.width(), w.height())-1)-1, minShift))
	column := func(x uint32) {
		for y := w.south >> shift; y <= w.north>>shift; y++ {
			cells = append(cells, cell{x << shift, y << shift, shift})
		}
	}
	first, last := w.west>>shift, w.east>>shift
	if w.wraps() {
		for x := uint32(0); x <= last && x < first; x++ {
			column(x)
		}
		last = gridSize >> shift
	}
	for x := first; x <= last; x++ {
		column(x)
	}
	return cells
}

// A sieve tests scores against a window without decoding them: with the other
// axis masked out, interleaved indexes compare just as plain ones do.
type sieve struct{ west, width, south, height uint64 }

func (w window) sieve() sieve {
	west, south := Interleave(w.west, 0), Interleave(0, w.south)
	return sieve{west, Interleave(w.east, 0) - west, south, Interleave(0, w.north) - south}
}

// passes returns 1 if score is in the window and 0 if not, without a branch to
// mispredict. The subtractions wrap round just as a window does.
func (s sieve) passes(score uint64) int {
	_, outLon := bits.Sub64(s.width, score&lonBits-s.west, 0)
	_, outLat := bits.Sub64(s.height, score&latBits-s.south, 0)
	return int(1 ^ (outLon | outLat))
}
