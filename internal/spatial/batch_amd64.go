//go:build !purego

package spatial

import (
	"math"

	"github.com/footfall/footfall/internal/kernel"
)

// measure is measurePortable, to the last bit.
func (b *batch) measure(o *origin, n int) {
	if n == 0 || kernel.InUse() == kernel.Portable {
		b.measurePortable(o, n)
		return
	}
	measureAVX2(&[3]float64{o.lon, o.lat, o.cosLat}, &b.scores[0], &b.lons[0], &b.lats[0], &b.distances[0], n)
	for i, d := range b.distances[:n] {
		if math.IsNaN(d) {
			b.distances[i] = o.distanceTo(b.point(i))
		}
	}
}

// measureAVX2 fills n items, rounded up to a multiple of four. It has only the
// series for small angles, and gives NaN for a distance that needs more.
//
//go:noescape
func measureAVX2(o *[3]float64, scores *uint64, lons, lats, distances *float64, n int)
