package spatial

import "math"

// A rect is a rectangle on the flat plane of degrees, with its borders included.
type rect struct{ west, east, south, north float64 }

func rectAt(p Point) rect { return rect{p.Lon, p.Lon, p.Lat, p.Lat} }

func (r rect) middle() Point { return Point{(r.west + r.east) / 2, (r.south + r.north) / 2} }

func (r rect) union(s rect) rect {
	return rect{min(r.west, s.west), max(r.east, s.east), min(r.south, s.south), max(r.north, s.north)}
}

func (r rect) overlaps(s rect) bool {
	return r.west <= s.east && s.west <= r.east && r.south <= s.north && s.south <= r.north
}

// meets reports whether r meets the segment from a to b. They are apart only if
// a gap shows along an axis, or at right angles to the segment.
func (r rect) meets(a, b Point) bool {
	m, dLon, dLat := r.middle(), b.Lon-a.Lon, b.Lat-a.Lat
	offset := math.Abs(dLon*(m.Lat-a.Lat) - dLat*(m.Lon-a.Lon))
	reach := math.Abs(dLon)*(r.north-m.Lat) + math.Abs(dLat)*(r.east-m.Lon)
	return offset <= reach && r.overlaps(rectAt(a).union(rectAt(b)))
}
