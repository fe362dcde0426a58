package spatial

import (
	"cmp"
	"slices"
	"sort"
)

// bands counts the edges of a polygon that pass east of a point, without
// looking at each. It is a segment tree over latitude.
//
// Parallels cut the polygon into thin bands, with a few vertices in each. Two
// bands make a wider one, and so on up. An edge is filed under the few widest
// bands that it crosses from side to side. The edges filed together are in order
// from west to east at every latitude of their band, so bisection counts them.
//
//	cuts[4] ┬───────┬───────┬───────┐
//	        │ 7   ╱ │       │       │   This edge is filed under bands 5 and 6,
//	cuts[3] ┼────╱──┤   3   │       │   which it crosses. It ends inside 4 and
//	        │ 6 ╱   │       │       │   7, where it is tested on its own.
//	cuts[2] ┼──╱────┼───────┤   1   │
//	        │ ╱ 5   │       │       │   A point's bands are a thin one, and all
//	cuts[1] ┼╱──────┤   2   │       │   that hold that.
//	        ╱ 4     │       │       │
//	cuts[0] ┴───────┴───────┴───────┘
type bands struct {
	edges  []segment
	cuts   []float64 // ascending; thin band i is from cuts[i] up to, not including, cuts[i+1]
	ending [][]int32 // for each thin band, the edges that end inside it
	spans  [][]fence // for each band, numbered as above, the edges that cross it
}

// A fence is some edges, from west to east, that do not cross each other within a
// band. A band needs several only where a polygon crosses itself.
type fence []int32

const verticesPerBand = 8

func newBands(edges []segment) *bands {
	b := &bands{edges: edges, cuts: cutsFor(edges)}
	thin := len(b.cuts) - 1
	b.ending = make([][]int32, thin)
	b.spans = make([][]fence, 2*thin)

	crossing := make([][]int32, 2*thin)
	for i := range int32(len(edges)) {
		from, to := b.fileEnds(i)
		for from, to = from+thin, to+thin; from < to; from, to = (from+1)/2, to/2 {
			if from%2 == 1 {
				crossing[from] = append(crossing[from], i)
			}
			if to%2 == 1 {
				crossing[to-1] = append(crossing[to-1], i)
			}
		}
	}
	for band, filed := range crossing {
		if len(filed) > 0 {
			b.spans[band] = b.fences(band, filed)
		}
	}
	return b
}

// cutsFor returns the latitude of every few vertices, from the first to the last.
// So where many share a latitude, they are on a cut rather than inside a band.
func cutsFor(edges []segment) []float64 {
	ends := make([]float64, 0, 2*len(edges))
	for _, e := range edges {
		ends = append(ends, e.a.Lat, e.b.Lat)
	}
	slices.Sort(ends)
	var cuts []float64
	for i := 0; i < len(ends); i += 2 * verticesPerBand {
		cuts = append(cuts, ends[i])
	}
	return slices.Compact(append(cuts, ends[len(ends)-1]))
}

// fileEnds files edge i under the thin bands that it ends inside, and returns
// the half-open range of those that it crosses.
func (b *bands) fileEnds(i int32) (from, to int) {
	r := b.edges[i].rect()
	if r.South == r.North {
		return 0, 0 // a level edge passes east of nothing
	}
	from, startsOnCut := slices.BinarySearch(b.cuts, r.South)
	if !startsOnCut {
		b.ending[from-1] = append(b.ending[from-1], i)
	}
	to, endsOnCut := slices.BinarySearch(b.cuts, r.North)
	if !endsOnCut {
		to--
		if to >= from { // or else both ends are in one band
			b.ending[to] = append(b.ending[to], i)
		}
	}
	return from, to
}

// fences deals the edges that cross a band into as few fences as can be. It
// reuses their slice.
func (b *bands) fences(band int, filed []int32) []fence {
	thin := len(b.ending)
	first, last := band, band
	for first < thin {
		first, last = 2*first, 2*last+1
	}
	south, north := b.cuts[first-thin], b.cuts[last-thin+1]

	type post struct {
		edge         int32
		south, north float64 // its longitude at each side of the band
	}
	posts := make([]post, len(filed))
	for i, e := range filed {
		posts[i] = post{e, b.edges[e].lonAt(south), b.edges[e].lonAt(north)}
	}
	slices.SortFunc(posts, func(p, q post) int {
		return cmp.Or(cmp.Compare(p.south, q.south), cmp.Compare(p.north, q.north))
	})

	// Each edge joins the first fence whose last edge it does not cross.
	fences := []fence{filed[:0]}
	lastNorth := []float64{posts[0].north} // descending
	for _, p := range posts {
		i := sort.Search(len(fences), func(i int) bool { return lastNorth[i] <= p.north })
		if i == len(fences) {
			fences, lastNorth = append(fences, nil), append(lastNorth, 0)
		}
		fences[i], lastNorth[i] = append(fences[i], p.edge), p.north
	}
	return fences
}

// eastOf returns how many edges pass east of p. It also returns how many it
// looked at, which tests keep within bounds.
func (b *bands) eastOf(p Point) (crossings, work int) {
	thin := sort.Search(len(b.cuts), func(i int) bool { return b.cuts[i] > p.Lat }) - 1
	if thin < 0 || thin == len(b.ending) {
		return 0, 0
	}
	for _, e := range b.ending[thin] {
		work++
		if b.edges[e].passesEastOf(p) {
			crossings++
		}
	}
	for band := len(b.ending) + thin; band > 0; band /= 2 {
		for _, f := range b.spans[band] {
			n, looked := b.eastIn(f, p)
			crossings += n
			work += looked
		}
	}
	return crossings, work
}

// eastIn is eastOf for one fence.
func (b *bands) eastIn(f fence, p Point) (crossings, work int) {
	// Rounding can swap edges that all but meet, so those that pass within doubt of
	// p are tested one by one.
	lonOf := func(i int) float64 {
		work++
		return b.edges[f[i]].lonAt(p.Lat)
	}
	i := sort.Search(len(f), func(i int) bool { return lonOf(i) > p.Lon-doubt })
	for ; i < len(f); i++ {
		lon := lonOf(i)
		if lon > p.Lon+doubt {
			break
		}
		if lon > p.Lon {
			crossings++
		}
	}
	return crossings + len(f) - i, work
}
