package buckets

import (
	"encoding/binary"
	"sync"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/snapshot"
)

// A piece of a saved table is a byte that says which table it is, and then runs. A run is a
// name, and then buckets in order, each a key, an expiry, a value and one of these:
const (
	endOfRun = 0
	runsOn   = 1
)

// A Saver gathers the buckets of one table into pieces.
type Saver struct {
	Table byte
	Emit  func(piece []byte) error

	piece []byte
	name  string // of the last run
}

// Add saves one bucket, or a part of one whose other parts are next to it.
func (s *Saver) Add(name string, key Key, expires engine.Deadline, appendValue func([]byte) []byte) error {
	switch {
	case len(s.piece) == 0:
		s.piece = snapshot.AppendText(append(s.piece, s.Table), name)
	case name != s.name:
		s.piece = snapshot.AppendText(s.piece, name)
	default:
		s.piece[len(s.piece)-1] = runsOn
	}
	s.name = name
	s.piece = AppendExpiry(binary.AppendVarint(s.piece, int64(key)), expires)
	s.piece = append(appendValue(s.piece), endOfRun)
	// A long name is not counted, or each of its buckets would repeat it.
	if len(s.piece)-len(name) < engine.PieceSize {
		return nil
	}
	return s.Flush()
}

// Flush emits what has been added since the last piece.
func (s *Saver) Flush() error {
	piece := s.piece
	if len(piece) == 0 {
		return nil
	}
	s.piece = piece[:0]
	return s.Emit(piece)
}

// A Codec says how to load the buckets of one table.
type Codec[T any] struct {
	IsKey func(Key) bool
	Read  func(*snapshot.Reader) T

	// Join adds a later part of a value to the earlier ones, and reports whether it could. It
	// is nil if values are saved whole.
	Join func(value *T, part T) bool
}

// Tables gives a load the table that a name belongs in, with its lock held.
type Tables[T Value[T]] func(name string) (*Table[T], sync.Locker)

// Load reads the runs of a piece into tables that nobody else has yet.
func (ts Tables[T]) Load(r *snapshot.Reader, c Codec[T]) {
	var run List[T]
	for r.Len() > 0 {
		name := r.Text()
		run = run[:0]
		for mark := byte(runsOn); mark == runsOn; {
			run = append(run, Bucket[T]{Key: Key(r.Varint()), Expires: ReadExpiry(r), Value: c.Read(r)})
			if mark = r.Byte(); mark > runsOn {
				r.Failf("a bucket ends with %d", mark)
			}
		}
		ts.loadRun(r, c, name, run)
	}
}

// loadRun puts buckets after those that a name has, or else fails r.
func (ts Tables[T]) loadRun(r *snapshot.Reader, c Codec[T], name string, run List[T]) {
	if !r.OK() {
		return
	}
	t, lock := ts(name)
	defer lock.Unlock()
	row := t.byName[name]
	if row == nil {
		row = t.add(name)
		row.List = make(List[T], 0, len(run))
	}
	earliest := row.earliest
	for _, b := range run {
		last := len(row.List) - 1
		switch {
		case !c.IsKey(b.Key):
			r.Failf("%.100q has a bucket with the key %d", name, b.Key)
		case last < 0 || row.List[last].Key < b.Key:
			row.List = append(row.List, b)
			earliest = min(earliest, b.Expires)
			t.buckets++
		case row.List[last].Key > b.Key || c.Join == nil || !c.Join(&row.List[last].Value, b.Value):
			r.Failf("the buckets of %.100q are repeated or out of order", name)
		}
		t.bytes += b.Value.Size()
	}
	t.schedule(row, earliest)
}
