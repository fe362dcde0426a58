package indexes

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"unsafe"

	"github.com/footfall/footfall/internal/attrs"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/snapshot"
	"github.com/footfall/footfall/internal/zset"
)

// A piece is the number of members in the whole index, a byte that is 1 if it holds
// attributes and otherwise 0, and then members in order, to the end. Each is how far its
// score is above the previous one's in the piece, its name and, if that byte is 1, its
// attributes.
const (
	pointsOnly byte = iota
	withAttrs
)

// Freeze implements [engine.Value].
func (v *Value) Freeze() engine.Frozen {
	frozen := v.core.Freeze()
	return func(emit func([]byte) error) error {
		layout := pointsOnly
		if frozen.HasAttrs() {
			layout = withAttrs
		}
		piece := append(binary.AppendUvarint(nil, uint64(frozen.Len())), layout)
		head := len(piece)
		var last uint64
		for e, a := range frozen.WithAttrs() {
			if len(piece) >= engine.PieceSize {
				if err := emit(piece); err != nil {
					return err
				}
				piece, last = piece[:head], 0
			}
			piece = binary.AppendUvarint(piece, uint64(e.Score)-last)
			piece = snapshot.AppendText(piece, e.Member)
			if layout == withAttrs {
				piece = snapshot.AppendText(piece, string(a))
			}
			last = uint64(e.Score)
		}
		return emit(piece)
	}
}

// A loading is an index whose pieces are coming.
//
// Making room for all the members at once is what makes loading quick. But their number is
// only a claim, so the first pieces are held back until there is a byte for each.
type loading struct {
	held   [][]byte
	loader *zset.Loader // nil until then
}

// Load implements [engine.Value].
func (v *Value) Load(piece []byte) error {
	if v.loading == nil {
		v.loading = new(loading)
	}
	l := v.loading
	v.bytes += int64(len(piece))
	if l.loader == nil {
		claimed := snapshot.NewReader(piece).Uvarint()
		if claimed > uint64(min(v.bytes, math.MaxInt32)) {
			l.held = append(l.held, bytes.Clone(piece))
			return nil
		}
		if err := l.start(int(claimed)); err != nil {
			return err
		}
	}
	return l.add(piece)
}

// start makes room for some members, and adds the pieces that were held back.
func (l *loading) start(members int) error {
	l.loader = zset.NewLoader(members)
	for _, piece := range l.held {
		if err := l.add(piece); err != nil {
			return err
		}
	}
	l.held = nil
	return nil
}

func (l *loading) add(piece []byte) error {
	defer l.loader.Detach()
	r := snapshot.NewReader(piece)
	r.Uvarint() // the number of members
	layout := r.Byte()
	if layout > withAttrs {
		return fmt.Errorf("%w: a piece has layout %d", snapshot.ErrVersion, layout)
	}
	var score uint64
	for r.OK() && r.Len() > 0 {
		score = checkScore(r, score+r.Uvarint())
		// The loader copies each name into its block. Another copy here would leave as
		// much garbage as the pieces are long.
		name := r.Bytes()
		var a attrs.Packed
		if layout == withAttrs {
			a = ReadAttrs(r)
		}
		if r.OK() {
			l.loader.Add(zset.Entry{Member: unsafe.String(unsafe.SliceData(name), len(name)), Score: float64(score)}, a)
		}
	}
	return r.Finish()
}

// Loaded implements [engine.Value].
func (v *Value) Loaded() error {
	l := v.loading
	if l == nil {
		return nil
	}
	v.loading = nil
	if l.loader == nil { // most of the pieces are lost
		if err := l.start(int(v.bytes / memberOverhead)); err != nil {
			return err
		}
	}
	set, ok := l.loader.Finish()
	if !ok {
		return fmt.Errorf("%w: a member is repeated or out of order", snapshot.ErrCorrupt)
	}
	v.core.Replace(set)
	return nil
}
