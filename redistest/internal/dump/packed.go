package dump

import (
	"math"
	"math/bits"
	"strconv"

	"github.com/footfall/footfall/redistest/internal/resp"
)

// Small values travel as one string that packs all their items. A listpack is
//
//	| size, 4 | count, 2 | item | its length | item | its length | ... | 0xff |
//
// and these are the first bytes of its items.
const (
	packText6  = 0x80 // below this, the byte is a number
	packInt13  = 0xc0
	packText12 = 0xe0
	packText32 = 0xf0
	packInt16  = 0xf1 // and so on, for each of packIntSizes
	packEnd    = 0xff

	packHeaderSize = 6
	manyItems      = math.MaxUint16 // as a count, it says nothing
)

var packIntSizes = [...]int{2, 3, 4, 8}

// trailerSize returns how many bytes, of seven bits each, follow an item with
// its length.
func trailerSize(length int) int { return (bits.Len(uint(length)) + 6) / 7 }

func listpackOf(items []string) string {
	var body encoder
	for _, item := range items {
		start := len(body.out)
		body.packItem(item)
		length := len(body.out) - start
		size := trailerSize(length)
		body.byte(byte(length >> (7 * (size - 1))))
		for i := size - 2; i >= 0; i-- {
			body.byte(byte(length>>(7*i)) | 0x80)
		}
	}
	body.byte(packEnd)
	var header encoder
	header.little(uint64(packHeaderSize+len(body.out)), 4)
	header.little(uint64(min(len(items), manyItems)), 2)
	return string(header.out) + string(body.out)
}

func (e *encoder) packItem(item string) {
	n, isNumber := resp.ParseInt(item)
	switch {
	case isNumber && 0 <= n && n < packText6:
		e.byte(byte(n))
	case isNumber && signed(uint64(n), 13) == n:
		e.out = append(e.out, packInt13|byte(n>>8)&0x1f, byte(n))
	case isNumber:
		i := 0
		for signed(uint64(n), 8*packIntSizes[i]) != n {
			i++
		}
		e.byte(packInt16 + byte(i))
		e.little(uint64(n), packIntSizes[i])
	case len(item) < 1<<6:
		e.byte(packText6 | byte(len(item)))
	case len(item) < 1<<12:
		e.out = append(e.out, packText12|byte(len(item)>>8), byte(len(item)))
	default:
		e.byte(packText32)
		e.little(uint64(len(item)), 4)
	}
	if !isNumber {
		e.out = append(e.out, item...)
	}
}

func (d *decoder) listpack() []string {
	return d.packed(0, func(p *decoder) string {
		before := len(p.rest)
		item := p.packItem()
		p.take(uint64(trailerSize(before - len(p.rest))))
		return item
	})
}

// packed reads a listpack or a ziplist, which has more between its size and count.
func (d *decoder) packed(more uint64, item func(*decoder) string) []string {
	p := &decoder{rest: d.text()}
	size := uint64(len(p.rest))
	p.require(p.little(4) == size)
	p.take(more)
	count := p.little(2)
	var items []string
	for len(p.rest) > 1 {
		items = append(items, item(p))
	}
	d.require(p.byte() == packEnd && (count == manyItems || count == uint64(len(items))))
	return items
}

func (d *decoder) packItem() string {
	first := d.big(1)
	switch {
	case first < packText6:
		return strconv.FormatUint(first, 10)
	case first < packInt13:
		return d.take(first - packText6)
	case first < packText12:
		return strconv.FormatInt(signed(first<<8|d.big(1), 13), 10)
	case first < packText32:
		return d.take((first-packText12)<<8 | d.big(1))
	case first == packText32:
		return d.take(d.little(4))
	case first-packInt16 < uint64(len(packIntSizes)):
		return d.decimal(packIntSizes[first-packInt16])
	}
	d.require(false)
	return ""
}

// ziplistIntSizes are the sizes of a ziplist's integers, by their first byte.
var ziplistIntSizes = map[byte]int{0xfe: 1, 0xc0: 2, 0xf0: 3, 0xd0: 4, 0xe0: 8}

// ziplist reads what came before the listpack. Its header also gives the place
// of the last item, and each item starts with the length of the one before.
func (d *decoder) ziplist() []string {
	const longPrevious, zero, twelve = 0xfe, 0xf1, 0xfd
	return d.packed(4, func(p *decoder) string {
		if p.byte() == longPrevious {
			p.take(4)
		}
		first := p.byte()
		if size, ok := ziplistIntSizes[first]; ok {
			return p.decimal(size)
		}
		if zero <= first && first <= twelve {
			return strconv.Itoa(int(first - zero))
		}
		return p.take(p.lengthFrom(first))
	})
}

// intset reads | width, 4 | count, 4 | integers of that width |.
func (d *decoder) intset() []string {
	p := &decoder{rest: d.text()}
	width, count := p.little(4), p.little(4)
	p.require((width == 2 || width == 4 || width == 8) && width*count == uint64(len(p.rest)))
	var members []string
	for p.rest != "" {
		members = append(members, p.decimal(int(width)))
	}
	d.require(!p.failed)
	return members
}
