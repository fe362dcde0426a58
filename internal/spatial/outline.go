package spatial

import (
	"math/bits"
	"slices"
)

// NewOutline is NewRings for lines that close only when they are taken together,
// as the pieces of a ring do once it is cut at the antimeridian.
func NewOutline(lines [][]Point) Area { return areaInside(edgesAlong(lines)) }

func edgesAlong(lines [][]Point) []segment {
	n := 0
	for _, line := range lines {
		n += len(line) - 1
	}
	edges := make([]segment, 0, n)
	for _, line := range lines {
		for i, p := range line[1:] {
			edges = append(edges, segment{line[i], p})
		}
	}
	return edges
}

// OutlineBytes estimates the memory that NewOutline's area would take, so that
// a reader can refuse to build it. Edges that run past many other vertices cost
// several times as much as those of a real border.
func OutlineBytes(lines [][]Point) int64 {
	const (
		perPolygon = 256
		perEdge    = 44 // with its share of the tree
		perStrip   = 24
		perBand    = 96
		perFiling  = 12 // of an edge under a band, with its share of a fence
	)
	edges := edgesAlong(lines)
	size := perPolygon + perEdge*int64(len(edges))
	if len(edges) <= maxStripEdges {
		return size + perStrip*int64(min(len(edges), maxStrips))
	}
	cuts := cutsFor(edges)
	for _, e := range edges {
		from, _ := slices.BinarySearch(cuts, min(e.a.Lat, e.b.Lat))
		to, _ := slices.BinarySearch(cuts, max(e.a.Lat, e.b.Lat))
		size += perFiling * int64(1+bits.Len(uint(to-from)))
	}
	return size + perBand*int64(len(cuts))
}
