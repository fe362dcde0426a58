package spatial

import "math"

// A Plan says which scores a query needs, for a caller whose set is on a
// server and must be fetched before it is searched. It offers the cells and
// bounds that a [Searcher] walks.
type Plan struct{ s Searcher }

// A Region is the scores from From up to, but not including, To.
type Region struct {
	From, To float64
	Best     float64 // no member here has a lower rank; see [Plan.Rank]
	cell     cell
}

// IsSpot reports whether r is a single place, which cannot be split. All of its
// members have the rank r.Best.
func (r Region) IsSpot() bool { return r.cell.shift == 0 }

// NewPlan returns the plan of q, whose Limit it ignores.
func NewPlan(q Query) *Plan {
	p := new(Plan)
	p.s.aim(q)
	return p
}

// Rank turns a distance into a number that is least for the best match.
func (p *Plan) Rank(distance float64) float64 { return p.s.sign * distance }

// Measure returns how far point is from the centre, and whether it is in the area.
func (p *Plan) Measure(point Point) (distance float64, inside bool) {
	distance = p.s.origin.distanceTo(point)
	return distance, p.s.Area.contains(p.s.Centre, point, distance)
}

// Cover returns a few regions that hold every match between them.
func (p *Plan) Cover() []Region { return p.regions(p.s.window.cover(nil)) }

// Split returns the parts of r that may hold a match. It is not for a spot.
func (p *Plan) Split(r Region) []Region {
	if r.cell.shift > minShift {
		quarters := r.cell.quarters()
		return p.regions(quarters[:])
	}
	var spots []Region
	for score := r.From; score < r.To; {
		next := max(score+1, math.Nextafter(score, r.To)) // above 2⁵³, adding one may do nothing
		d, inside := p.Measure(Decode(uint64(score)))
		if inside && p.Rank(d) >= p.s.after.rank {
			spots = append(spots, Region{From: score, To: next, Best: p.Rank(d)})
		}
		score = next
	}
	return spots
}

func (p *Plan) regions(cells []cell) []Region {
	var regions []Region
	for _, c := range cells {
		// A cell past the grid is empty, but its bounds would put it on the edge.
		if c.x > gridSize || c.y > gridSize || !p.s.window.overlaps(c) {
			continue
		}
		if best, ok := p.s.bestRank(c); ok {
			from, to := c.scores()
			regions = append(regions, Region{from, to, best, c})
		}
	}
	return regions
}

// TooWide reports whether r is so much larger than the circle of matches up to
// a rank that it is better split than fetched.
func (p *Plan) TooWide(r Region, rank float64) bool {
	if p.s.Order == Farthest || r.cell.shift <= minShift || math.IsInf(rank, 1) {
		return false
	}
	w := windowAround(p.s.Centre, rank, rank)
	return r.cell.side() > max(w.width(), w.height())
}
