package zone

import (
	"cmp"
	"slices"

	"github.com/footfall/footfall/internal/spatial"
)

const (
	levels  = 9 // the last has cells about 300 m wide
	perCell = 8 // squares along a cell's side, so that a word has a bit for each

	// A part spans at most this many cells each way.
	widestSpan = spatial.RasterSize / perCell

	// A zone of very many parts gives each fewer cells, to save memory.
	manyParts  = 1000
	narrowSpan = 3
)

// A cell is a level, a column and a row, packed to make a quick map key.
type cell uint64

const (
	levelShift  = 48
	columnShift = 24
)

func cellAt(level, column, row int) cell {
	return cell(level)<<levelShift | cell(column)<<columnShift | cell(row)
}

func (c cell) level() int { return int(c >> levelShift) }

// squares says how much of a cell a zone holds. Each mask has a byte for each row
// from the south, and in that a bit for each square from the west.
type squares struct {
	reached uint64 // the zone may hold some of the square
	filled  uint64 // it surely holds all
}

// squaresPerDegree gives level 0 a cell for each half of the map.
func squaresPerDegree(level int) float64 { return float64(int(2*perCell)<<(2*level)) / fullTurn }

// squareAt returns the column and row of a square on the whole map.
func squareAt(level int, lon, lat float64) (x, y uint) {
	scale := squaresPerDegree(level)
	return uint(int((lon + spatial.MaxLon) * scale)), uint(int((lat + poleLat) * scale))
}

// locate returns the cell that p is in, and the bit of its square.
func locate(level int, p spatial.Point) (cell, uint64) {
	x, y := squareAt(level, p.Lon, p.Lat)
	return cellAt(level, int(x/perCell), int(y/perCell)), 1 << (y%perCell*perCell + x%perCell)
}

// A block is a rectangle of cells.
type block struct{ level, west, south, columns, rows int }

// blockAround returns the finest cells that hold r, with at most span each way.
func blockAround(r spatial.Rect, span int) block {
	for level := levels - 1; ; level-- {
		west, south := squareAt(level, r.West, r.South)
		east, north := squareAt(level, r.East, r.North)
		b := block{level: level, west: int(west / perCell), south: int(south / perCell)}
		b.columns, b.rows = int(east/perCell)-b.west+1, int(north/perCell)-b.south+1
		if level == 0 || max(b.columns, b.rows) <= span {
			return b
		}
	}
}

// blank returns an empty raster of b's squares.
func (b block) blank() spatial.Raster {
	side := 1 / squaresPerDegree(b.level)
	return spatial.Raster{
		West: float64(b.west*perCell)*side - spatial.MaxLon, South: float64(b.south*perCell)*side - poleLat,
		Side: side, Columns: b.columns * perCell, Rows: b.rows * perCell,
	}
}

// cut returns one cell of a raster's rows.
func cut(rows *[spatial.RasterSize]uint64, column, row int) (mask uint64) {
	for _, line := range slices.Backward(rows[row*perCell:][:perCell]) {
		mask = mask<<perCell | uint64(uint8(line>>uint(column*perCell)))
	}
	return mask
}

// A patch is what a zone holds of one cell.
type patch struct {
	cell cell
	squares
}

// patchesOf returns a patch for each cell that an area reaches.
func patchesOf(area spatial.Area) []patch {
	parts := area.Parts()
	span := widestSpan
	if len(parts) > manyParts {
		span = narrowSpan
	}
	var patches []patch
	raster := new(spatial.Raster)
	for _, part := range parts {
		b := blockAround(part.Rect, span)
		*raster = b.blank()
		part.Draw(raster)
		patches = slices.Grow(patches, b.columns*b.rows)
		for column := range b.columns {
			for row := range b.rows {
				if reached := cut(&raster.Reached, column, row); reached != 0 {
					c := cellAt(b.level, b.west+column, b.south+row)
					patches = append(patches, patch{c, squares{reached, cut(&raster.Filled, column, row)}})
				}
			}
		}
	}
	if len(parts) > 1 {
		return merged(patches)
	}
	return patches
}

// merged joins the patches of each cell into one, in place.
func merged(patches []patch) []patch {
	slices.SortFunc(patches, func(a, b patch) int { return cmp.Compare(a.cell, b.cell) })
	joined := patches[:0]
	for _, p := range patches {
		if last := len(joined) - 1; last >= 0 && joined[last].cell == p.cell {
			joined[last].reached |= p.reached
			joined[last].filled |= p.filled
		} else {
			joined = append(joined, p)
		}
	}
	return joined
}
