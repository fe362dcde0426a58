package collection

import (
	"math"
	"math/bits"
)

// A NodeSize is the setting list-max-listpack-size: a number of items or, from
// -1 to -5, a size from 4 to 64 KiB.
type NodeSize int

// limits returns the most items and bytes that one listpack may hold.
func (n NodeSize) limits() (items, bytes int) {
	const smallest, safe = 4 << 10, 8 << 10
	if n >= 0 {
		return max(int(n), 1), safe
	}
	return math.MaxInt, smallest << (-max(n, -5) - 1)
}

// listpackFrame is the bytes of an empty listpack.
const listpackFrame = 7

// Encoding returns the name that OBJECT ENCODING gives.
func (l *List) Encoding() string {
	if l.large {
		return "quicklist"
	}
	return "listpack"
}

// Expect settles the encoding for items that are about to be written. Like
// Redis, it counts their bare lengths.
func (l *List) Expect(items []string, size NodeSize) {
	packed := listpackFrame + l.packed
	for _, item := range items {
		packed += len(item)
	}
	maxItems, maxBytes := size.limits()
	l.large = l.large || l.len+len(items) > maxItems || packed > maxBytes
}

// Shrink settles the encoding after items were removed: a list goes back to a
// listpack at half the limits.
func (l *List) Shrink(size NodeSize) {
	maxItems, maxBytes := size.limits()
	l.large = l.large && (l.len > maxItems/2 || listpackFrame+l.packed > maxBytes/2)
}

// packedSize returns the bytes that item takes in a listpack: a header, the
// text or the integer that it spells, and that length again for walking back.
func packedSize(item string) int {
	if n, ok := asInt(item); ok {
		return packedIntSize(n) + 1
	}
	size := len(item)
	switch {
	case size < 1<<6:
		size++
	case size < 1<<12:
		size += 2
	default:
		size += 5
	}
	const bitsPerByte = 7
	return size + (bits.Len(uint(size))+bitsPerByte-1)/bitsPerByte
}

func packedIntSize(n int64) int {
	if 0 <= n && n < 1<<7 {
		return 1
	}
	switch width := 1 + bits.Len64(uint64(max(n, ^n))); {
	case width <= 13:
		return 2
	case width <= 32:
		return 1 + (width+7)/8
	}
	return 9
}
