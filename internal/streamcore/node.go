package streamcore

import (
	"encoding/binary"
	"slices"
	"strings"
)

// A node is a run of entries packed into one string. Each is
//
//	step   two uvarints: see appendStep
//	shape  uvarint: the body's length << 1, plus 1 if the body has names
//	body   each value after its length, and before it the name likewise,
//	       unless the entry's names are the node's
//
// so an entry with the usual names costs three bytes, plus one for each value.
// Bytes never change once written. Reads therefore hand out substrings without
// copying, and clones share them.
type node struct {
	data        string
	names       []string  // the first entry's; shared with the previous node if equal
	first, last ID        // of the entries in data, deleted or not
	dead        [2]uint64 // a bit for each entry that is deleted
	epoch       uint64    // as a page's: see [tree]
	liveBytes   int       // of live entries, and of names unless they were shared
	redisSize   uint16    // stops at redisNodeSize
	count, live uint8
}

func (n *node) isDead(i int) bool { return n.dead[i/64]>>(i%64)&1 != 0 }

// sameNames reports whether fields has exactly these names, in this order.
func sameNames(names, fields []string) bool {
	if 2*len(names) != len(fields) {
		return false
	}
	for i, name := range names {
		if name != fields[2*i] {
			return false
		}
	}
	return true
}

func cloneNames(fields []string) []string {
	names := make([]string, len(fields)/2)
	for i := range names {
		names[i] = strings.Clone(fields[2*i])
	}
	return names
}

// appendStep appends id as its distance from prev: the difference of the
// milliseconds, then the sequence number, or its difference within one
// millisecond. Differences wrap, since XSETID can go back past deleted entries.
func appendStep(b []byte, prev, id ID) []byte {
	if id.Ms == prev.Ms {
		id.Seq -= prev.Seq
	}
	b = binary.AppendUvarint(b, id.Ms-prev.Ms)
	return binary.AppendUvarint(b, id.Seq)
}

// step undoes appendStep.
func step(prev ID, ms, seq uint64) ID {
	if ms == 0 {
		seq += prev.Seq
	}
	return ID{prev.Ms + ms, seq}
}

// appendEntry appends the encoding of the entry that follows prev.
func appendEntry(b []byte, prev, id ID, fields []string, withNames bool) []byte {
	from, stride, shape := 1, 2, uint64(0)
	if withNames {
		from, stride, shape = 0, 1, 1
	}
	b = append(appendStep(b, prev, id), 0) // the shape, which mostly fits in this byte
	body := len(b)
	for i := from; i < len(fields); i += stride {
		b = binary.AppendUvarint(b, uint64(len(fields[i])))
		b = append(b, fields[i]...)
	}
	shape += uint64(len(b)-body) << 1
	if shape < uvarintMore {
		b[body-1] = byte(shape)
		return b
	}
	var long [binary.MaxVarintLen64]byte
	return slices.Replace(b, body-1, body, binary.AppendUvarint(long[:0], shape)...)
}

// uvarintMore is set in every byte of a uvarint but the last.
const uvarintMore = 0x80

// uvarint decodes the number at s[at:], which this package wrote, and returns
// where it ends.
func uvarint(s string, at int) (v uint64, end int) {
	for shift := uint(0); ; shift += 7 {
		b := s[at]
		at++
		v |= uint64(b&^uvarintMore) << (shift & 63)
		if b < uvarintMore {
			return v, at
		}
	}
}

// A cursor is at a live entry, or nowhere if its node is nil. It is good until
// the stream changes, other than by [Stream.kill] of this very cursor.
type cursor struct {
	node             *node
	id               ID
	index            int
	start, body, end int // offsets in node.data
	withNames        bool
}

// begin returns a cursor at the first live entry. Every node has one.
func (n *node) begin() cursor {
	c := cursor{node: n, id: n.first, index: -1}
	c.advance()
	return c
}

// advance moves to the node's next live entry, if there is one. If not, c is
// good only for its node.
func (c *cursor) advance() bool {
	n := c.node
	for c.end < len(n.data) {
		ms, at := uvarint(n.data, c.end)
		seq, at := uvarint(n.data, at)
		shape, at := uvarint(n.data, at)
		c.id = step(c.id, ms, seq)
		c.start, c.body, c.end = c.end, at, at+int(shape>>1)
		c.withNames = shape&1 != 0
		c.index++
		if !n.isDead(c.index) {
			return true
		}
	}
	return false
}

// appendFields appends the entry's names and values, alternating.
func (c *cursor) appendFields(dst []string) []string {
	body := c.node.data[c.body:c.end]
	for i := 0; body != ""; i++ {
		if !c.withNames {
			dst = append(dst, c.node.names[i])
		}
		n, at := uvarint(body, 0)
		dst, body = append(dst, body[at:at+int(n)]), body[at+int(n):]
	}
	return dst
}

// A batch collects the entries of one read, cutting their Fields from shared
// slabs so as not to allocate for each.
type batch struct {
	entries []Entry
	slab    []string
	expect  int // about how many entries will come; 0 or less if unknown
}

// What a read allocates ahead of the entries it finds is bounded by slabEntries
// entries of slabFields names and values.
const (
	slabEntries = 128
	slabFields  = 16
)

func (b *batch) add(c *cursor, deliveries int64) {
	ahead := b.expect - len(b.entries)
	if ahead <= 0 {
		ahead = max(len(b.entries), 1)
	}
	ahead = min(ahead, slabEntries)
	if b.entries == nil {
		b.entries = make([]Entry, 0, ahead)
	}
	if width := 2 * len(c.node.names); cap(b.slab) < width {
		b.slab = make([]string, 0, max(width, min(width, slabFields)*ahead))
	}
	fields := c.appendFields(b.slab)
	n := len(fields)
	b.slab = fields[n:]
	b.entries = append(b.entries, Entry{ID: c.id, Fields: fields[:n:n], Deliveries: deliveries})
}
