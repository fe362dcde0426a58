package zone

import (
	"math"
	"slices"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/spatial"
)

// A line is some vertices and the edges between them. A ring ends where it began.
type line = []spatial.Point

// These are in degrees.
const (
	fullTurn    = 360
	longestStep = 45 // across the antimeridian
)

// flatten redraws a polygon's rings as lines that do not cross the antimeridian.
// Each edge that steps across is cut there. The loose ends are then joined in
// pairs along both sides of the map, and an odd one is joined to the pole.
//
//	-180                  180      -180                  180
//	  ├──┐             ┌───┤         ├─╮    ╭──────╮   ╭───┤
//	  ║  │             │   ║         ║ ╰────╯      ╰───╯   ║    ─ as in the file
//	  ├──┘             └───┤         ╚═════════════════════╝    ═ added
//	     a box around Fiji              a ring around the pole
func flatten(rings []line) []line {
	var lines []line
	var ends []float64 // their latitudes
	var pole float64
	for _, ring := range rings {
		steps := stepsOf(ring)
		if len(steps)%2 == 1 && pole == 0 {
			pole = poleInside(ring, steps)
		}
		start := 0
		for _, i := range steps {
			from, to := ring[i], ring[i+1]
			lat := crossingLat(from, to)
			lines = append(lines, ring[start:i+1], line{from, sideOf(from, lat)}, line{sideOf(to, lat), to})
			ends = append(ends, lat)
			start = i + 1
		}
		lines = append(lines, ring[start:])
	}
	if len(ends)%2 == 1 {
		ends = append(ends, pole)
		lines = append(lines, line{{Lon: -geo.MaxLon, Lat: pole}, {Lon: geo.MaxLon, Lat: pole}})
	}
	slices.Sort(ends)
	for pair := range slices.Chunk(ends, 2) {
		for _, lon := range []float64{-geo.MaxLon, geo.MaxLon} {
			lines = append(lines, line{{Lon: lon, Lat: pair[0]}, {Lon: lon, Lat: pair[1]}})
		}
	}
	return lines
}

// sideOf returns the point at lat on p's side of the map.
func sideOf(p spatial.Point, lat float64) spatial.Point {
	return spatial.Point{Lon: math.Copysign(geo.MaxLon, p.Lon), Lat: lat}
}

// crossingLat returns where a step meets the antimeridian. It is the same in both
// directions, so that neighbours still share their border.
func crossingLat(a, b spatial.Point) float64 {
	if a.Lon < b.Lon {
		a, b = b, a
	}
	before, after := geo.MaxLon-a.Lon, b.Lon+geo.MaxLon
	if before == 0 {
		return a.Lat
	}
	return a.Lat + (b.Lat-a.Lat)*before/(before+after)
}

// stepsOf returns the edges of a ring that step across the antimeridian, each as
// the index of its first vertex.
//
// An edge from -180 to 180 is either a step of no width, or the side of a band.
// A band's outline goes on along the antimeridian at both ends of that edge, or
// at one end if the band narrows to a point.
func stepsOf(ring line) []int {
	var steps, doubtful []int
	for i := range len(ring) - 1 {
		across := fullTurn - math.Abs(ring[i+1].Lon-ring[i].Lon)
		if across > longestStep {
			continue
		}
		corners := 0
		if across == 0 {
			corners = cornersOf(ring, i)
		}
		switch corners {
		case 0:
			steps = append(steps, i)
		case 1:
			doubtful = append(doubtful, i)
		}
	}
	if len(steps)%2 == 1 && len(doubtful)%2 == 1 { // without them, it would circle a pole
		steps = append(steps, doubtful...)
		slices.Sort(steps)
	}
	if len(steps) > 0 && framesTheWorld(ring) {
		return nil
	}
	return steps
}

// cornersOf returns at how many ends of edge i the ring goes on north or south.
func cornersOf(ring line, i int) int {
	n := len(ring) - 1 // as the first vertex comes again
	corners := 0
	for _, end := range []struct{ at, direction int }{{i, n - 1}, {i + 1, 1}} {
		next := (end.at + end.direction) % n
		for ring[next] == ring[end.at] { // the edge's other end stops this
			next = (next + end.direction) % n
		}
		if ring[next].Lon == ring[end.at].Lon {
			corners++
		}
	}
	return corners
}

// framesTheWorld reports whether a ring is like the box from (-179.9, -85) to
// (179.9, 85). Taken the short way, that is a long sliver which nobody would draw.
func framesTheWorld(ring line) bool {
	const (
		minHeight = 10 // degrees
		slimness  = 30 // its height over its width
	)
	south, north, width := ring[0].Lat, ring[0].Lat, 0.0
	for _, p := range ring {
		south, north = min(south, p.Lat), max(north, p.Lat)
		width = max(width, 2*(geo.MaxLon-math.Abs(p.Lon)))
	}
	return north-south >= max(minHeight, slimness*width)
}

// poleInside returns the latitude of the pole that is nearer, on average, to a
// ring that circles the Earth.
func poleInside(ring line, steps []int) float64 {
	var turn, sum float64
	for i := range len(ring) - 1 {
		east := ring[i+1].Lon - ring[i].Lon
		if _, isStep := slices.BinarySearch(steps, i); isStep {
			east = math.Remainder(east, fullTurn)
		}
		turn += east
		sum += east * (ring[i].Lat + ring[i+1].Lat)
	}
	return math.Copysign(poleLat, sum*turn)
}
