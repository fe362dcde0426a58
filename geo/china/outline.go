package china

import "github.com/footfall/footfall/geo"

// isShifted reports whether p is inside the outline that [GCJ02] describes.
//
// The outline is drawn on a grid. Each of outlineRows lists, from the west, the
// columns at which that row enters and leaves it in turn.
func isShifted(p geo.Point) bool {
	row := (p.Lat - gridSouth) * cellsPerDegree
	column := (p.Lon - gridWest) * cellsPerDegree
	onGrid := 0 <= row && row < float64(len(outlineRows)) // false for NaN too
	if !onGrid {
		return false
	}
	inside := false
	for _, change := range outlineRows[int(row)] {
		if float64(change) <= column {
			inside = !inside
		}
	}
	return inside
}
