// Package china converts between WGS-84 and the shifted coordinates of Chinese
// maps: GCJ-02 (Amap, Tencent) and BD-09 (Baidu).
//
// Mixing the systems moves a shop by hundreds of metres, so the shifted ones
// have types of their own. Convert to a [geo.Point], which is WGS-84, on the way
// into an index, and back on the way out to a map.
//
// The conversions take any input, and give NaN for NaN. A round trip closes to
// within a centimetre, except within a kilometre of the outline that
// [GCJ02] describes, where the shift itself is not one to one.
package china

import (
	"math"

	"github.com/footfall/footfall/geo"
)

// A GCJ02 is a place in GCJ-02 degrees. It differs from WGS-84 only inside a
// coarse outline, made from Natural Earth's public-domain data. The outline says
// where the shift applies, and is no border: it reaches 5 to 15 km past the land
// on purpose, and at sea 1.5°, or halfway to another coast.
//
// Hong Kong, Macau and Taiwan are inside it, and so are shifted. Not every map
// shifts them; for one that does not, use the point as it is.
type GCJ02 struct {
	Lon float64 `json:"lon"`
	Lat float64 `json:"lat"`
}

// A BD09 is a place in BD-09 degrees, which shift GCJ-02's again, everywhere.
type BD09 struct {
	Lon float64 `json:"lon"`
	Lat float64 `json:"lat"`
}

// GCJ02From converts p from WGS-84.
func GCJ02From(p geo.Point) GCJ02 {
	if !isShifted(p) {
		return GCJ02(p)
	}
	return GCJ02(shiftGCJ(p))
}

// BD09From converts p from WGS-84.
func BD09From(p geo.Point) BD09 { return GCJ02From(p).BD09() }

// WGS84 converts g to WGS-84.
func (g GCJ02) WGS84() geo.Point {
	if !isShifted(geo.Point(g)) {
		return geo.Point(g)
	}
	return unshift(shiftGCJ, geo.Point(g))
}

// BD09 converts g to BD-09.
func (g GCJ02) BD09() BD09 { return BD09(shiftBD(geo.Point(g))) }

// GCJ02 converts b to GCJ-02.
func (b BD09) GCJ02() GCJ02 { return GCJ02(unshift(shiftBD, geo.Point(b))) }

// WGS84 converts b to WGS-84.
func (b BD09) WGS84() geo.Point { return b.GCJ02().WGS84() }

// GCJ02ToWGS84 converts a point that holds GCJ-02 degrees. It suits the ToWGS84 of
// a zone.Format, for zones that were drawn on Amap or Tencent's map.
func GCJ02ToWGS84(p geo.Point) geo.Point { return GCJ02(p).WGS84() }

// BD09ToWGS84 is like [GCJ02ToWGS84], for Baidu's map.
func BD09ToWGS84(p geo.Point) geo.Point { return BD09(p).WGS84() }

// unshift finds the point that shift takes to target. A shift barely changes
// from place to place, so each correction leaves a thirtieth of the error at
// most, and six take a kilometre down to microns.
func unshift(shift func(geo.Point) geo.Point, target geo.Point) geo.Point {
	p := target
	for range 6 {
		got := shift(p)
		p.Lon += target.Lon - got.Lon
		p.Lat += target.Lat - got.Lat
	}
	return p
}

// shiftGCJ works out an offset in metres, and turns it into degrees on the
// Krasovsky 1940 ellipsoid.
func shiftGCJ(p geo.Point) geo.Point {
	const (
		semiMajorAxis = 6378245
		eccentricity2 = 0.00669342162296594323
	)
	x, y := p.Lon-105, p.Lat-35
	ripple := wave(x, 20, 1.0/6) + wave(x, 20, 1.0/2)
	east := 300 + x + 2*y + 0.1*x*x + 0.1*x*y + 0.1*math.Sqrt(math.Abs(x)) +
		ripple + wave(x, 20, 1) + wave(x, 40, 3) + wave(x, 150, 12) + wave(x, 300, 30)
	north := -100 + 2*x + 3*y + 0.2*y*y + 0.1*x*y + 0.2*math.Sqrt(math.Abs(x)) +
		ripple + wave(y, 20, 1) + wave(y, 40, 3) + wave(y, 160, 12) + wave(y, 320, 30)

	sin, cos := math.Sincos(p.Lat * degree)
	w := 1 - eccentricity2*sin*sin
	primeVertical := semiMajorAxis / math.Sqrt(w)
	meridian := primeVertical * (1 - eccentricity2) / w
	return geo.Point{Lon: p.Lon + east/(primeVertical*cos)/degree, Lat: p.Lat + north/meridian/degree}
}

const degree = math.Pi / 180

func wave(t, weight, halfPeriod float64) float64 {
	return weight * 2 / 3 * math.Sin(math.Pi*t/halfPeriod)
}

// shiftBD wobbles a point's polar coordinates about (0, 0), and then moves it.
func shiftBD(p geo.Point) geo.Point {
	const frequency = 3000 * degree
	radius := math.Hypot(p.Lon, p.Lat) + 2e-5*math.Sin(p.Lat*frequency)
	sin, cos := math.Sincos(math.Atan2(p.Lat, p.Lon) + 3e-6*math.Cos(p.Lon*frequency))
	return geo.Point{Lon: radius*cos + 0.0065, Lat: radius*sin + 0.006}
}
