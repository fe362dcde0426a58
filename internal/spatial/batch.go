package spatial

import "math/bits"

//go:generate go run -C ../kernel/gen ./places -out ../../spatial/batch_amd64.s

const batchSize = 64

// A batch is a few members on their way through a search, laid out for vector
// code.
type batch struct {
	at                    [batchSize]uint8 // where each is in its run
	scores                [batchSize]uint64
	lons, lats, distances [batchSize]float64
}

func (b *batch) point(i int) Point { return Point{b.lons[i], b.lats[i]} }

// pick takes in those of at most batchSize scores that pass the sieve, and
// counts them. Every score is written and only some are kept, so there is no
// branch to mispredict.
func (b *batch) pick(scores []float64, s sieve) (n int) {
	for i, score := range scores {
		whole := uint64(int64(score))
		b.at[uint(n)%batchSize], b.scores[uint(n)%batchSize] = uint8(i), whole
		n += s.passes(whole)
	}
	return n
}

// pickSome is pick for the scores whose bits are set in chosen.
func (b *batch) pickSome(scores []float64, chosen uint64, s sieve) (n int) {
	for ; chosen != 0; chosen &= chosen - 1 {
		i := bits.TrailingZeros64(chosen)
		whole := uint64(int64(scores[i]))
		b.at[uint(n)%batchSize], b.scores[uint(n)%batchSize] = uint8(i), whole
		n += s.passes(whole)
	}
	return n
}

// measurePortable finds where the first n members are, and how far from o. Two
// loops let the processor overlap more members' arithmetic than one would.
func (b *batch) measurePortable(o *origin, n int) {
	for i, score := range b.scores[:n] {
		p := Decode(score)
		b.lons[i], b.lats[i] = p.Lon, p.Lat
	}
	for i := range n {
		b.distances[i] = o.distanceTo(b.point(i))
	}
}
