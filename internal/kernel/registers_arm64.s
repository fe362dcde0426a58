//go:build !purego

#include "textflag.h"

#define REGISTERS 16384
#define BLOCKS    64 // of a Packed, each 256 registers

#define LOW_SIX V31.B16 // 0x3f in each byte

// UNPACK splits 16 columns of a block, whose rows are x, y and z. It leaves the
// low six bits in each row, and joins their top two bits in spread. VSRI $2
// keeps the top two bits of its destination, and shifts its source in below.
#define UNPACK(x, y, z, spread) \
	VMOV  y, V28.B16; \
	VSRI  $2, x, V28.B16; \
	VMOV  z, spread; \
	VSRI  $2, V28.B16, spread; \
	VUSHR $2, spread, spread; \
	VAND  LOW_SIX, x, x; \
	VAND  LOW_SIX, y, y; \
	VAND  LOW_SIX, z, z

// RAISE raises the 64 registers at R0 to four vectors, and moves R0 past them.
#define RAISE(a, b, c, d) \
	VLD1   (R0), [V16.B16, V17.B16, V18.B16, V19.B16]; \
	VUMAX  a, V16.B16, V16.B16; \
	VUMAX  b, V17.B16, V17.B16; \
	VUMAX  c, V18.B16, V18.B16; \
	VUMAX  d, V19.B16, V19.B16; \
	VST1.P [V16.B16, V17.B16, V18.B16, V19.B16], 64(R0)

// func raiseRegistersNEON(r *Registers, p *Packed)
TEXT ·raiseRegistersNEON(SB), NOSPLIT, $0-16
	MOVD  r+0(FP), R0
	MOVD  p+8(FP), R1
	MOVD  $BLOCKS, R2
	VMOVI $0x3f, LOW_SIX

block:
	VLD1.P 64(R1), [V0.B16, V1.B16, V2.B16, V3.B16]
	VLD1.P 64(R1), [V4.B16, V5.B16, V6.B16, V7.B16]
	VLD1.P 64(R1), [V8.B16, V9.B16, V10.B16, V11.B16]
	UNPACK(V0.B16, V4.B16, V8.B16, V12.B16)
	UNPACK(V1.B16, V5.B16, V9.B16, V13.B16)
	UNPACK(V2.B16, V6.B16, V10.B16, V14.B16)
	UNPACK(V3.B16, V7.B16, V11.B16, V15.B16)
	RAISE(V0.B16, V1.B16, V2.B16, V3.B16)
	RAISE(V4.B16, V5.B16, V6.B16, V7.B16)
	RAISE(V8.B16, V9.B16, V10.B16, V11.B16)
	RAISE(V12.B16, V13.B16, V14.B16, V15.B16)
	SUB    $1, R2
	CBNZ   R2, block
	RET

// A byte of a tally gains at most 1 for each vector, so it is emptied into the
// count after this many, well before it could wrap.
#define VECTORS_PER_ROUND 128

// SEEK puts the next value to look for in each byte of value, and zeroes count.
#define SEEK(value, count) \
	VDUP R2, value; \
	ADD  $1, R2; \
	MOVD ZR, count

// MATCH tallies the bytes of V0 that equal value. A match is all ones, or -1.
#define MATCH(value, tally) \
	VCMEQ value, V0.B16, V1.B16; \
	VSUB  V1.B16, tally, tally

// EMPTY adds the bytes of tally to count, and zeroes them.
#define EMPTY(tally, count) \
	VUADDLV tally, V1; \
	VMOV    V1.D[0], R2; \
	ADD     R2, count; \
	VEOR    tally, tally, tally

// func countSix(counts *[6]uint64, r *Registers, first uint64)
TEXT ·countSix(SB), NOSPLIT, $0-24
	MOVD r+8(FP), R0
	ADD  $REGISTERS, R0, R1
	MOVD first+16(FP), R2
	SEEK(V2.B16, R4)
	SEEK(V3.B16, R5)
	SEEK(V4.B16, R6)
	SEEK(V5.B16, R7)
	SEEK(V6.B16, R8)
	SEEK(V7.B16, R9)
	VMOVI $0, V8.B16
	VMOVI $0, V9.B16
	VMOVI $0, V10.B16
	VMOVI $0, V11.B16
	VMOVI $0, V12.B16
	VMOVI $0, V13.B16

round:
	MOVD $VECTORS_PER_ROUND, R3

vector:
	VLD1.P 16(R0), [V0.B16]
	MATCH(V2.B16, V8.B16)
	MATCH(V3.B16, V9.B16)
	MATCH(V4.B16, V10.B16)
	MATCH(V5.B16, V11.B16)
	MATCH(V6.B16, V12.B16)
	MATCH(V7.B16, V13.B16)
	SUB    $1, R3
	CBNZ   R3, vector

	EMPTY(V8.B16, R4)
	EMPTY(V9.B16, R5)
	EMPTY(V10.B16, R6)
	EMPTY(V11.B16, R7)
	EMPTY(V12.B16, R8)
	EMPTY(V13.B16, R9)
	CMP R1, R0
	BLO round

	MOVD counts+0(FP), R0
	STP  (R4, R5), 0(R0)
	STP  (R6, R7), 16(R0)
	STP  (R8, R9), 32(R0)
	RET
