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
	size   int32 // about, when saved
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
	const largest = partBits / 8
	return part{bits: bits, number: number, size: frameSize + int32(min(markSize*bits.Count(), bits.Len()/8, largest))}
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
		bytes += int64(u[i].size)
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
		n += p.bits.Count()
	}
	return n
}

// sizeEvery is about how many marks share the cost of one estimate of a large part's size.
const sizeEvery = 64

// set is SETBIT for a valid user. It also returns how much Size has grown.
func (u *users) set(user int64, value bool) (was bool, grown int64) {
	number := partOf(user)
	i, found := u.search(number)
	if !found {
		*u = slices.Insert(*u, i, part{bits: new(bitmap.Bitmap), number: number})
	}
	p := &(*u)[i]
	if p.shared {
		if p.bits.Get(user) == value {
			return value, 0
		}
		p.bits, p.shared = p.bits.Clone(), false
	}
	was, _ = p.bits.Set(user, value) // fails only for an invalid user
	before := p.size
	if was != value && (before < frameSize+sizeEvery || isSampled(user)) {
		*p = newPart(number, p.bits)
	}
	return was, int64(p.size - before)
}

// isSampled is true of one ID in sizeEvery, whatever pattern the IDs have.
func isSampled(user int64) bool {
	const goldenRatio = 0x9E3779B9
	return uint32(user)*goldenRatio < 1<<32/sizeEvery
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
