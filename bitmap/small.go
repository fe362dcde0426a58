package bitmap

import (
	"math/bits"
	"sync"
)

// A small is a whole bitmap of up to smallBits bits in one word, with its length
// in the top byte. Apps keep millions of those, such as a month for each user,
// and a page would take several times the memory. A call unpacks it into a
// borrowed content, so that each command is written once.
type small uint64

const (
	smallBits = 56
	smallMask = 1<<smallBits - 1
)

// borrowed holds contents that have one dense page of one word.
var borrowed = sync.Pool{New: func() any {
	return &content{pages: []page{densePage(make([]uint64, 1), 0, nil)}}
}}

func (s small) length() int64 { return int64(s >> smallBits) }
func (s small) word() uint64  { return uint64(s & smallMask) }

// pack returns c, which must be short enough, as a small.
func pack(c *content) small { return small(uint64(c.length)<<smallBits | c.word(0)) }

// smallOf returns a Redis string, which must be short enough, as a small.
func smallOf(redisString []byte) small {
	var padded [8]byte
	length := 8 * copy(padded[:], redisString)
	return small(uint64(length)<<smallBits | decodeWord(padded[:]))
}

// borrow returns s as a content, which must go back to borrowed.
func (s small) borrow() *content {
	c := borrowed.Get().(*content)
	p := &c.pages[0]
	p.dense.Words()[0] = s.word()
	p.count = bits.OnesCount64(s.word())
	c.length, c.count = s.length(), int64(p.count)
	return c
}

// enlarge returns s as a content that is free to grow.
func (s small) enlarge() *content {
	c := &content{length: s.length()}
	c.store(0, smallMask, s.word())
	return c
}

func newBitmap(c content) *Bitmap {
	b := new(Bitmap)
	b.replace(c)
	return b
}

// replace makes b take over c. The caller has b to itself.
func (b *Bitmap) replace(c content) {
	if c.length <= smallBits {
		b.small, b.large = pack(&c), nil
	} else {
		b.small, b.large = 0, new(c)
	}
}
