package geo

import (
	"fmt"
	"strings"

	"github.com/mmcloughlin/geohash"

	"github.com/footfall/footfall/internal/spatial"
)

const (
	maxGeohash  = 12 // characters
	geohashBits = 30 // of each coordinate, in that many characters
)

// Geohash returns the standard geohash of p, 1 to 12 characters long. Unlike a
// score, it covers latitudes up to ±90. For GEOHASH, see [Index.Geohash].
func (p Point) Geohash(chars int) (string, error) {
	if chars < 1 || chars > maxGeohash {
		return "", fmt.Errorf("geo: %w length %d: must be 1 to %d", ErrGeohash, chars, maxGeohash)
	}
	if !p.onEarth() {
		return "", p.Validate()
	}
	// The geohash package's own encoder would wrap the upper limits round.
	index := func(c, limit float64) uint32 { return min(spatial.Index(c, limit, geohashBits), 1<<geohashBits-1) }
	bits := spatial.Interleave(index(p.Lon, MaxLon), index(p.Lat, poleLat))
	return geohash.ConvertIntToString(bits, maxGeohash)[:chars], nil
}

// ParseGeohash returns the centre of the cell that a standard geohash names.
// It takes 1 to 12 characters, in either case. Near a pole, the result may be
// beyond [MaxLat].
func ParseGeohash(s string) (Point, error) {
	if s == "" || len(s) > maxGeohash {
		return Point{}, fmt.Errorf("geo: %w %.40q: must be 1 to %d characters", ErrGeohash, s, maxGeohash)
	}
	lower := strings.ToLower(s)
	if len(lower) != len(s) || geohash.Validate(lower) != nil {
		return Point{}, fmt.Errorf("geo: %w %q: must be digits and letters other than a, i, l and o", ErrGeohash, s)
	}
	lat, lon := geohash.DecodeCenter(lower)
	return Point{lon, lat}, nil
}
