package geo

import (
	"fmt"
	"math"
	"strconv"

	"github.com/footfall/footfall/internal/spatial"
)

// The limits of a coordinate either side of zero, in degrees. They are
// Redis's, and inclusive.
const (
	MaxLon = 180
	MaxLat = 85.05112878
)

const poleLat = 90

// A Point is a place in WGS-84 degrees. Longitude comes first, as in Redis.
// The zero Point is a real place, in the Gulf of Guinea.
type Point struct {
	Lon float64 `json:"lon"`
	Lat float64 `json:"lat"`
}

// Validate returns [ErrPoint] unless p is within [MaxLon] and [MaxLat].
func (p Point) Validate() error {
	if err := p.check(); err != nil {
		return fmt.Errorf("geo: %w", err)
	}
	return nil
}

func (p Point) check() error {
	if spatial.Point(p).Valid() {
		return nil
	}
	hint := ""
	if (spatial.Point{Lon: p.Lat, Lat: p.Lon}).Valid() {
		hint = "; the two look swapped"
	}
	return fmt.Errorf("%w (lon %v, lat %v): longitude must be within ±%v and latitude within ±%v%s",
		ErrPoint, p.Lon, p.Lat, MaxLon, MaxLat, hint)
}

// onEarth is like Validate, but allows latitudes up to the poles.
func (p Point) onEarth() bool { return math.Abs(p.Lon) <= MaxLon && math.Abs(p.Lat) <= poleLat }

// DistanceTo returns the great-circle distance to q, by GEODIST's formula.
// Neither point is snapped to the grid or validated; NaN gives NaN.
func (p Point) DistanceTo(q Point) Distance {
	return Distance(spatial.Distance(spatial.Point(p), spatial.Point(q)))
}

// Score returns the sorted-set score that GEOADD gives p. It has 52 bits,
// except that Redis lets a coordinate on its upper limit overflow them.
func (p Point) Score() (uint64, error) {
	if err := p.Validate(); err != nil {
		return 0, err
	}
	return uint64(spatial.Point(p).Score()), nil
}

// FromScore returns the position that GEOPOS gives a member with the score. A
// coordinate that would be past its limit is held at the limit.
func FromScore(score uint64) Point { return Point(spatial.Decode(score)) }

// A Distance is a length in metres.
type Distance float64

// The units of Redis's GEO commands. Its mile is 4 mm short of the statute mile.
const (
	Meter     Distance = 1
	Kilometer Distance = 1000
	Foot      Distance = 0.3048
	Mile      Distance = 1609.34
)

// In returns d as a number of units: d.In(Kilometer).
func (d Distance) In(unit Distance) float64 { return float64(d / unit) }

// String returns d in metres to one decimal, such as "440.8 m".
func (d Distance) String() string { return strconv.FormatFloat(float64(d), 'f', 1, 64) + " m" }
