// Places generates the AVX2 twin of package spatial's Decode and distanceTo.
//
// It does the same operations in the same order, four scores at a time and with
// no fused multiply-add, so its results are the same to the last bit.
package main

import (
	"math"

	//nolint:revive // avo is made to be dot-imported
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These repeat package spatial's constants. Its tests hold the two together.
const (
	gridSize         = 1 << 26
	maxLon           = 180
	maxLat           = 85.05112878
	earthRadius      = 6372797.560856
	radiansPerDegree = math.Pi / 180
	smallAngle       = 1.0 / 32
)

type vector = operand.Op

var (
	table   = GLOBL("constants", RODATA|NOPTR)
	offsets = map[uint64]int{}
)

// bits returns four copies of b, in memory.
func bits(b uint64) vector {
	if _, ok := offsets[b]; !ok {
		offsets[b] = 32 * len(offsets)
		for lane := range 4 {
			DATA(offsets[b]+8*lane, operand.U64(b))
		}
	}
	return table.Offset(offsets[b])
}

func number(f float64) vector { return bits(math.Float64bits(f)) }

// binary makes an instruction into a function. Only b may be in memory.
func binary(instruction func(...operand.Op)) func(a, b vector) vector {
	return func(a, b vector) vector {
		if operand.IsMem(a) {
			loaded := YMM()
			VMOVUPD(a, loaded)
			a = loaded
		}
		result := YMM()
		instruction(b, a, result)
		return result
	}
}

var (
	add, sub, mul = binary(VADDPD), binary(VSUBPD), binary(VMULPD)
	and, or       = binary(VANDPD), binary(VORPD)
	least         = binary(VMINPD)
	notLess       = binary(func(o ...operand.Op) { VCMPPD(operand.U8(5), o[0], o[1], o[2]) })
	equal         = binary(func(o ...operand.Op) { VCMPPD(operand.U8(0), o[0], o[1], o[2]) })
)

func abs(v vector) vector { return and(v, bits(1<<63-1)) }

func shiftRight(v vector, n uint8) vector {
	result := YMM()
	VPSRLQ(operand.U8(n), v, result)
	return result
}

func main() {
	ConstraintExpr("!purego")
	TEXT("measureAVX2", NOSPLIT, "func(o *[3]float64, scores *uint64, lons, lats, distances *float64, n int)")
	origin := operand.Mem{Base: Load(Param("o"), GP64())}
	originLon, originLat, originCos := YMM(), YMM(), YMM()
	for i, v := range []reg.VecVirtual{originLon, originLat, originCos} {
		VBROADCASTSD(origin.Offset(8*i), v)
	}
	i, n := GP64(), Load(Param("n"), GP64())
	array := func(name string) operand.Mem { return operand.Mem{Base: Load(Param(name), GP64()), Index: i, Scale: 8} }
	scores, lons, lats, distances := array("scores"), array("lons"), array("lats"), array("distances")
	each := func(label string, body func()) {
		XORQ(i, i)
		Label(label)
		body()
		ADDQ(operand.U8(4), i)
		CMPQ(i, n)
		JLT(operand.LabelRef(label))
	}

	// Three short loops overlap their turns better than one long one.
	each("decode", func() {
		score := YMM()
		VMOVUPD(scores, score)
		VMOVUPD(centre(squeeze(shiftRight(score, 1)), maxLon), lons)
		VMOVUPD(centre(squeeze(score), maxLat), lats)
	})
	each("haversine", func() {
		lat := mul(lats, number(radiansPerDegree))
		halfLon := mul(sub(mul(lons, number(radiansPerDegree)), originLon), number(0.5))
		halfLat := mul(sub(lat, originLat), number(0.5))
		// A comparison that holds sets every bit, which reads as NaN.
		unfit := or(equal(halfLon, number(0)), notLess(add(abs(halfLon), abs(halfLat)), number(smallAngle)))
		u, v := smallSin(halfLat), smallSin(halfLon)
		VMOVUPD(or(add(mul(u, u), mul(mul(mul(originCos, cos(lat)), v), v)), unfit), distances)
	})
	each("arc", func() {
		x := YMM()
		VSQRTPD(distances, x)
		VMOVUPD(mul(odd(x, 1.0/6, 3.0/40, 15.0/336, 105.0/3456), number(2*earthRadius)), distances)
	})
	VZEROUPPER()
	RET()
	Generate()
}

// squeeze gathers the even bits, and returns them as a float64.
func squeeze(v vector) vector {
	v = and(v, bits(0x5555555555555555))
	for i, mask := range []uint64{0x3333333333333333, 0x0f0f0f0f0f0f0f0f, 0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0xffffffff} {
		v = and(or(v, shiftRight(v, 1<<i)), bits(mask))
	}
	// AVX2 cannot convert them, but they can be the low digits of 2⁵².
	return sub(or(v, number(1<<52)), number(1<<52))
}

func centre(i vector, limit float64) vector {
	edge := func(i vector) vector { return add(mul(i, number(2*limit/gridSize)), number(-limit)) }
	return least(mul(add(edge(i), edge(add(i, number(1)))), number(0.5)), number(limit))
}

func smallSin(x vector) vector { return odd(x, -1.0/6, 1.0/120, -1.0/5040) }

// odd returns x + c₀x³ + c₁x⁵ + …
func odd(x vector, c ...float64) vector {
	xx, sum := mul(x, x), number(c[len(c)-1])
	for i := len(c) - 2; i >= 0; i-- {
		sum = add(mul(xx, sum), number(c[i]))
	}
	return add(x, mul(mul(x, xx), sum))
}

func cos(x vector) vector {
	x2 := mul(x, x)
	x4 := mul(x2, x2)
	pair := func(first, second float64) vector { return sub(number(first), mul(x2, number(second))) }
	d := add(pair(1.0/20922789888000, 1.0/6402373705728000), mul(x4, number(1.0/2432902008176640000)))
	high := mul(mul(x4, x4), add(pair(1.0/479001600, 1.0/87178291200), mul(x4, d)))
	tail := add(add(pair(1.0/24, 1.0/720), mul(x4, pair(1.0/40320, 1.0/3628800))), high)
	return add(pair(1, 0.5), mul(x4, tail))
}
