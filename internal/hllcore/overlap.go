package hllcore

import "math"

// An Overlap is all that the registers of two sketches say about the elements
// that they share. It needs neither sketch once made.
//
// Its estimate is the joint maximum likelihood of Ertl (2017). Three disjoint
// sets, of the elements in only one sketch, in only the other and in both, each
// send a Poisson number of elements to a register. The estimate is the three
// rates that make the pairs of registers most likely.
type Overlap struct {
	// By sketch and rank, how many registers are below their partner and above it.
	below, above [2]byRank
	equal        byRank
	smaller      int64 // the smaller of the two counts
}

type byRank [MaxRank + 1]float64

// NewOverlap compares the registers of a and b.
func NewOverlap(a, b *Sketch) Overlap {
	ua, ub := NewUnion(a), NewUnion(b)
	defer ua.Release()
	defer ub.Release()
	var pairs [MaxRank + 1][MaxRank + 1]uint16
	for i, rank := range ua.regs {
		pairs[rank][ub.regs[i]]++
	}

	o := Overlap{smaller: min(a.Count(), b.Count())}
	for high := range pairs {
		o.equal[high] = float64(pairs[high][high])
		for low := range high {
			for side, n := range [2]uint16{pairs[low][high], pairs[high][low]} {
				o.below[side][low] += float64(n)
				o.above[1-side][high] += float64(n)
			}
		}
	}
	return o
}

// Count estimates how many elements the sketches share. It is never more than
// either one's count.
func (o *Overlap) Count() int64 {
	identical := o.above == [2]byRank{}
	if identical || o.smaller == 0 || o.smaller == math.MaxInt64 {
		return o.smaller
	}
	// Bisect the shared rate, by the slope of the likelihood once the other two
	// rates are fitted to it. Unlike a search in three dimensions this cannot
	// get lost, however flat the likelihood and however near zero its peak.
	const (
		precision = 0.001 / registers // a thousandth of an element
		flat      = 1e-9              // a relative slope that is only rounding
	)
	low, high := 0.0, float64(float64(o.smaller)/registers)
	own := [2]float64{high, high}
	for step := 0; step < 50 && high-low > precision; step++ {
		shared := float64((low + high) / 2)
		if s := o.fit(&own, shared); s.gain > s.loss*(1+flat) {
			low = shared
		} else {
			high = shared
		}
	}
	return min(int64(math.Round(low*registers)), o.smaller)
}

// fit moves each sketch's own rate to its most likely value, given the shared
// rate, and returns the slope along the shared rate there.
func (o *Overlap) fit(own *[2]float64, shared float64) slope {
	// From below, a step of Newton's method about doubles a rate, and rates lie
	// less than 2^64 apart.
	const maxSteps = 100
	for step := 1; ; step++ {
		alongOwn, alongShared := o.slopes(*own, shared)
		settled := true
		for side, s := range alongOwn {
			// Each slope is convex and falling, so only a step down can overshoot.
			next := own[side]
			if s.loss > 0 { // or else every register is full, and any rate will do
				next = max(next+(s.gain-s.loss)/s.bend, float64(next/16))
			}
			settled = settled && math.Abs(next-own[side]) <= 1e-11*(next+shared)
			own[side] = next
		}
		if settled || step == maxSteps {
			return alongShared
		}
	}
}

// A slope is the derivative of the log-likelihood along one rate, gain-loss,
// and the second derivative, -bend. Elements gain by explaining the rank that a
// register has, and lose by having had to miss every rank above it.
type slope struct{ gain, loss, bend float64 }

// explain accounts for n registers at a rank that an element takes with chance
// share. Their likelihood is p, of which a higher rate could add at most room.
func (s *slope) explain(n, share, room, p float64) {
	if n > 0 {
		t := share * room / p
		s.gain += float64(n * t)
		s.bend += float64(n * t * (share + t))
	}
}

func (o *Overlap) slopes(own [2]float64, shared float64) (alongOwn [2]slope, alongShared slope) {
	// The chances that a register gets an element of rank k from each set.
	share := 1.0 / (1 << (MaxRank - 1))
	hit := [2]float64{anyOf(own[0] * share), anyOf(own[1] * share)}
	hitShared := anyOf(shared * share)

	for k := MaxRank; k >= 0; k-- {
		if k < MaxRank-1 { // the top two ranks are equally likely
			share *= 2
			hit, hitShared = [2]float64{twice(hit[0]), twice(hit[1])}, twice(hitShared)
		}
		if k < MaxRank {
			for side := range alongOwn {
				alongOwn[side].loss += float64(share * (o.below[side][k] + o.equal[k] + o.above[side][k]))
			}
			alongShared.loss += float64(share * (o.below[0][k] + o.equal[k] + o.below[1][k]))
		}
		if k == 0 {
			break
		}

		// The lower register of a pair has its rank from its own set or the shared
		// one, the higher from its own alone, and an equal pair from the shared
		// set or from both of the others.
		missShared := 1 - hitShared
		tie := hitShared + float64(missShared*(hit[0]*hit[1]))
		var viaBelow [2]slope
		for side := range alongOwn {
			s, miss := &alongOwn[side], 1-hit[side]
			viaBelow[side].explain(o.below[side][k], share, missShared*miss, hitShared+float64(missShared*hit[side]))
			s.gain += viaBelow[side].gain
			s.bend += viaBelow[side].bend
			s.explain(o.above[side][k], share, miss, hit[side])
			s.explain(o.equal[k], share, missShared*miss*hit[1-side], tie)
		}
		alongShared.gain += viaBelow[0].gain + viaBelow[1].gain
		alongShared.explain(o.equal[k], share, 1-tie, tie)
	}
	return alongOwn, alongShared
}

// anyOf returns the chance of any event when mean are expected, 1 - exp(-mean).
// Package math rounds that differently from one architecture to another.
func anyOf(mean float64) float64 {
	if mean > 0x1p-27 {
		return twice(anyOf(mean / 2))
	}
	return float64(mean * (1 - float64(mean/2)))
}

// twice returns the chance of any success in two tries of chance p.
func twice(p float64) float64 { return float64(p * (2 - p)) }
