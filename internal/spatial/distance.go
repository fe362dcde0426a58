package spatial

import "math"

// EarthRadius is the radius of Redis's spherical Earth, in metres.
const EarthRadius = 6372797.560856

const radiansPerDegree = math.Pi / 180

// Distance returns the great-circle distance from p to q in metres.
func Distance(p, q Point) float64 {
	o := originAt(p)
	return o.distanceTo(q)
}

// An origin is a point prepared for measuring many distances from.
type origin struct {
	lon, lat float64 // radians
	cosLat   float64
}

func originAt(p Point) origin {
	lat := radians(p.Lat)
	return origin{radians(p.Lon), lat, cos(lat)}
}

func radians(degrees float64) float64 { return float64(degrees * radiansPerDegree) }

// distanceTo is the haversine formula, in Redis's order of operations.
func (o *origin) distanceTo(p Point) float64 {
	lat := radians(p.Lat)
	halfLon, halfLat := (radians(p.Lon)-o.lon)/2, (lat-o.lat)/2
	if halfLon == 0 {
		return EarthRadius * math.Abs(lat-o.lat)
	}
	var u, v float64
	if math.Abs(halfLon)+math.Abs(halfLat) < smallAngle {
		u, v = smallSin(halfLat), smallSin(halfLon)
	} else {
		u, v = math.Sin(halfLat), math.Sin(halfLon)
	}
	return arc(float64(u*u) + float64(o.cosLat*cos(lat)*v*v))
}

// arc returns the length in metres of the arc whose haversine is h.
func arc(h float64) float64 {
	x := math.Sqrt(h)
	if x < smallAngle {
		return 2 * EarthRadius * smallAsin(x)
	}
	return 2 * EarthRadius * math.Asin(min(x, 1))
}

// Below smallAngle, which is 400 km on the ground, a few terms of the Taylor
// series of sin or asin leave a relative error under 3e-17: less than the
// rounding of a float64. They are much cheaper than the math package's functions.
const smallAngle = 1.0 / 32

func smallSin(x float64) float64 {
	xx := x * x
	return x + float64(x*xx*(-1.0/6+float64(xx*(1.0/120+float64(xx*(-1.0/5040))))))
}

func smallAsin(x float64) float64 {
	xx := x * x
	return x + float64(x*xx*(1.0/6+float64(xx*(3.0/40+float64(xx*(15.0/336+float64(xx*(105.0/3456))))))))
}

func sin(x float64) float64 {
	if math.Abs(x) < smallAngle {
		return smallSin(x)
	}
	return math.Sin(x)
}

// cos returns the cosine of a latitude. Within ±π/2 the Taylor series needs no
// range reduction, and the first term left out is under 2e-17. The terms are
// paired so that the processor can work on several at once.
func cos(x float64) float64 {
	x2 := x * x
	if x2 > 2.25 { // beyond 85.9°, where the terms cancel
		return math.Cos(x)
	}
	x4 := x2 * x2
	x8 := x4 * x4
	a := 1.0/24 - float64(x2*(1.0/720))
	b := 1.0/40320 - float64(x2*(1.0/3628800))
	c := 1.0/479001600 - float64(x2*(1.0/87178291200))
	d := 1.0/20922789888000 - float64(x2*(1.0/6402373705728000)) + float64(x4*(1.0/2432902008176640000))
	tail := a + float64(x4*b) + float64(x8*(c+float64(x4*d)))
	return 1 - float64(x2/2) + float64(x4*tail)
}
