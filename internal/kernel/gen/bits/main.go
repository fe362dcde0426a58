// Bits writes the assembly behind kernel.CombineBits: one template, filled in
// for each operator and instruction set.
//
// A turn of the loop folds the same four vectors of every source in registers,
// then counts and stores them, so each word is read once and written once.
package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // so that it reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // so that it reads as assembly
	"github.com/mmcloughlin/avo/reg"
)

const (
	unroll     = 4  // vectors to a turn
	headerSize = 24 // of a slice
)

// operators is in the order of kernel.BitOp.
var operators = []string{"and", "or", "xor", "one", "diff", "diff1", "andor"}

// An isa is what the template needs of an instruction set. As in Go's assembly
// the destination comes last, and andNot(a, b, dst) is dst = a &^ b.
type isa struct {
	name                       string
	size                       int // of a vector, in bytes
	vector                     func() reg.VecVirtual
	move, and, or, xor, andNot func(...Op)

	// counter emits its set-up, and returns what emits code to add the set bits
	// of vectors, which it may overwrite, to the 64-bit lanes of sum.
	counter func() func(vectors []reg.VecVirtual, sum reg.VecVirtual)
}

func main() {
	ConstraintExpr("!purego")
	combine(isa{
		name: "AVX2", size: 32, vector: YMM, counter: countByNibbles,
		move:   func(o ...Op) { VMOVDQU(o[0], o[1]) },
		and:    func(o ...Op) { VPAND(o[0], o[1], o[2]) },
		or:     func(o ...Op) { VPOR(o[0], o[1], o[2]) },
		xor:    func(o ...Op) { VPXOR(o[0], o[1], o[2]) },
		andNot: func(o ...Op) { VPANDN(o[0], o[1], o[2]) },
	})
	combine(isa{
		name: "AVX512", size: 64, vector: ZMM, counter: countByInstruction,
		move: VMOVDQU64, and: VPANDQ, or: VPORQ, xor: VPXORQ, andNot: VPANDNQ,
	})
	Generate()
}

func countByInstruction() func([]reg.VecVirtual, reg.VecVirtual) {
	return func(vectors []reg.VecVirtual, sum reg.VecVirtual) {
		for _, v := range vectors {
			VPOPCNTQ(v, v)
			VPADDQ(v, sum, sum)
		}
	}
}

// countByNibbles looks each half byte up in a table, as AVX2 cannot count bits.
func countByNibbles() func([]reg.VecVirtual, reg.VecVirtual) {
	data := GLOBL("nibbleCounts", RODATA|NOPTR)
	DATA(0, U64(0x0302020102010100))
	DATA(8, U64(0x0403030203020201))
	DATA(16, U64(0x0f0f0f0f0f0f0f0f))
	table, mask, zero := YMM(), YMM(), YMM()
	VBROADCASTI128(data, table)
	VPBROADCASTQ(data.Offset(16), mask)
	VPXOR(zero, zero, zero)

	return func(vectors []reg.VecVirtual, sum reg.VecVirtual) {
		total := vectors[0] // by byte: at most 8 for each vector
		for _, v := range vectors {
			high := YMM()
			VPSRLW(U8(4), v, high)
			for _, half := range []reg.VecVirtual{v, high} {
				VPAND(mask, half, half)
				VPSHUFB(half, table, half)
			}
			VPADDB(high, v, v)
			if v != total {
				VPADDB(v, total, total)
			}
		}
		VPSADBW(zero, total, total)
		VPADDQ(total, sum, sum)
	}
}

// A frame holds the registers that every operator's loop shares.
type frame struct {
	isa
	dst           reg.Register
	first         reg.Register // the words of srcs[0]
	rest, restEnd reg.Register // bounds of the headers of srcs[1:]
	at, to        reg.Register // in words
	sum           reg.VecVirtual
	count         func([]reg.VecVirtual, reg.VecVirtual)
}

