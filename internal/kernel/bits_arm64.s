//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// A turn of the loop folds the same 64 bytes of every source in registers, then
// stores and counts them, so memory is passed over once.
//
//	V0-V3    the outcome
//	V4-V7    the source in hand
//	V8-V11   for BitOne, the bits seen twice
//	V12-V15  scratch
//	V16      the count so far

#define DST      R1 // 0 if only the count is wanted
#define FIRST    R2 // the words of srcs[0]
#define REST     R3 // the slice header of srcs[1]
#define REST_END R4 // just past the last slice header
#define AT       R5 // in bytes
#define TO       R6 // in bytes
#define HEADER   R7
#define WORDS    R8

#define HEADER_SIZE 24
#define TURN_SIZE   64

// EACH applies a step to the four vectors of a turn.
#define EACH(step) \
	step(V0.B16, V4.B16, V8.B16, V12.B16); \
	step(V1.B16, V5.B16, V9.B16, V13.B16); \
	step(V2.B16, V6.B16, V10.B16, V14.B16); \
	step(V3.B16, V7.B16, V11.B16, V15.B16)

// The steps. a &^ b is spelled a ^ (a & b).
#define KEEP(out, src, twice, tmp)
#define COPY(out, src, twice, tmp)         VMOV src, out
#define CLEAR(out, src, twice, tmp)        VEOR out, out, out
#define BOTH(out, src, twice, tmp)         VAND src, out, out
#define EITHER(out, src, twice, tmp)       VORR src, out, out
#define DIFFER(out, src, twice, tmp)       VEOR src, out, out
#define ONLY_SRC(out, src, twice, tmp)     VAND src, out, tmp; VEOR tmp, src, out
#define ONLY_OUT(out, src, twice, tmp)     VAND src, out, tmp; VEOR tmp, out, out
#define START_TALLY(out, src, twice, tmp)  VMOV src, out; VEOR twice, twice, twice
#define TALLY(out, src, twice, tmp)        VAND src, out, tmp; VORR tmp, twice, twice; VORR src, out, out
#define DROP_REPEATS(out, src, twice, tmp) VEOR twice, out, out
#define COUNT(out, src, twice, tmp)        VCNT out, out

#define LOAD(base) \
	ADD  AT, base, WORDS; \
	VLD1 (WORDS), [V4.B16, V5.B16, V6.B16, V7.B16]

// LOOP is a whole operator. It runs begin on the first source, fold on each of
// the others, and finish on the first again. The other arguments are labels.
#define LOOP(begin, fold, finish, turn, source, more, count) \
turn: \
	LOAD(FIRST); \
	EACH(begin); \
	MOVD    REST, HEADER; \
	B       more; \
source: \
	MOVD.P  HEADER_SIZE(HEADER), WORDS; \
	LOAD(WORDS); \
	EACH(fold); \
more: \
	CMP     REST_END, HEADER; \
	BLO     source; \
	LOAD(FIRST); \
	EACH(finish); \
	CBZ     DST, count; \
	ADD     AT, DST, WORDS; \
	VST1    [V0.B16, V1.B16, V2.B16, V3.B16], (WORDS); \
count: \
	EACH(COUNT); \
	VADD    V1.B16, V0.B16, V0.B16; \
	VADD    V3.B16, V2.B16, V2.B16; \
	VADD    V2.B16, V0.B16, V0.B16; \
	VUADDLV V0.B16, V0; \
	VADD    V0, V16; \
	ADD     $TURN_SIZE, AT; \
	CMP     TO, AT; \
	BLO     turn; \
	B       done

// func combineBitsNEON(op int, dst []uint64, srcs [][]uint64, from, to int) int
TEXT ·combineBitsNEON(SB), NOSPLIT, $0-80
	MOVD   dst_base+8(FP), DST
	MOVD   srcs_base+32(FP), REST
	MOVD   srcs_len+40(FP), R0
	MOVD   $HEADER_SIZE, REST_END
	MUL    R0, REST_END
	ADD    REST, REST_END
	MOVD.P HEADER_SIZE(REST), FIRST
	MOVD   from+56(FP), AT
	LSL    $3, AT
	MOVD   to+64(FP), TO
	LSL    $3, TO
	VEOR   V16.B16, V16.B16, V16.B16

	MOVD op+0(FP), R0
	CMP  $const_BitOr, R0
	BEQ  or
	CMP  $const_BitXor, R0
	BEQ  xor
	CMP  $const_BitOne, R0
	BEQ  one
	CMP  $const_BitDiff, R0
	BEQ  diff
	CMP  $const_BitDiff1, R0
	BEQ  diff1
	CMP  $const_BitAndOr, R0
	BEQ  andor

	// BitAnd falls through to the first loop.
	LOOP(COPY, BOTH, KEEP, and, and_source, and_more, and_count)
	LOOP(COPY, EITHER, KEEP, or, or_source, or_more, or_count)
	LOOP(COPY, DIFFER, KEEP, xor, xor_source, xor_more, xor_count)
	LOOP(START_TALLY, TALLY, DROP_REPEATS, one, one_source, one_more, one_count)
	LOOP(CLEAR, EITHER, ONLY_SRC, diff, diff_source, diff_more, diff_count)
	LOOP(CLEAR, EITHER, ONLY_OUT, diff1, diff1_source, diff1_more, diff1_count)
	LOOP(CLEAR, EITHER, BOTH, andor, andor_source, andor_more, andor_count)

done:
	VMOV V16.D[0], R0
	MOVD R0, ret+72(FP)
	RET
