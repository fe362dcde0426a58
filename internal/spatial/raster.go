package spatial

import "math"

// RasterSize is the most rows or columns that a Raster has.
const RasterSize = 64

// A Raster says which of some even squares an area may reach, and which it surely
// fills. Each row is a word, with a bit for each column from the west. Both answers
// allow for a millimetre around the square.
type Raster struct {
	West, South   float64 // of the first square, in degrees
	Side          float64 // of each square
	Columns, Rows int

	Reached, Filled [RasterSize]uint64 // by row, from the south
}

// A Part is a piece of an area, with a rectangle that holds its valid points. A
// piece that reaches the antimeridian is two Parts, one for each side.
type Part struct {
	Rect
	figure figure
}

// A drawable is a figure that can tell which squares it misses or fills.
type drawable interface {
	// draw adds the figure to r, whose longitudes are moved east by turn.
	draw(r *Raster, turn float64)
	// lons returns longitudes that the figure is between. They may be past ±180.
	lons() extent
}

// Parts returns the parts that make up a, which may overlap. The area must not
// follow the centre.
func (a Area) Parts() []Part {
	if a.shape == everywhere {
		a = NewViewport(Rect{-MaxLon, MaxLon, -MaxLat, MaxLat})
	}
	u, isUnion := a.figure.(*union)
	rects := a.Rects()
	parts := make([]Part, len(rects))
	for i, r := range rects {
		f := a.figure
		if isUnion {
			f = u.parts[i]
		}
		parts[i] = Part{r, f}
	}
	return parts
}

// Draw adds p to r.
func (p Part) Draw(r *Raster) {
	f, ok := p.figure.(drawable)
	if !ok { // a cluster's area, which is seldom a zone
		for row := range r.Rows {
			r.Reached[row] = math.MaxUint64
		}
		return
	}
	lons := f.lons()
	west, east := r.West-margin, r.West+float64(r.Columns)*r.Side+margin
	for _, turn := range [...]float64{0, -fullTurn, fullTurn} {
		if lons.from <= east+turn && west+turn <= lons.to {
			f.draw(r, turn)
		}
	}
}

// latsOf returns the latitudes of a row, with the margin.
func (r *Raster) latsOf(row int) extent {
	south := r.South + float64(row)*r.Side
	return extent{south - margin, south + r.Side + margin}
}

// westOf returns the mask of the columns that lie wholly west of x, which is
// measured in squares from the raster's west side.
func westOf(x float64) uint64 {
	switch {
	case x <= 0:
		return 0
	case x >= RasterSize:
		return math.MaxUint64
	}
	return 1<<(int(x)%RasterSize) - 1
}

// touching returns the mask of the columns that come near the given longitudes.
func (r *Raster) touching(west, east float64) uint64 {
	return westOf((east+margin-r.West)/r.Side+1) &^ westOf((west-margin-r.West)/r.Side)
}

// between returns the mask of the columns that are well within the given longitudes.
func (r *Raster) between(west, east float64) uint64 {
	return westOf((east-margin-r.West)/r.Side) &^ westOf((west+margin-r.West)/r.Side+1)
}

func (v *viewport) lons() extent { return extent{-MaxLon, MaxLon} }

func (v *viewport) draw(r *Raster, turn float64) {
	for _, half := range v.halves {
		reached, filled := r.touching(half.West-turn, half.East-turn), r.between(half.West-turn, half.East-turn)
		for row := range r.Rows {
			lats := r.latsOf(row)
			if lats.from <= half.North && half.South <= lats.to {
				r.Reached[row] |= reached
			}
			if half.South <= lats.from && lats.to <= half.North {
				r.Filled[row] |= filled
			}
		}
	}
}

func (d *disc) lons() extent { return extent{d.centre.Lon - fullTurn/2, d.centre.Lon + fullTurn/2} }

// draw solves the haversine formula for the disc's width in each row, with each
// factor at the extreme that makes it widest, and then narrowest.
func (d *disc) draw(r *Raster, turn float64) {
	lon, h := d.centre.Lon-turn, haversineOf(d.radius)
	for row := range r.Rows {
		degrees := r.latsOf(row)
		lats := extent{radians(max(degrees.from, -MaxLat)), radians(min(degrees.to, MaxLat))}
		if half, ok := d.halfWidth(h*(1+slack), lats.gap(d.origin.lat), lats.span(0)); ok {
			r.Reached[row] |= r.touching(lon-half, lon+half)
		}
		if half, ok := d.halfWidth(h*(1-slack), lats.span(d.origin.lat), lats.gap(0)); ok {
			r.Filled[row] |= r.between(lon-half, lon+half)
		}
	}
}

// halfWidth returns how many degrees east a place can be before its haversine from
// the centre passes h. It is dLat from the centre, and at lat, in radians.
func (d *disc) halfWidth(h, dLat, lat float64) (degrees float64, ok bool) {
	left := h - square(sin(dLat/2))
	if left < 0 {
		return 0, false
	}
	return arc(left/(d.origin.cosLat*cos(lat))) / EarthRadius / radiansPerDegree, true
}

func (g *polygon) lons() extent { return extent{g.bounds.West, g.bounds.East} }

// draw traces each edge through the rows. A square that no edge comes near is all
// inside or all outside, so the even-odd rule along one parallel of its row decides.
func (g *polygon) draw(r *Raster, turn float64) {
	var nearEdge, inside [RasterSize]uint64
	// In units of squares, from the raster's corner.
	scale := 1 / r.Side
	leeway := margin * scale
	place := func(p Point) (x, y float64) { return (p.Lon - turn - r.West) * scale, (p.Lat - r.South) * scale }

	for i := range g.edges {
		x0, y0 := place(g.edges[i].a)
		x1, y1 := place(g.edges[i].b)
		if y0 > y1 {
			x0, y0, x1, y1 = x1, y1, x0, y0
		}
		slope := (x1 - x0) / (y1 - y0) // unused if the edge is level
		for row := max(int(y0-leeway), 0); row < r.Rows && float64(row)-leeway <= y1; row++ {
			south := float64(row)
			west, east := x0, x1
			if y := south - leeway; y > y0 {
				west = x0 + slope*(y-y0)
			}
			if y := south + 1 + leeway; y < y1 {
				east = x0 + slope*(y-y0)
			}
			if west > east {
				west, east = east, west
			}
			toTheWest := westOf(west - leeway)
			nearEdge[row] |= westOf(east+leeway+1) &^ toTheWest
			if y0 <= south && south < y1 {
				inside[row] ^= toTheWest
			}
		}
	}
	for row := range r.Rows {
		r.Reached[row] |= inside[row] | nearEdge[row]
		r.Filled[row] |= inside[row] &^ nearEdge[row]
	}
}
