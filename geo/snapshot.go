package geo

import (
	"encoding/binary"

	"github.com/footfall/footfall/internal/snapshot"
	"github.com/footfall/footfall/internal/spatial"
	"github.com/footfall/footfall/internal/zset"
)

// The body is the number of members, and then each in order: how far its score
// is above the previous one, and its name.
var indexFormat = snapshot.Format{Name: "geo.Index", Magic: "FFGI", Version: 1}

// MarshalBinary returns a snapshot of x, with a version and a checksum. Writers
// wait while it is taken. The error is always nil.
func (x *Index) MarshalBinary() ([]byte, error) { return x.AppendBinary(nil) }

// AppendBinary is [Index.MarshalBinary], appending to b.
func (x *Index) AppendBinary(b []byte) ([]byte, error) {
	if x == nil {
		x = new(Index)
	}
	x.mu.RLock()
	defer x.mu.RUnlock()
	return indexFormat.Append(b, func(b []byte) []byte {
		b = binary.AppendUvarint(b, uint64(x.set.Len()))
		var last uint64
		for p := x.set.First(); p.Valid(); p = p.Next() {
			score := uint64(p.Score())
			b = snapshot.AppendText(binary.AppendUvarint(b, score-last), p.Member())
			last = score
		}
		return b
	}), nil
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
