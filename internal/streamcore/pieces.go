package streamcore

import (
	"encoding/binary"

	"github.com/footfall/footfall/internal/snapshot"
)

// In a journal, a stream is saved in pieces. Each starts with one of these, and can be
// loaded though others are lost. docs/streams.md lays them out.
const (
	pieceEntries  = 1
	pieceCounters = 2
	pieceGroup    = 3
)

// WritePieces lends emit the stream in pieces of about size bytes, until emit fails.
func (s *Stream) WritePieces(size int, emit func(piece []byte) error) error {
	w := pieceWriter{size: size, emit: emit}
	w.writeEntries(s)
	w.piece = AppendID(append(w.piece, pieceCounters), s.last)
	w.piece = AppendID(w.piece, s.maxDeleted)
	w.piece = binary.AppendVarint(w.piece, s.added)
	w.flush()
	for _, g := range s.groups {
		w.writeGroup(g)
	}
	return w.err
}

type pieceWriter struct {
	size  int
	emit  func([]byte) error
	piece []byte
	err   error
}

func (w *pieceWriter) flush() {
	if w.err == nil {
		w.err = w.emit(w.piece)
	}
	w.piece = w.piece[:0]
}

// limit returns the length at which to end a piece that has just been given its names.
// The next piece repeats them, so long names make for a long piece.
func (w *pieceWriter) limit() int { return max(w.size, 2*len(w.piece)) }

func (w *pieceWriter) writeEntries(s *Stream) {
	for c := s.head; c.node != nil && w.err == nil; w.flush() {
		var entries entryWriter
		w.piece = entries.append(append(w.piece, pieceEntries), &c)
		limit := w.limit()
		for s.advance(&c); c.node != nil && len(w.piece) < limit; s.advance(&c) {
			w.piece = entries.append(w.piece, &c)
		}
	}
}

// writeGroup writes each consumer as runs of its pending entries.
func (w *pieceWriter) writeGroup(g *Group) {
	limit := w.beginGroup(g)
	for _, c := range g.slots {
		if c == nil {
			continue
		}
		for from, more := (ID{}), true; more && w.err == nil; {
			if len(w.piece) >= limit {
				w.flush()
				w.beginGroup(g)
			}
			from, more = w.writeRun(g, c, from)
		}
	}
	w.flush()
}

func (w *pieceWriter) beginGroup(g *Group) (limit int) {
	w.piece = snapshot.AppendText(append(w.piece, pieceGroup), g.name)
	w.piece = AppendID(w.piece, g.last)
	w.piece = binary.AppendVarint(w.piece, g.entriesRead)
	return w.limit()
}

// writeRun writes c and some of its pending entries, and says where the next run starts.
func (w *pieceWriter) writeRun(g *Group, c *Consumer, from ID) (next ID, more bool) {
	longest := max(w.size/pendingWeight, len(c.Name), 1)
	var list pendingList
	var run []byte
	count := 0
	for id := range c.pending.ascend(from) {
		if count == longest {
			next, more = id, true
			break
		}
		run = list.append(run, id, g.pending.get(id))
		count++
	}
	w.piece = snapshot.AppendText(w.piece, c.Name)
	w.piece = binary.AppendVarint(w.piece, c.Seen)
	w.piece = binary.AppendVarint(w.piece, c.Active)
	w.piece = append(binary.AppendUvarint(w.piece, uint64(count)), run...)
	return next, more
}

// LoadPiece takes the next of the pieces that [Stream.WritePieces] gave, and keeps none of
// its bytes. After an error, s has the part of the piece that came before the fault.
func (s *Stream) LoadPiece(piece []byte) error {
	r := snapshot.NewReader(piece)
	switch form := r.Byte(); form {
	case pieceEntries:
		var entries entryReader
		for r.OK() && r.Len() > 0 {
			entries.read(r, s)
		}
	case pieceCounters:
		s.LoadID(r, SetID{Last: ReadID(r), MaxDeleted: ReadID(r), EntriesAdded: ReadCount(r, 0)})
	case pieceGroup:
		s.loadGroup(r)
	default:
		r.Failf("a piece has form %d", form)
	}
	return r.Finish()
}

func (s *Stream) loadGroup(r *snapshot.Reader) {
	name := r.Text()
	s.CreateGroup(name, ID{}, Unknown) // unless an earlier piece has
	g := s.Group(name)
	g.Place(ReadID(r), ReadCount(r, Unknown))
	for r.OK() && r.Len() > 0 {
		c := g.Touch(r.Text(), r.Varint())
		c.Active = r.Varint()
		g.readPending(r, c)
	}
}
