package hllcore

import (
	"math"

	"github.com/footfall/footfall/internal/kernel"
)

// estimate is the improved raw estimator of Otmar Ertl, "New cardinality
// estimation algorithms for HyperLogLog sketches" (2017).
//
// Throughout this package, a float64 conversion around a product keeps it from
// being fused with a sum, so that every architecture rounds alike.
func estimate(h *kernel.Histogram) int64 {
	const m, alpha = registers, 0.7213475204444817 // 1 / (2 ln 2)
	if h[0] == m {
		return 0
	}
	share := func(n uint16) float64 { return float64(float64(n) / m) }
	z := float64(m * tau(share(m-h[MaxRank])))
	k := MaxRank - 1
	for z == 0 && k > 0 && h[k] == 0 { // most ranks are unused, and would only halve zero
		k--
	}
	for ; k > 0; k-- {
		z = float64((z + float64(h[k])) / 2)
	}
	z += float64(m * sigma(share(h[0])))
	if n := math.Round(alpha * m * m / z); n < 1<<63 {
		return int64(n)
	}
	return math.MaxInt64
}

// sigma corrects for empty registers, whose share x is below 1.
func sigma(x float64) float64 {
	for sum, weight := x, 1.0; ; weight *= 2 {
		x *= x
		next := sum + float64(x*weight)
		if next == sum {
			return sum
		}
		sum = next
	}
}

// tau corrects for full registers, whose share is 1-x.
func tau(x float64) float64 {
	if x == 0 || x == 1 {
		return 0
	}
	for sum, weight := 1-x, 0.5; ; weight /= 2 {
		x = math.Sqrt(x)
		next := sum - float64((1-x)*(1-x)*weight)
		if next == sum {
			return sum / 3
		}
		sum = next
	}
}
