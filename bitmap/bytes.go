package bitmap

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math/bits"

	"github.com/footfall/footfall/internal/kernel"
)

const (
	// maxWriteBytes is as far as SETRANGE reaches: 512 MiB.
	maxWriteBytes = (MaxOffset + 1) / 8

	// maxBytes is the longest a bitmap gets, with 64 bits written at MaxOffset.
	maxBytes = maxWriteBytes + 8

	// A write that covers 1 word in overwriteRatio of a page pays for unpacking it.
	overwriteRatio = 16
)

// FromBytes returns a bitmap with a copy of the bytes that GET returned or SET
// would take. More than a Redis string can hold, 512 MiB and the 8 bytes that
// BITFIELD can add, is an [ErrOffset].
func FromBytes(redisString []byte) (*Bitmap, error) {
	if len(redisString) > maxBytes {
		return nil, fmt.Errorf("bitmap: %w: %d bytes are more than %d", ErrOffset, len(redisString), maxBytes)
	}
	if 8*len(redisString) <= smallBits {
		return &Bitmap{small: smallOf(redisString)}, nil
	}
	var c content
	c.write(redisString, 0)
	return newBitmap(c), nil
}

// Bytes returns a copy of b as GET would return it. That is b.Len()/8 bytes,
// however few bits are set.
func (b *Bitmap) Bytes() []byte {
	c := b.rlock()
	defer b.runlock(c)
	p := make([]byte, c.length/8)
	c.read(p, 0)
	return p
}

// ReadAt copies the bytes of b from byte off into p. Its cost depends on len(p)
// and not on off. It is GETRANGE, as an [io.ReaderAt]: if b ends before p is
// full the error is [io.EOF]. A negative off is an [ErrOffset].
func (b *Bitmap) ReadAt(p []byte, off int64) (int, error) {
	if off < 0 {
		return 0, fmt.Errorf("bitmap: %w %d: reading before the first byte", ErrOffset, off)
	}
	c := b.rlock()
	defer b.runlock(c)
	n := int(min(int64(len(p)), max(c.length/8-off, 0)))
	if n > 0 {
		clear(p[:n])
		c.read(p[:n], off)
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// WriteAt copies p over the bytes of b from byte off, growing b to include
// them. Its cost depends on len(p) and not on off. It is SETRANGE, as an
// [io.WriterAt]: an empty p changes nothing, and a negative off or a write that
// ends past 512 MiB is an [ErrOffset].
func (b *Bitmap) WriteAt(p []byte, off int64) (int, error) {
	switch {
	case b == nil:
		return 0, errNilBitmap
	case off >= 0 && len(p) == 0:
		return 0, nil
	case off < 0 || off > maxWriteBytes-int64(len(p)):
		return 0, fmt.Errorf("bitmap: %w %d: writing %d bytes there leaves the first %d", ErrOffset, off, len(p), maxWriteBytes)
	}
	c := b.lock(8 * (off + int64(len(p))))
	defer b.unlock(c)
	c.write(p, off)
	return len(p), nil
}

// decodeWord returns the word that 8 bytes of a Redis string stand for.
func decodeWord(p []byte) uint64 { return bits.Reverse64(binary.BigEndian.Uint64(p)) }

// read copies the bytes from off into dst, which must be zeroed.
func (c *content) read(dst []byte, off int64) {
	for p, part := range c.overlap(8*off, 8*(off+int64(len(dst)))) {
		from, to := part.from/8, part.to/8
		p.read(dst[p.start()/8+int64(from)-off:][:to-from], from)
	}
}

// read copies the bytes from off into dst, which must be zeroed.
func (p *page) read(dst []byte, off int) {
	if p.sparse != nil {
		for _, i := range p.sparse[p.sparse.rank(8*off):p.sparse.rank(8*(off+len(dst)))] {
			dst[int(i/8)-off] |= 0x80 >> (i % 8)
		}
		return
	}
	words := p.dense.Words()
	skip := off % 8 // bytes, of the first word only
	for w := off / 8; w < len(words) && len(dst) > 0; w++ {
		word := bits.Reverse64(words[w])
		if skip == 0 && len(dst) >= 8 {
			binary.BigEndian.PutUint64(dst, word)
			dst = dst[8:]
		} else {
			var buf [8]byte
			binary.BigEndian.PutUint64(buf[:], word)
			dst = dst[copy(dst, buf[skip:]):]
			skip = 0
		}
	}
}

// write copies src over the bytes from off.
func (c *content) write(src []byte, off int64) {
	c.extend(8 * (off + int64(len(src))))
	for len(src) > 0 {
		n := min(len(src), pageBytes-int(off%pageBytes)) &^ 7
		if skip := int(off % 8); skip != 0 || n == 0 {
			var buf [8]byte
			n = copy(buf[skip:], src)
			c.store(off/8, (1<<(8*n)-1)<<(8*skip), decodeWord(buf[:]))
		} else {
			c.writeWords(src[:n], off/8)
		}
		src = src[n:]
		off += int64(n)
	}
}

// writeWords copies src, which is whole words within one page, over those from
// word w.
func (c *content) writeWords(src []byte, w int64) {
	from, n := int(w%pageWords), len(src)/8
	span := from + n
	if at, found := c.find(64 * w); found {
		span = max(span, c.pages[at].span)
	} else if bytes.Count(src, []byte{0}) == len(src) {
		return
	}
	if n >= span/overwriteRatio {
		c.edit(64*w, func(p *page) { p.overwrite(src, from) })
		return
	}
	for i := range n {
		c.store(w+int64(i), ^uint64(0), decodeWord(src[8*i:]))
	}
}

// overwrite copies src, which is whole words, over those from word from.
func (p *page) overwrite(src []byte, from int) {
	ratio := sparseRatio
	if p.sparse != nil || p.count == 0 {
		ratio = denseRatio
	}
	to := from + len(src)/8
	p.span = max(p.span, to)
	p.makeDense()

	words := p.dense.Words()[from:to]
	p.count -= kernel.CountBits(words)
	for i := range words {
		words[i] = decodeWord(src[8*i:])
	}
	p.count += kernel.CountBits(words)
	p.stripes.recount(p.dense.Words(), from, to)
	if !filled(p.count, p.span, ratio) {
		p.makeSparse()
	}
}
