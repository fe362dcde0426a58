package kernel

import "encoding/binary"

// Registers holds the registers of a HyperLogLog, one to a byte. Each is
// below 64.
type Registers [1 << 14]uint8

// Packed holds [Registers] in six bits each, laid out so that vector code
// unpacks them with no shuffle. A block of 256 registers is three rows of 64
// bytes. The low six bits of the rows are its first 192 registers, and each of
// the other 64 is spread over the top two bits of a column:
//
//	         bits 7..6                    bits 5..0
//	row 0    register 192+j, bits 1..0    register j
//	row 1    register 192+j, bits 3..2    register 64+j
//	row 2    register 192+j, bits 5..4    register 128+j
type Packed [64][3 * 64]uint8

// A Histogram says how many registers have each value.
type Histogram [64]uint16

// Get returns register i. It reads the whole column, since a branch on the row
// would be mispredicted for one hash in four.
func (p *Packed) Get(i uint) uint8 {
	block, j := &p[i>>8&63], i&63
	column := uint32(block[j]) | uint32(block[64+j])<<8 | uint32(block[128+j])<<16
	// The product gathers the three pairs of top bits at bits 24..29.
	column |= column & 0xc0c0c0 * (1<<18 | 1<<12 | 1<<6) & (63 << 24)
	return uint8(column>>(i>>3&24)) & 63
}

// Set sets register i to v, which must be below 64.
func (p *Packed) Set(i uint, v uint8) {
	block, j := &p[i>>8&63], i&255
	if j < 192 {
		block[j] = block[j]&^63 | v
		return
	}
	for at := j - 192; at < 192; at += 64 {
		block[at] = block[at]&63 | v<<6
		v >>= 2
	}
}

// eachByte times a byte repeats it across a word.
const eachByte = 0x0101010101010101

// Pack sets p to r.
func (p *Packed) Pack(r *Registers) {
	le := binary.LittleEndian
	for b := range p {
		regs := (*[256]uint8)(r[256*b:])
		for j := 0; j <= 56; j += 8 {
			const top = 0xc0 * eachByte
			spread := le.Uint64(regs[192+j:])
			le.PutUint64(p[b][j:], le.Uint64(regs[j:])|spread<<6&top)
			le.PutUint64(p[b][64+j:], le.Uint64(regs[64+j:])|spread<<4&top)
			le.PutUint64(p[b][128+j:], le.Uint64(regs[128+j:])|spread<<2&top)
		}
	}
}

// Raise sets each register to the larger of itself and the same one in p.
func (r *Registers) Raise(p *Packed) { raiseRegisters(r, p) }

// Histogram counts the registers by value.
func (r *Registers) Histogram() Histogram { return histogram(r) }

func raiseRegistersPortable(r *Registers, p *Packed) {
	le := binary.LittleEndian
	for b := range p {
		regs := (*[256]uint8)(r[256*b:])
		for j := 0; j <= 56; j += 8 {
			const low, top = 0x3f * eachByte, 0xc0 * eachByte
			x, y, z := le.Uint64(p[b][j:]), le.Uint64(p[b][64+j:]), le.Uint64(p[b][128+j:])
			raiseEight(regs[j:], x&low)
			raiseEight(regs[64+j:], y&low)
			raiseEight(regs[128+j:], z&low)
			raiseEight(regs[192+j:], x&top>>6|y&top>>4|z&top>>2)
		}
	}
}

// raiseEight raises the first eight of regs to the bytes of v. All are below
// 128, so a byte's top bit can take the borrow of a subtraction.
func raiseEight(regs []uint8, v uint64) {
	const sign = 0x80 * eachByte
	excess := (binary.LittleEndian.Uint64(regs) | sign) - v
	keep := excess & sign
	binary.LittleEndian.PutUint64(regs, v+excess&(keep-keep>>7))
}

func histogramPortable(r *Registers) (h Histogram) {
	// Neighbours are often equal. With one table, each increment would wait for
	// the one before it.
	var part [4]Histogram
	for i := 0; i <= len(r)-4; i += 4 {
		part[0][r[i]&63]++
		part[1][r[i+1]&63]++
		part[2][r[i+2]&63]++
		part[3][r[i+3]&63]++
	}
	for v := range h {
		h[v] = part[0][v] + part[1][v] + part[2][v] + part[3][v]
	}
	return h
}
