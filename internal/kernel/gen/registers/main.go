// Command registers writes the assembly that merges and counts HyperLogLog
// registers. The layouts are those of kernel.Registers and kernel.Packed.
package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // so that it reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // so that it reads as assembly
	"github.com/mmcloughlin/avo/reg"
)

const (
	registers = 1 << 14
	row       = 64 // bytes in a row of a packed block
)

// An isa is what differs between the two instruction sets.
type isa struct {
	name           string
	width          int // bytes in a vector
	vector         func() reg.VecVirtual
	move, and, xor func(...Op)
	blend          func(mask, from, to Op) // to takes from's bits where mask is clear
	countMatches   func(a, b, minusOne, counts Op)
}

var avx2 = isa{
	name: "AVX2", width: 32, vector: YMM,
	move: func(ops ...Op) { VMOVDQU(ops[0], ops[1]) },
	and:  func(ops ...Op) { VPAND(ops[0], ops[1], ops[2]) },
	xor:  func(ops ...Op) { VPXOR(ops[0], ops[1], ops[2]) },
	blend: func(mask, from, to Op) {
		VPAND(mask, to, to)
		VPANDN(from, mask, from)
		VPOR(from, to, to)
	},
	countMatches: func(a, b, _, counts Op) {
		matches := YMM()
		VPCMPEQB(a, b, matches)
		VPSUBB(matches, counts, counts)
	},
}

var avx512 = isa{
	name: "AVX512", width: 64, vector: ZMM,
	move: VMOVDQU64, and: VPANDQ, xor: VPXORQ,
	blend: func(mask, from, to Op) { VPTERNLOGQ(U8(0xe4), mask, from, to) },
	countMatches: func(a, b, minusOne, counts Op) {
		matches := K()
		VPCMPEQB(a, b, matches)
		VPSUBB(minusOne, counts, matches, counts)
	},
}

func main() {
	ConstraintExpr("!purego")
	for _, x := range []isa{avx2, avx512} {
		x.raise()
		x.countSix()
	}
	Generate()
}

// repeat returns a vector with the low byte of r in every byte.
func (x isa) repeat(r reg.Register) reg.VecVirtual {
	v := x.vector()
	VMOVQ(r, v.AsX())
	VPBROADCASTB(v.AsX(), v)
	return v
}

func (x isa) constant(b uint8) reg.VecVirtual {
	r := GP64()
	MOVQ(U32(b), r)
	return x.repeat(r)
}

func (x isa) zero() reg.VecVirtual {
	v := x.vector()
	x.xor(v, v, v)
	return v
}

// loop emits body to be run n times.
func loop(label string, n int, body func()) {
	left := GP32()
	MOVL(U32(n), left)
	Label(label)
	body()
	DECL(left)
	JNZ(LabelRef(label))
}

func (x isa) raise() {
	TEXT("raiseRegisters"+x.name, NOSPLIT, "func(regs, packed *uint8)")
	Pragma("noescape")
	regs, packed := Mem{Base: Load(Param("regs"), GP64())}, Mem{Base: Load(Param("packed"), GP64())}
	low := x.constant(0x3f)
	raise := func(offset int, v Op) {
		VPMAXUB(regs.Offset(offset), v, v)
		x.move(v, regs.Offset(offset))
	}
	loop("block", registers/(4*row), func() {
		for j := 0; j < row; j += x.width {
			var rows [3]reg.VecVirtual
			for i := range rows {
				rows[i] = x.vector()
				x.move(packed.Offset(i*row+j), rows[i])
				v := x.vector()
				x.and(low, rows[i], v)
				raise(i*row+j, v)
			}
			Comment("Shift each row's top two bits in from above.")
			spread := rows[0]
			for _, next := range rows[1:] {
				VPSRLW(U8(2), spread, spread)
				x.blend(low, next, spread)
			}
			VPSRLW(U8(2), spread, spread)
			x.and(low, spread, spread)
			raise(3*row+j, spread)
		}
		ADDQ(U32(3*row), packed.Base)
		ADDQ(U32(4*row), regs.Base)
	})
	VZEROUPPER()
	RET()
}

// countSix adds to counts[i] the number of registers equal to first+i. Six
// values and six counters are what fits in AVX2's sixteen vectors.
func (x isa) countSix() {
	TEXT("countSix"+x.name, NOSPLIT, "func(counts *[6]uint64, regs *uint8, first uint64)")
	Pragma("noescape")
	totals, regs := Mem{Base: Load(Param("counts"), GP64())}, Mem{Base: Load(Param("regs"), GP64())}
	value := Load(Param("first"), GP64())
	var values, counts [6]reg.VecVirtual
	for i := range values {
		values[i] = x.repeat(value)
		INCQ(value)
	}
	var minusOne Op
	if x.width == 64 {
		minusOne = x.constant(0xff)
	}

	const stretch = 128 // vectors counted at a time, so that no byte overflows
	loop("stretch", registers/(stretch*x.width), func() {
		for i := range counts {
			counts[i] = x.zero()
		}
		loop("vector", stretch, func() {
			v := x.vector()
			x.move(regs, v)
			for i := range counts {
				x.countMatches(values[i], v, minusOne, counts[i])
			}
			ADDQ(U8(x.width), regs.Base)
		})
		for i, c := range counts {
			ADDQ(x.sumBytes(c), totals.Offset(8*i))
		}
	})
	VZEROUPPER()
	RET()
}

// sumBytes returns the sum of the bytes of v, which it overwrites.
func (x isa) sumBytes(v reg.VecVirtual) reg.Register {
	half := x.zero()
	VPSADBW(half, v, v)
	if x.width == 64 {
		VEXTRACTI64X4(U8(1), v, half.AsY())
		VPADDQ(half.AsY(), v.AsY(), v.AsY())
		VEXTRACTI32X4(U8(1), v.AsY(), half.AsX())
	} else {
		VEXTRACTI128(U8(1), v.AsY(), half.AsX())
	}
	VPADDQ(half.AsX(), v.AsX(), v.AsX())
	VPSRLDQ(U8(8), v.AsX(), half.AsX())
	VPADDQ(half.AsX(), v.AsX(), v.AsX())
	sum := GP64()
	VMOVQ(v.AsX(), sum)
	return sum
}
