// Package spatial reads the scores of a sorted set as places, as Redis's GEO
// commands do, and searches them. It serves package geo, the fake and the
// Redis store. It neither locks nor validates.
//
// Products that feed a sum are wrapped in float64(), which forbids a fused
// multiply-add. Fused, the results on arm64 would differ from Redis's on x86.
package spatial

import "github.com/mmcloughlin/geohash"

// The limits of a coordinate, in degrees, inclusive.
const (
	MaxLon = 180
	MaxLat = 85.05112878
)

const fullTurn = 360 // degrees

// A score interleaves two grid indexes: latitude on the even bits, longitude
// on the odd ones. An index has 26 bits, except that a coordinate on its upper
// limit gets the index 2²⁶, so scores take up to 54.
const (
	gridBits = 26
	gridSize = 1 << gridBits
	gridEnd  = 1 << (2 * gridBits) // above every score but those on an upper limit

	latBits = 0x5555555555555555
	lonBits = latBits << 1
)

// A Point is a place, in degrees.
type Point struct{ Lon, Lat float64 }

// Valid reports whether p is within the limits.
func (p Point) Valid() bool {
	return -MaxLon <= p.Lon && p.Lon <= MaxLon && -MaxLat <= p.Lat && p.Lat <= MaxLat
}

// Score returns the score that GEOADD gives p, which must be valid.
func (p Point) Score() float64 {
	return float64(Interleave(Index(p.Lon, MaxLon, gridBits), Index(p.Lat, MaxLat, gridBits)))
}

// Snap returns the position of a member that was added at p, which must be valid.
func (p Point) Snap() Point {
	x, y := Index(p.Lon, MaxLon, gridBits), Index(p.Lat, MaxLat, gridBits)
	if x == gridSize { // only then is the score too long for a float64, which rounds it
		return Decode(uint64(p.Score()))
	}
	return Point{centre(x, MaxLon), centre(y, MaxLat)}
}

// IsPosition reports whether GEOADD gives some point this score.
func IsPosition(score uint64) bool {
	return score < gridEnd || uint64(Decode(score).Score()) == score
}

// Decode returns the centre of the grid cell that score names.
func Decode(score uint64) Point {
	x, y := deinterleave(score)
	return Point{centre(x, MaxLon), centre(y, MaxLat)}
}

// Index returns which of 2^level equal steps from -limit to limit holds c. It
// must divide first, or it would disagree with Redis on the borders of cells.
func Index(c, limit float64, level int) uint32 {
	return uint32((c + limit) / (2 * limit) * float64(uint32(1)<<level))
}

// edge returns the coordinate at which grid index i begins.
func edge(i, limit float64) float64 { return -limit + float64(i*(2*limit/gridSize)) }

func centre(i uint32, limit float64) float64 {
	c := (edge(float64(i), limit) + edge(float64(i)+1, limit)) / 2
	if c > limit { // cheaper than min, which must look for NaN
		return limit
	}
	return c
}

// Interleave puts the bits of x on the odd bits and those of y on the even.
func Interleave(x, y uint32) uint64 { return spread(x)<<1 | spread(y) }

// deinterleave undoes Interleave.
func deinterleave(bits uint64) (x, y uint32) { return squeeze(bits >> 1), squeeze(bits) }

func spread(i uint32) uint64 {
	v := uint64(i)
	v = (v | v<<16) & 0x0000ffff0000ffff
	v = (v | v<<8) & 0x00ff00ff00ff00ff
	v = (v | v<<4) & 0x0f0f0f0f0f0f0f0f
	v = (v | v<<2) & 0x3333333333333333
	return (v | v<<1) & latBits
}

func squeeze(v uint64) uint32 {
	v &= latBits
	v = (v | v>>1) & 0x3333333333333333
	v = (v | v>>2) & 0x0f0f0f0f0f0f0f0f
	v = (v | v>>4) & 0x00ff00ff00ff00ff
	v = (v | v>>8) & 0x0000ffff0000ffff
	return uint32(v | v>>16)
}

// Geohash returns GEOHASH's text for a member at p: ten characters of the
// standard geohash, and a zero. Longitude 180 overflows to read as -180.
func (p Point) Geohash() string {
	bits := Interleave(Index(p.Lon, 180, gridBits), Index(p.Lat, 90, gridBits))
	return geohash.ConvertIntToString(bits>>2&(1<<50-1), 10) + "0"
}
