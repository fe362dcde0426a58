package main

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"

	"github.com/footfall/footfall/geo"
)

// The part of the town that the map shows, and a web map's zoom for that width.
const (
	west, east   = 120.08, 120.24
	south, north = 30.22, 30.32
	zoom         = 13
)

var centre = geo.Point{Lon: (west + east) / 2, Lat: (south + north) / 2}

// The size of a degree at the town's latitude.
const (
	metresPerLat = 111_226
	metresPerLon = 96_060
)

// offset returns the point that is some metres from p, toward an angle
// anticlockwise from east.
func offset(p geo.Point, metres, angle float64) geo.Point {
	sin, cos := math.Sincos(angle)
	return geo.Point{Lon: p.Lon + metres*cos/metresPerLon, Lat: p.Lat + metres*sin/metresPerLat}
}

// A district is a zone, with the outline that the map needs of it.
type district struct {
	name   string
	middle geo.Point
	rings  [][]geo.Point // nil: it is a circle
	radius geo.Distance
}

func (d district) area() geo.Area {
	if d.rings == nil {
		return geo.Circle(d.middle, d.radius)
	}
	return geo.Rings(d.rings...)
}

type courier struct {
	name    string
	at      geo.Point
	heading float64
	offline bool
}

// A town is made up from a seed, so each run is the same.
type town struct {
	random    *rand.Rand
	districts []district
	couriers  []courier
	orders    []geo.Point
}

func newTown(couriers int) *town {
	t := &town{random: rand.New(rand.NewPCG(7, 7))}
	ringRoad := offset(centre, 4300, math.Pi)
	harbour := offset(centre, 4300, -0.6)
	island := offset(centre, 6600, -0.05)
	t.districts = []district{
		{name: "old town", middle: centre, rings: [][]geo.Point{t.blob(centre, 2200)}},
		{name: "ring road", middle: ringRoad, rings: [][]geo.Point{t.blob(ringRoad, 2600), t.blob(ringRoad, 1000)}},
		{name: "harbour", middle: harbour, rings: [][]geo.Point{t.blob(harbour, 1800), t.blob(island, 700)}},
		{name: "station", middle: offset(centre, 3200, 1), radius: 1500 * geo.Meter},
	}
	for i := range couriers {
		t.couriers = append(t.couriers, courier{name: fmt.Sprint("courier-", i+1), at: t.somewhere(), heading: t.angle()})
	}
	return t
}

func (t *town) angle() float64 { return 2 * math.Pi * t.random.Float64() }

// blob returns an uneven ring around a point.
func (t *town) blob(middle geo.Point, metres float64) []geo.Point {
	const corners = 14
	ring := make([]geo.Point, corners)
	for i := range ring {
		ring[i] = offset(middle, metres*(0.85+0.3*t.random.Float64()), 2*math.Pi*float64(i)/corners)
	}
	return ring
}

// somewhere returns a place in or near a district.
func (t *town) somewhere() geo.Point {
	d := t.districts[t.random.IntN(len(t.districts))]
	return offset(d.middle, 1200*t.random.NormFloat64(), t.angle())
}

func (t *town) nextOrder() geo.Point {
	t.orders = append(t.orders, t.somewhere())
	return t.orders[len(t.orders)-1]
}

// ride moves each courier on by one report, and yields those who have a signal.
func (t *town) ride() iter.Seq2[string, geo.Point] {
	const (
		metresPerReport = 50
		signalChanges   = 0.002 // the chance, at each report
	)
	return func(yield func(string, geo.Point) bool) {
		for i := range t.couriers {
			c := &t.couriers[i]
			c.heading += t.random.NormFloat64() / 2
			c.at = offset(c.at, metresPerReport, c.heading)
			if t.random.Float64() < signalChanges {
				c.offline = !c.offline
			}
			if !c.offline && !yield(c.name, c.at) {
				return
			}
		}
	}
}
