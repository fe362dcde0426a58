package geo

import (
	"encoding/binary"
	"io"
	"unsafe"

	"github.com/footfall/footfall/internal/attrs"
	"github.com/footfall/footfall/internal/snapshot"
	"github.com/footfall/footfall/internal/spatial"
	"github.com/footfall/footfall/internal/zset"
)

// The body is a byte that is 1 if any member has attributes and otherwise 0, the
// number of members, and then each in order: how far its score is above the previous
// one, its name and, if that byte is 1, its [attrs.Packed]. Version 1 has neither the
// byte nor attributes.
var indexFormat = snapshot.Format{Name: "geo.Index", Magic: "FFGI", Version: 2}

// The values of the body's first byte.
const (
	pointsOnly byte = iota
	withAttrs
)

// MarshalBinary returns a snapshot of x at one moment, with a version and a
// checksum. Other calls carry on meanwhile. The error is always nil.
func (x *Index) MarshalBinary() ([]byte, error) { return x.AppendBinary(nil) }

// AppendBinary is [Index.MarshalBinary], appending to b.
func (x *Index) AppendBinary(b []byte) ([]byte, error) {
	return indexFormat.AppendFrom(b, x.encoder()), nil
}

// WriteTo writes the bytes of [Index.MarshalBinary] to w, a little at a time.
// Their moment is fixed before w is first called, and w may use x. It makes no copy
// of the members, except of those beside one that is written meanwhile.
func (x *Index) WriteTo(w io.Writer) (int64, error) {
	if w == nil {
		return 0, errNilWriter
	}
	return indexFormat.Write(w, x.encoder())
}

// encoder returns a function that writes the body of a snapshot of x as it is now.
func (x *Index) encoder() func(*snapshot.Writer) {
	frozen := x.core().Freeze()
	layout := pointsOnly
	if frozen.HasAttrs() {
		layout = withAttrs
	}
	return func(w *snapshot.Writer) {
		w.Buf = append(w.Buf, layout)
		w.Buf = binary.AppendUvarint(w.Buf, uint64(frozen.Len()))
		var last uint64
		for e, a := range frozen.WithAttrs() {
			w.Buf = binary.AppendUvarint(w.Buf, uint64(e.Score)-last)
			w.Buf = snapshot.AppendText(w.Buf, e.Member)
			if layout == withAttrs {
				w.Buf = snapshot.AppendText(w.Buf, string(a))
			}
			last = uint64(e.Score)
			if !w.Spill() {
				return
			}
		}
	}
}

// UnmarshalBinary replaces the contents of x with a snapshot's. If it returns
// [ErrCorrupt] or [ErrVersion], x is as it was. It needs little memory beyond that of
// the new contents.
func (x *Index) UnmarshalBinary(data []byte) error {
	if x == nil {
		return errNilIndex
	}
	var set *zset.Set
	if err := indexFormat.Decode(data, func(r *snapshot.Reader) { set = decodeSet(r) }); err != nil {
		return err
	}
	x.core().Replace(set)
	return nil
}

func decodeSet(r *snapshot.Reader) *zset.Set {
	layout := pointsOnly
	if r.Version() > 1 {
		layout = r.Byte()
	}
	if layout > withAttrs {
		r.Failf("unknown layout %d", layout)
	}
	const minEntrySize = 2 // a step in score and a name's length
	n := r.Count(minEntrySize)
	loader := zset.NewLoader(n)
	var score uint64
	for range n {
		score += r.Uvarint()
		// The loader copies each name into its block. Another copy here would leave
		// as much garbage as the snapshot is long.
		name := r.Bytes()
		member := unsafe.String(unsafe.SliceData(name), len(name))
		if !spatial.IsPosition(score) {
			r.Failf("member %.100q has score %d, which no point has", member, score)
		}
		var a attrs.Packed
		if layout == withAttrs {
			a = decodeAttrs(r, member)
		}
		if !r.OK() {
			return nil
		}
		loader.Add(zset.Entry{Member: member, Score: float64(score)}, a)
	}
	set, ok := loader.Finish()
	if !ok {
		r.Failf("a member is repeated or out of order")
	}
	return set
}

func decodeAttrs(r *snapshot.Reader, member string) attrs.Packed {
	a, err := attrs.Parse(r.Text())
	if err != nil {
		r.Failf("member %.100q: %v", member, err)
	}
	return a
}
