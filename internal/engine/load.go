package engine

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/footfall/footfall/internal/journal"
	"github.com/footfall/footfall/internal/snapshot"
)

// A loader is an engine as a [journal.Sink]. Nobody else has the engine until the base
// has ended, but a follower's records come while it is being read.
type loader struct {
	engine *Engine

	// The value whose pieces are coming.
	rawKey  []byte
	key     Key
	value   Value
	expires Deadline

	ops []Op
}

func (e *Engine) newLoader() *loader { return &loader{engine: e} }

// Piece implements [journal.Sink].
func (l *loader) Piece(rawKey, piece []byte) error {
	r := snapshot.NewReader(piece)
	form, expires := r.Byte(), longExpiry(r.Uvarint())
	piece = r.Next(r.Len())
	if err := r.Finish(); err != nil {
		return err
	}
	if l.value == nil || !bytes.Equal(rawKey, l.rawKey) {
		if err := l.begin(rawKey); err != nil {
			return err
		}
	}
	l.expires = expires
	switch {
	case form == frozenPiece:
		return inValue(l.key, l.value.Load(piece))
	case form == packedPiece && l.key.Kind.Unpack != nil:
		return inValue(l.key, l.unpack(piece))
	}
	return inValue(l.key, fmt.Errorf("%w: a piece has form %d", snapshot.ErrVersion, form))
}

func (l *loader) unpack(piece []byte) (err error) {
	l.value, err = l.key.Kind.Unpack(string(piece))
	if err != nil {
		l.value = nil
		return err
	}
	return l.finish()
}

// Snapshot implements [journal.Sink].
func (l *loader) Snapshot(rawKey, data []byte) error {
	if err := l.begin(rawKey); err != nil {
		return err
	}
	if err := l.value.LoadSnapshot(data); err != nil {
		return inValue(l.key, err)
	}
	return l.finish()
}

// EndBase implements [journal.Sink].
func (l *loader) EndBase() error {
	if l.value == nil {
		return nil
	}
	if err := l.value.Loaded(); err != nil {
		l.value = nil
		return inValue(l.key, err)
	}
	return inValue(l.key, l.finish())
}

// begin ends the last value, and starts another.
func (l *loader) begin(rawKey []byte) (err error) {
	if err := l.EndBase(); err != nil {
		return err
	}
	l.key, err = l.engine.parseKey(rawKey)
	if err != nil {
		return err
	}
	if l.key.Kind == anyKind {
		return fmt.Errorf("%w: a value has no kind", snapshot.ErrCorrupt)
	}
	l.rawKey = append(l.rawKey[:0], rawKey...)
	l.value, l.expires = l.key.Kind.New(), Never
	return nil
}

// finish puts the value in its place.
func (l *loader) finish() error {
	e, value := l.engine, l.value
	l.value = nil
	st := e.stripeOf(&l.key)
	s := st.open(&l.key)
	defer st.close(s)
	if s.find(l.key.Kind) != nil {
		return fmt.Errorf("%w: it is repeated", snapshot.ErrCorrupt)
	}
	s.values = append(s.values, held{l.key.Kind, value})
	if l.key.Kind.Named {
		s.expires = l.expires
	}
	s.dropEmpty()
	e.noteApplied(st, s, Never)
	return nil
}

// Records implements [journal.Sink]. A read sees all of them or none.
func (l *loader) Records(records []journal.Record) error {
	e := l.engine
	l.ops = l.ops[:0]
	for _, r := range records {
		op, err := l.decode(r)
		if err != nil {
			return err
		}
		l.ops = append(l.ops, op)
	}
	defer clear(l.ops)

	stripes := e.stripesOf(l.ops)
	e.lock(&stripes)
	defer e.unlock(&stripes)
	for _, op := range l.ops {
		key := &op.head().Key
		st := e.stripeOf(key)
		s := st.open(key)
		before := s.expires
		err := s.apply(op)
		e.noteApplied(st, s, before)
		st.close(s)
		if err != nil {
			return inValue(*key, err)
		}
	}
	return nil
}

func (l *loader) decode(r journal.Record) (op Op, err error) {
	if l.key.Kind == nil || !bytes.Equal(r.Key, l.rawKey) {
		key, err := l.engine.parseKey(r.Key)
		if err != nil {
			return nil, err
		}
		l.key, l.rawKey = key, append(l.rawKey[:0], r.Key...)
	}
	if len(r.Data) == 0 {
		return nil, inValue(l.key, errors.New("a record is empty"))
	}
	op, err = l.key.Kind.Decode(r.Data)
	if err != nil {
		return nil, inValue(l.key, err)
	}
	op.head().Key = l.key
	return op, nil
}

// inValue names the value in an error of loading it, unless err is nil. Only checked
// writes are saved, so the file is damaged unless it is too new.
func inValue(key Key, err error) error {
	if err == nil {
		return nil
	}
	if !errors.Is(err, snapshot.ErrVersion) && !errors.Is(err, snapshot.ErrCorrupt) {
		err = fmt.Errorf("%w: %w", snapshot.ErrCorrupt, err)
	}
	return fmt.Errorf("%s: %w", key, err)
}
