package bitmap

import (
	"encoding/binary"
	"slices"

	"github.com/footfall/footfall/internal/snapshot"
)

// The body is the length in bytes, the number of pages with a bit set, and then
// for each the number of pages skipped before it, a form and its bits. All the
// numbers are uvarints. The form is whichever has fewer items, bytes on a tie,
// so it depends on the bits alone and not on how they are held.
var bitmapFormat = snapshot.Format{Name: "bitmap.Bitmap", Magic: "FFBM", Version: 1}

const (
	formBytes = 0 // how many, and Redis's bytes up to the last that is not zero
	formGaps  = 1 // how many bits are set, and before each how many are clear
)

// MarshalBinary returns a snapshot of b, with a version and a checksum. Unlike
// [Bitmap.Bytes] it is small when few bits are set. Bitmaps with equal bytes
// give equal snapshots. Writers wait while it is taken. The error is always nil.
func (b *Bitmap) MarshalBinary() ([]byte, error) { return b.AppendBinary(nil) }

// AppendBinary is [Bitmap.MarshalBinary], appending to dst.
func (b *Bitmap) AppendBinary(dst []byte) ([]byte, error) {
	c := b.rlock()
	defer b.runlock(c)
	return bitmapFormat.Append(dst, c.appendBody), nil
}

func (c *content) appendBody(dst []byte) []byte {
	// Sizing dst first saves copying up to 512 MiB each time it would grow.
	const frameSize, pageHeaderSize, typicalGapSize = 32, 8, 2
	pages, size := 0, frameSize
	for i := range c.pages {
		if p := &c.pages[i]; p.count > 0 {
			pages++
			size += pageHeaderSize + min(typicalGapSize*p.count, 8*p.span)
		}
	}
	dst = slices.Grow(dst, size)
	dst = binary.AppendUvarint(dst, uint64(c.length/8))
	dst = binary.AppendUvarint(dst, uint64(pages))
	next := 0
	for i := range c.pages {
		if p := &c.pages[i]; p.count > 0 {
			dst = binary.AppendUvarint(dst, uint64(p.index-next))
			dst = p.appendBits(dst)
			next = p.index + 1
		}
	}
	return dst
}

func (p *page) appendBits(dst []byte) []byte {
	if size := p.last()/8 + 1; size <= p.count {
		dst = binary.AppendUvarint(append(dst, formBytes), uint64(size))
		dst = append(dst, make([]byte, size)...)
		p.read(dst[len(dst)-size:], 0)
		return dst
	}
	dst = binary.AppendUvarint(append(dst, formGaps), uint64(p.count))
	next := 0
	for i := range p.ones(0) {
		dst = binary.AppendUvarint(dst, uint64(i-next))
		next = i + 1
	}
	return dst
}

// UnmarshalBinary replaces the contents of b with a snapshot's. If it returns
// [ErrCorrupt] or [ErrVersion], b is as it was.
func (b *Bitmap) UnmarshalBinary(data []byte) error {
	if b == nil {
		return errNilBitmap
	}
	var c content
	if err := bitmapFormat.Decode(data, c.readBody); err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.replace(c)
	return nil
}

func (c *content) readBody(r *snapshot.Reader) {
	size := r.Uvarint()
	if size > maxBytes {
		r.Failf("a length of %d bytes is more than %d", size, maxBytes)
		return
	}
	c.length = 8 * int64(size)

	const minPageSize, maxIndex = 4, maxBytes / pageBytes
	next := 0
	for left := r.Count(minPageSize); left > 0 && r.OK(); left-- {
		skipped := int(min(r.Uvarint(), maxIndex+1))
		index := next + skipped
		next = index + 1
		p := readPage(r)
		p.index = index
		switch {
		case p.count == 0:
			r.Failf("page %d has no bit set", index)
		case p.start()+int64(p.last()) >= c.length:
			r.Failf("page %d has a bit set past the length of %d bytes", index, size)
		default:
			c.push(index, p)
		}
	}
}

func readPage(r *snapshot.Reader) page {
	form := r.Byte()
	switch form {
	case formBytes:
		src := r.Bytes()
		if len(src) > pageBytes {
			r.Failf("a page of %d bytes is more than %d", len(src), pageBytes)
			break
		}
		var c content
		c.write(src, 0)
		if c.count > 0 {
			return c.pages[0]
		}
	case formGaps:
		count := r.Count(1)
		ones := make(list, 0, min(count, pageBits))
		var i uint64
		for left := count; left > 0 && r.OK(); left-- {
			i += min(r.Uvarint(), pageBits)
			if i >= pageBits {
				r.Failf("a gap runs past the end of its page")
				return page{}
			}
			ones = append(ones, uint32(i))
			i++
		}
		return sparsePage(ones)
	default:
		r.Failf("unknown form %d", form)
	}
	return page{}
}