func combine(set isa) {
	TEXT("combineBits"+set.name, NOSPLIT, "func(op int, dst []uint64, srcs [][]uint64, from, to int) int")
	f := frame{
		isa:     set,
		dst:     Load(Param("dst").Base(), GP64()),
		first:   GP64(),
		rest:    Load(Param("srcs").Base(), GP64()),
		restEnd: Load(Param("srcs").Len(), GP64()),
		at:      Load(Param("from"), GP64()),
		to:      Load(Param("to"), GP64()),
		sum:     set.vector(),
		count:   set.counter(),
	}
	IMUL3Q(U8(headerSize), f.restEnd, f.restEnd)
	ADDQ(f.rest, f.restEnd)
	MOVQ(Mem{Base: f.rest}, f.first)
	ADDQ(U8(headerSize), f.rest)
	f.xor(f.sum, f.sum, f.sum)

	op := Load(Param("op"), GP64())
	for i, name := range operators[1:] {
		CMPQ(op, U8(i+1))
		JEQ(LabelRef(name + "_turn"))
	}
	for _, name := range operators {
		f.loop(name)
	}

	Label("done")
	f.returnSum()
}

// words addresses vector i of this turn in the slice at base.
func (f frame) words(base reg.Register, i int) Mem {
	return Mem{Base: base, Index: f.at, Scale: 8, Disp: i * f.size}
}

func (f frame) loop(op string) {
	out, twice := make([]reg.VecVirtual, unroll), make([]reg.VecVirtual, unroll)
	Label(op + "_turn")
	for i := range out {
		out[i], twice[i] = f.vector(), f.vector()
		f.begin(op, f.words(f.first, i), out[i], twice[i])
	}

	header, src := GP64(), GP64()
	MOVQ(f.rest, header)
	JMP(LabelRef(op + "_more"))
	Label(op + "_source")
	MOVQ(Mem{Base: header}, src)
	for i := range out {
		f.fold(op, f.words(src, i), out[i], twice[i])
	}
	ADDQ(U8(headerSize), header)
	Label(op + "_more")
	CMPQ(header, f.restEnd)
	JB(LabelRef(op + "_source"))

	for i := range out {
		f.finish(op, f.words(f.first, i), out[i], twice[i])
	}
	TESTQ(f.dst, f.dst)
	JZ(LabelRef(op + "_count"))
	for i, v := range out {
		f.move(v, f.words(f.dst, i))
	}

	Label(op + "_count")
	f.count(out, f.sum)
	ADDQ(U8(unroll*f.size/8), f.at)
	CMPQ(f.at, f.to)
	JB(LabelRef(op + "_turn"))
	JMP(LabelRef("done"))
}

func (f frame) begin(op string, first, out, twice Op) {
	switch op {
	case "and", "or", "xor":
		f.move(first, out)
	case "one":
		f.move(first, out)
		f.xor(twice, twice, twice)
	default:
		f.xor(out, out, out)
	}
}

func (f frame) fold(op string, src, out, twice Op) {
	switch op {
	case "and":
		f.and(src, out, out)
	case "xor":
		f.xor(src, out, out)
	case "one":
		again := f.vector()
		f.and(src, out, again)
		f.or(again, twice, twice)
		fallthrough
	default:
		f.or(src, out, out)
	}
}

func (f frame) finish(op string, first, out, twice Op) {
	switch op {
	case "one":
		f.andNot(out, twice, out)
	case "diff":
		f.andNot(first, out, out)
	case "diff1":
		x := f.vector()
		f.move(first, x)
		f.andNot(out, x, out)
	case "andor":
		f.and(first, out, out)
	}
}

// returnSum adds up the lanes of the sum, by halves.
func (f frame) returnSum() {
	half, total := YMM(), GP64()
	if f.size == 64 {
		VEXTRACTI64X4(U8(1), f.sum, half)
		VPADDQ(half, f.sum.AsY(), f.sum.AsY())
	}
	low := f.sum.AsX()
	VEXTRACTI128(U8(1), f.sum.AsY(), half.AsX())
	VPADDQ(half.AsX(), low, low)
	VPSRLDQ(U8(8), low, half.AsX())
	VPADDQ(half.AsX(), low, low)
	VMOVQ(low, total)
	Store(total, ReturnIndex(0))
	VZEROUPPER()
	RET()
}
