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

// Clone returns an independent copy of x, as it is at one moment.
func (x *Index) Clone() *Index {
	if x == nil {
		return new(Index)
	}
	x.mu.RLock()
	defer x.mu.RUnlock()
	return &Index{set: *x.set.Clone()}
}

// MarshalBinary returns a snapshot of x at one moment, with a version and a
// checksum. The error is always nil.
func (x *Index) MarshalBinary() ([]byte, error) { return x.AppendBinary(nil) }

// AppendBinary is [Index.MarshalBinary], appending to b.
func (x *Index) AppendBinary(b []byte) ([]byte, error) {
	return indexFormat.AppendFrom(b, x.Clone().encode), nil
}

// WriteTo writes the bytes of [Index.MarshalBinary] to w, a little at a time.
// Their moment is fixed before w is first called, and w may use x.
func (x *Index) WriteTo(w io.Writer) (int64, error) {
	return indexFormat.Write(w, x.Clone().encode)
}

// encode writes the body of a snapshot. Nothing may write to x meanwhile.
func (x *Index) encode(w *snapshot.Writer) {
	w.Buf = binary.AppendUvarint(w.Buf, uint64(x.set.Len()))
	var last uint64
	for p := x.set.First(); p.Valid() && w.Spill(); p = p.Next() {
		score := uint64(p.Score())
		w.Buf = binary.AppendUvarint(w.Buf, score-last)
		w.Buf = snapshot.AppendText(w.Buf, p.Member())
		last = score
	}
}

// UnmarshalBinary replaces the contents of x with a snapshot's. If it returns
// [ErrCorrupt] or [ErrVersion], x is as it was.
func (x *Index) UnmarshalBinary(data []byte) error {
	if x == nil {
		return errNilIndex
	}
	var set zset.Set
	err := indexFormat.Decode(data, func(r *snapshot.Reader) {
		var score uint64
		for n := r.Count(2); n > 0 && r.OK(); n-- {
			score += r.Uvarint()
			member := r.Text()
			if uint64(spatial.Decode(score).Score()) != score {
				r.Failf("member %.100q has score %d, which no point has", member, score)
			} else if _, existed := set.Put(member, float64(score)); existed {
				r.Failf("member %.100q is repeated", member)
			}
		}
	})
	if err != nil {
		return err
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.set = set
	return nil
}
