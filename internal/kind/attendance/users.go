package attendance

import (
	"cmp"
	"slices"

	"github.com/footfall/footfall/bitmap"
)

// MaxUser is the highest ID.
const MaxUser int64 = bitmap.MaxOffset

// partBits is how many IDs a part of a day covers. A part takes at most 2 MiB, which bounds
// what a mark beside a long read can copy, and how long a read goes without looking at its
// context.
const partBits = 1 << 24

// users are those who came on one day, in parts, in order. A day has at least one part.
type users []part

// A part has its users at their own offsets. A bitmap spends nothing on the gap before them.
type part struct {
	bits   *bitmap.Bitmap
	count  int32 // of bits; it and length spare a mark from asking
	length int32 // in bytes
	number uint8
	shared bool // a reader may hold bits, so a writer must clone it first
}

const (
	// markSize is about what a file spends on one mark of a sparse day.
	markSize = 2

	// frameSize is what it spends on an empty part.
	frameSize = 20
)

func newPart(number uint8, bits *bitmap.Bitmap) part {
	return part{bits: bits, number: number, count: int32(bits.Count()), length: int32(bits.Len() / 8)}
}

// size estimates how many bytes the saved part takes.
func (p *part) size() int64 {
	return frameSize + min(markSize*int64(p.count), int64(p.length)-int64(p.number)*partBits/8)
}

func partOf(user int64) uint8 { return uint8(user / partBits) }

// Share implements [buckets.Value].
func (u users) Share() users {
	u = slices.Clone(u)
	for i := range u {
		u[i].shared = true
	}
	return u
}

// Size implements [buckets.Value].
func (u users) Size() (bytes int64) {
	for i := range u {
		bytes += u[i].size()
	}
	return bytes
}

func (u users) search(number uint8) (i int, found bool) {
	if int(number) < len(u) && u[number].number == number {
		return int(number), true
	}
	return slices.BinarySearchFunc(u, number, func(p part, n uint8) int { return cmp.Compare(p.number, n) })
}

// part returns the bits of one part, or nil.
func (u users) part(number uint8) *bitmap.Bitmap {
	if i, found := u.search(number); found {
		return u[i].bits
	}
	return nil
}

func (u users) has(user int64) bool { return u.part(partOf(user)).Get(user) }

func (u users) count() (n int64) {
	for _, p := range u {
		n += int64(p.count)
	}
	return n
}

// set is SETBIT for a valid user. It also returns how much Size has grown.
func (u *users) set(user int64, value bool) (was bool, grown int64) {
	number := partOf(user)
	i, found := u.search(number)
	var before int64
	if found {
		before = (*u)[i].size()
	} else {
		*u = slices.Insert(*u, i, part{bits: new(bitmap.Bitmap), number: number})
	}
	p := &(*u)[i]
	return p.set(user, value), p.size() - before
}

func (p *part) set(user int64, value bool) (was bool) {
	if p.shared {
		if p.bits.Get(user) == value {
			return value
		}
		p.bits, p.shared = p.bits.Clone(), false
	}
	was, _ = p.bits.Set(user, value) // fails only for an invalid user
	p.length = max(p.length, int32(user/8+1))
	switch {
	case value && !was:
		p.count++
	case was && !value:
		p.count--
	}
	return was
}

// merge adds the users of other, which it leaves as it is.
func (u *users) merge(other users) {
	for _, p := range other {
		i, found := u.search(p.number)
		if !found {
			*u = slices.Insert(*u, i, part{})
		}
		(*u)[i] = newPart(p.number, bitmap.Or((*u)[i].bits, p.bits))
	}
}

// join takes over parts that all come after those of u, and reports whether they do.
func (u *users) join(later users) bool {
	if (*u)[len(*u)-1].number >= later[0].number {
		return false
	}
	*u = append(*u, later...)
	return true
}

// appendBits appends the bitmap of each part.
func (u users) appendBits(dst []*bitmap.Bitmap) []*bitmap.Bitmap {
	for _, p := range u {
		dst = append(dst, p.bits)
	}
	return dst
}

// split returns the users of a bitmap. The result may hold the bitmap itself.
func split(whole *bitmap.Bitmap) users {
	last := min(max(whole.Len()-1, 0), MaxUser)
	first := whole.Pos(true)
	if first < 0 || first/partBits >= last/partBits {
		return users{newPart(partOf(last), whole)}
	}

	var u users
	for first >= 0 && first/partBits < last/partBits {
		number := partOf(first)
		u = append(u, newPart(number, cut(whole, number)))
		first = whole.PosIn(true, bitmap.BytesFrom((int64(number)+1)*partBits/8))
	}
	// What is left keeps the length of the whole.
	return append(u, newPart(partOf(last), bitmap.Diff(whole, u.appendBits(nil)...)))
}

// cut returns one part of a bitmap that goes on beyond it.
func cut(whole *bitmap.Bitmap, number uint8) *bitmap.Bitmap {
	const stretchBytes = 4 << 10
	var stretch [stretchBytes]byte
	bits := new(bitmap.Bitmap)
	from, end := int64(number)*partBits/8, (int64(number)+1)*partBits/8
	for ; from < end; from += stretchBytes {
		first := whole.PosIn(true, bitmap.ByteRange(from, end-1))
		if first < 0 {
			break
		}
		from = first / 8 / stretchBytes * stretchBytes
		_, _ = whole.ReadAt(stretch[:], from) // it lies within whole
		_, _ = bits.WriteAt(stretch[:], from) // and so within any bitmap
	}
	return bits
}
