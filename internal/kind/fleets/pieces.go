package fleets

import (
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/snapshot"
)

// Freeze implements [engine.Value]. A piece is states, to the end.
func (v *Value) Freeze() engine.Frozen {
	states := v.all()
	return func(emit func([]byte) error) error {
		var piece []byte
		for s := range states {
			if len(piece) >= engine.PieceSize {
				if err := emit(piece); err != nil {
					return err
				}
				piece = piece[:0]
			}
			piece = appendState(piece, &s)
		}
		return emit(piece)
	}
}

// Load implements [engine.Value].
func (v *Value) Load(piece []byte) error {
	if v.zoneNames == nil {
		v.zoneNames = map[string]string{}
	}
	r := snapshot.NewReader(piece)
	for r.OK() && r.Len() > 0 {
		v.load(r, readState(r, v.zoneNames))
	}
	return r.Finish()
}

// load adds a state that has come from r.
func (v *Value) load(r *snapshot.Reader, s State) {
	if v.members[s.Member] != nil {
		r.Failf("member %.100q is repeated", s.Member)
	}
	if !r.OK() {
		return
	}
	v.put(nil, &s)
	if s.Attrs != "" {
		v.setAttrs(s.Member, s.Attrs)
	}
}

// Loaded implements [engine.Value].
func (v *Value) Loaded() error {
	v.zoneNames = nil
	return nil
}

// releasedStore is a list of members, each as [appendCore] writes it.
var releasedStore = snapshot.Format{Name: Spec.Name, Magic: Spec.Magic, Version: 1}

// LoadSnapshot implements [engine.Value].
func (v *Value) LoadSnapshot(data []byte) error {
	const minStateSize = 4 // a byte for each of its parts
	zoneNames := map[string]string{}
	return releasedStore.Decode(data, func(r *snapshot.Reader) {
		for left := r.Count(minStateSize); left > 0 && r.OK(); left-- {
			v.load(r, readCore(r, zoneNames))
		}
	})
}
