package streak

import (
	"encoding/binary"
	"math/bits"
)

// A Month is one user's check-ins in one month, as the bytes of a Redis bitmap
// with day d at offset d − 1. So the 1st is the top bit of the first byte.
type Month [4]byte

// A daySet is a Month as a number, so day d is bit 32 − d.
type daySet uint32

const daySetBits = 32

func (m Month) days() daySet { return daySet(binary.BigEndian.Uint32(m[:])) }

func (s daySet) month() (m Month) {
	binary.BigEndian.PutUint32(m[:], uint32(s))
	return m
}

// oneDay returns the set of a single day.
func oneDay(day int) daySet { return 1 << (daySetBits - day) }

// daysUpTo returns the set of days 1 to last.
func daysUpTo(last int) daySet { return ^(^daySet(0) >> last) }

func (s daySet) has(day int) bool { return s&oneDay(day) != 0 }
func (s daySet) count() int       { return bits.OnesCount32(uint32(s)) }
func (s daySet) first() int       { return bits.LeadingZeros32(uint32(s)) + 1 }
func (s daySet) last() int        { return daySetBits - bits.TrailingZeros32(uint32(s)) }

// stretchTo returns how many days in a row s has, ending with last.
func (s daySet) stretchTo(last int) int {
	return bits.TrailingZeros32(^uint32(s >> (daySetBits - last)))
}
