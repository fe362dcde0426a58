package bitmaps

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/snapshot"
)

// A saved bitmap is a piece for each stretch of bytes that has a bit set, and one for its
// end. Each piece is a form, an offset as a uvarint, and then:
const (
	formBytes = 0 // from that byte, Redis's bytes
	formGaps  = 1 // from that bit, for each set bit the number of clear ones before it
	formEnd   = 2 // the offset is the length in bits; the value of its last field, as a varint
)

const (
	stretchBytes = 128 << 10 // one of the bitmap's own pages
	bytesPerGap  = 2         // about

	// wholeBytes is as far as bytes can be written. Only a field reaches beyond.
	wholeBytes = (bitmap.MaxOffset + 1) / 8
)

// lastField returns a field that ends in the last byte of a bitmap of some length, and covers
// whatever lies beyond wholeBytes.
func lastField(length int64) (t bitmap.Type, offset int64) {
	offset = min(length-1, bitmap.MaxOffset)
	return bitmap.Signed(int(min(length-offset, 64))), offset
}

// Freeze implements [engine.Value].
func (v *value) Freeze() engine.Frozen {
	b, giveBack := v.borrow()
	return func(emit func([]byte) error) error {
		defer giveBack()
		var stretch, piece []byte
		for from := int64(0); from < wholeBytes; from += stretchBytes {
			first := b.PosIn(true, bitmap.BytesFrom(from))
			if first < 0 || first > bitmap.MaxOffset {
				break
			}
			from = first / 8 / stretchBytes * stretchBytes
			stretch = append(stretch[:0], make([]byte, min(stretchBytes, b.Len()/8-from))...)
			_, _ = b.ReadAt(stretch, from) // it lies within b
			ones := b.CountIn(bitmap.ByteRange(from, from+stretchBytes-1))
			piece = appendStretch(piece[:0], stretch, from, ones)
			if err := emit(piece); err != nil {
				return err
			}
		}
		last, _ := b.Field(lastField(b.Len())) // a value is never empty
		piece = binary.AppendUvarint(append(piece[:0], formEnd), uint64(b.Len()))
		return emit(binary.AppendVarint(piece, last))
	}
}

// appendStretch appends the shorter piece for some bytes that start at from.
func appendStretch(b, stretch []byte, from, ones int64) []byte {
	stretch = bytes.TrimRight(stretch, "\x00")
	if int64(len(stretch)) <= bytesPerGap*ones {
		b = binary.AppendUvarint(append(b, formBytes), uint64(from))
		return append(b, stretch...)
	}
	b = binary.AppendUvarint(append(b, formGaps), uint64(8*from))
	next := 0
	for i, set := range stretch {
		for set != 0 {
			bit := bits.LeadingZeros8(set)
			b = binary.AppendUvarint(b, uint64(8*i+bit-next))
			next = 8*i + bit + 1
			set &^= 0x80 >> bit
		}
	}
	return b
}

// Load implements [engine.Value].
func (v *value) Load(piece []byte) (err error) {
	b, r := v.own(), snapshot.NewReader(piece)
	form, offset := r.Byte(), int64(r.Uvarint())
	switch form {
	case formBytes:
		_, err = b.WriteAt(r.Next(r.Len()), offset)
	case formGaps:
		for ; r.Len() > 0 && err == nil; offset++ {
			offset += int64(r.Uvarint())
			_, err = b.Set(offset, true)
		}
	case formEnd:
		t, at := lastField(offset)
		_, err = b.SetField(t, at, r.Varint(), bitmap.Wrap)
	default:
		r.Failf("a piece has form %d", form)
	}
	if err != nil {
		r.Failf("%v", err)
	}
	return r.Finish()
}
