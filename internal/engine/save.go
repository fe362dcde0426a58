package engine

import (
	"cmp"
	"encoding/binary"
	"fmt"

	"github.com/footfall/footfall/internal/journal"
	"github.com/footfall/footfall/internal/snapshot"
)

// In a file, a key is its kind's letter and then its name. Outside the DB's own space,
// spaceMark and the space come first.
const spaceMark = '/'

func (e *Engine) appendKey(b []byte, key Key) []byte {
	if e.config.Single {
		return b
	}
	if key.Space != "" {
		b = snapshot.AppendText(append(b, spaceMark), string(key.Space))
	}
	return append(append(b, key.Kind.Letter), key.Name...)
}

func (e *Engine) parseKey(b []byte) (Key, error) {
	if e.config.Single {
		if len(b) > 0 {
			return Key{}, fmt.Errorf("%w: it holds several values", snapshot.ErrCorrupt)
		}
		return e.config.Kinds[0].Key("", ""), nil
	}
	r := snapshot.NewReader(b)
	var space Space
	letter := r.Byte()
	if letter == spaceMark {
		space, letter = Space(r.Text()), r.Byte()
	}
	name := string(r.Next(r.Len()))
	if err := r.Finish(); err != nil {
		return Key{}, err
	}
	if letter == anyKind.Letter {
		return AnyKey(space, name), nil
	}
	for _, kind := range e.config.Kinds {
		if kind.Letter == letter {
			return kind.Key(space, name), nil
		}
	}
	return Key{}, fmt.Errorf("%w: a value has the kind %q", snapshot.ErrVersion, letter)
}

// In a file, each piece starts with one of these, and the value's expiry.
const (
	packedPiece = 0 // all of a small value, from Value.Pack
	frozenPiece = 1 // one that a Frozen gave
)

// A saving is one run of [Engine.save].
type saving struct {
	engine *Engine
	saver  *journal.Saver

	// Most of a stripe is saved as of one position. A value that was saved after
	// further writes to the stripe has its own.
	positions []uint64
	later     map[place]uint64

	key, piece []byte
}

// save is the engine's [journal.SaveFunc]. It freezes one value at a time.
func (e *Engine) save(saver *journal.Saver) error {
	s := &saving{engine: e, saver: saver, positions: make([]uint64, len(e.stripes)), later: map[place]uint64{}}
	saver.Holds = s.holds
	for i := range e.stripes {
		if err := s.saveStripe(i); err != nil {
			return err
		}
	}
	return nil
}

func (s *saving) holds(r journal.Record) bool {
	key, _ := s.engine.parseKey(r.Key) // the engine has just made it
	return r.Position <= max(s.positions[s.engine.stripeIndex(&key)], s.later[key.place()])
}

func (s *saving) saveStripe(i int) error {
	st := &s.engine.stripes[i]
	s.engine.lockSettled(st, s.saver.Start)
	s.positions[i] = st.position
	packed := st.packed.frozen()
	var unpacked []Key
	for slot := range st.allSlots {
		if len(slot.values) > 0 {
			unpacked = append(unpacked, Key{slot.values[0].kind, slot.space, slot.name, slot.hash})
		}
	}
	st.mu.Unlock()

	for entry := range packed {
		if err := s.savePacked(entry); err != nil {
			return err
		}
	}
	for _, key := range unpacked {
		if err := s.saver.Cut(); err != nil {
			return err
		}
		if err := s.saveSlot(i, key); err != nil {
			return err
		}
	}
	return s.saver.Cut()
}

func (s *saving) savePacked(entry packedEntry) error {
	s.key = s.engine.appendKey(s.key[:0], Key{Kind: entry.kind, Space: entry.space, Name: entry.name})
	s.piece = append(appendPieceHead(s.piece[:0], packedPiece, entry.expires), entry.value...)
	return s.saver.Piece(s.key, s.piece)
}

func appendPieceHead(b []byte, form byte, expires Deadline) []byte {
	return binary.AppendUvarint(append(b, form), shortExpiry(expires))
}

// saveSlot saves what a place holds now. It was a slot, but may be packed or gone.
func (s *saving) saveSlot(stripe int, key Key) (err error) {
	st := &s.engine.stripes[stripe]
	var kinds []*Kind
	var frozen []Frozen
	st.mu.Lock()
	if st.position > s.positions[stripe] {
		s.later[key.place()] = st.position
	}
	expires, _ := st.expiryOf(&key)
	entry, isPacked := st.packed.get(&key)
	if slot := st.find(&key); slot != nil {
		for _, h := range slot.values {
			kinds, frozen = append(kinds, h.kind), append(frozen, h.value.Freeze())
		}
	}
	st.mu.Unlock()

	if isPacked {
		return s.savePacked(entry)
	}
	emit := func(piece []byte) error {
		if err != nil {
			return err
		}
		s.piece = append(appendPieceHead(s.piece[:0], frozenPiece, expires), piece...)
		return s.saver.Piece(s.key, s.piece)
	}
	for i, pieces := range frozen { // each is called, even after an error, to let go of its value
		key.Kind = kinds[i]
		s.key = s.engine.appendKey(s.key[:0], key)
		err = cmp.Or(pieces(emit), err)
	}
	return err
}
