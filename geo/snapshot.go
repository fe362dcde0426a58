package geo

import (
	"encoding/binary"
	"io"

	"github.com/footfall/footfall/internal/snapshot"
	"github.com/footfall/footfall/internal/spatial"
	"github.com/footfall/footfall/internal/zset"
)

// The body is the number of members, and then each in order: how far its score
// is above the previous one, and its name.
var indexFormat = snapshot.Format{Name: "geo.Index", Magic: "FFGI", Version: 1}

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
	return indexFormat.Write(w, x.encoder())
}

// encoder returns a function that writes the body of a snapshot of x as it is now.
func (x *Index) encoder() func(*snapshot.Writer) {
	frozen := x.freeze()
	return func(w *snapshot.Writer) {
		w.Buf = binary.AppendUvarint(w.Buf, uint64(frozen.Len()))
		var last uint64
		for member, score := range frozen.All() {
			w.Buf = binary.AppendUvarint(w.Buf, uint64(score)-last)
			w.Buf = snapshot.AppendText(w.Buf, member)
			last = uint64(score)
			if !w.Spill() {
				return
			}
		}
	}
}

// UnmarshalBinary replaces the contents of x with a snapshot's. If it returns
// [ErrCorrupt] or [ErrVersion], x is as it was.
func (x *Index) UnmarshalBinary(data []byte) error {
	if x == nil {
		return errNilIndex
	}
	var set *zset.Set
	if err := indexFormat.Decode(data, func(r *snapshot.Reader) { set = decodeSet(r) }); err != nil {
		return err
	}
	x.lock()
	defer x.unlock()
	x.set = *set
	return nil
}

func decodeSet(r *snapshot.Reader) *zset.Set {
	const minEntrySize = 2 // a step in score and a name's length
	entries := make([]zset.Entry, r.Count(minEntrySize))
	// Names are cut from one copy of the text, which saves an allocation for each.
	ahead := *r
	text := string(ahead.Next(ahead.Len()))

	var score uint64
	for i := range entries {
		score += r.Uvarint()
		length := len(r.Bytes())
		end := len(text) - r.Len()
		member := text[end-length : end]
		if !spatial.IsPosition(score) {
			r.Failf("member %.100q has score %d, which no point has", member, score)
		}
		if !r.OK() {
			return nil
		}
		entries[i] = zset.Entry{Member: member, Score: float64(score)}
	}
	set := zset.Build(entries)
	if set.Len() < len(entries) {
		r.Failf("%d members are repeats", len(entries)-set.Len())
	}
	return set
}
