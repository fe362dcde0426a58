package journal

import (
	"bufio"
	"io"
	"math"
	"slices"
)

// A Saver writes a new file, while the values change. Each is saved as of its own
// moment, so nothing has to stop for all of them at once. The records since the
// start follow, less those that their value already holds:
//
//	records   1  2  3  4  5  6  7  8
//	start        │
//	value a      ├── as of 3           a's records are kept from 4
//	value b      ├─────────── as of 6  and b's from 7
//	tail         └──────────────────►
//
// So the base as a whole is the state at the moment of its last record, and has
// all of each write or none.
type Saver struct {
	// Start is the position of the last record that was safe when the save began.
	// Each value must hold every record up to it.
	Start uint64

	// Holds reports whether a record is part of its value as it was saved. The
	// [SaveFunc] sets it, unless no record can be.
	Holds func(Record) bool

	config Config
	stop   func() error // why to give up, if there is a reason
	log    *Log
	tail   *tail

	out    *bufio.Writer // which keeps the first error
	salt   salt
	offset int64
	frame  []byte // a head to fill in, and the payload so far
	freed  int64  // by the batches written
}

// A tail collects the batches that become safe during a save. Log.mu guards it.
type tail struct {
	payloads    [][]byte
	size, limit int64
	overflowed  func()
}

func (t *tail) add(payload []byte) {
	const sliceHeader = 24
	t.size += int64(len(payload)) + sliceHeader
	if t.size > t.limit {
		t.payloads = nil
		t.overflowed()
		return
	}
	t.payloads = append(t.payloads, slices.Clone(payload))
}

// unbounded is the tail of a checkpoint, which goes at the disk's own pace.
var unbounded = tail{limit: math.MaxInt64}

const (
	// frameSize is how many bytes of small pieces a Saver gathers into one frame, and so
	// how many a flipped bit can cost.
	frameSize = 2 << 10

	writeSize = 64 << 10
)

func newSaver(c Config, s salt, w io.Writer, stop func() error) *Saver {
	return &Saver{config: c, salt: s, stop: stop, out: bufio.NewWriterSize(w, writeSize), frame: make([]byte, frameHead)}
}

// Save writes values that no log is changing. Equal pieces give equal bytes.
func Save(w io.Writer, c Config, save SaveFunc) error {
	s := newSaver(c, 0, w, never)
	if err := s.writeValues(save); err != nil {
		return err
	}
	return s.end(baseEnd{})
}

// follow starts collecting l's records. The caller must close the Saver.
func (s *Saver) follow(l *Log, t tail) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s.log, s.tail, s.Start = l, &t, l.safe
	l.tails = append(l.tails, s.tail)
}

func (s *Saver) close() {
	l := s.log
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tails = slices.DeleteFunc(l.tails, func(t *tail) bool { return t == s.tail })
}

// Piece saves the next piece of a value. One value's pieces must come together.
func (s *Saver) Piece(key, piece []byte) error {
	s.frame = AppendRecord(s.frame, key, piece)
	if len(s.frame) < frameSize {
		return nil
	}
	return s.emit(piecesFrame)
}

// Cut keeps the pieces so far from sharing a frame with the next.
func (s *Saver) Cut() error {
	if len(s.frame) == frameHead {
		return nil
	}
	return s.emit(piecesFrame)
}

// emit writes the payload so far as a frame. Nobody reads the file until all of
// it is synced, so each frame can vouch for those before it.
func (s *Saver) emit(kind byte) error {
	if err := s.stop(); err != nil {
		return err
	}
	s.salt.putHead(s.frame, kind, s.offset, s.offset)
	err := s.put(s.frame)
	s.frame = s.frame[:frameHead]
	return err
}

func (s *Saver) put(b []byte) error {
	s.offset += int64(len(b))
	_, err := s.out.Write(b)
	return err
}

// writeValues writes the preamble, and the values that save gives.
func (s *Saver) writeValues(save SaveFunc) error {
	if err := s.put(s.config.preamble(s.salt)); err != nil {
		return err
	}
	if err := save(s); err != nil {
		return err
	}
	return s.Cut()
}

// writeTail writes the batches that have become safe since it was last called, and
// returns the position that they reach.
func (s *Saver) writeTail() (position uint64, err error) {
	s.log.mu.Lock()
	payloads, position := s.tail.payloads, s.log.safe
	s.tail.payloads = nil
	s.log.mu.Unlock()

	var records []Record
	for _, payload := range payloads {
		var freed int64
		records, freed, _ = parseBatch(records[:0], payload) // the log has just made it
		if s.Holds != nil {
			records = slices.DeleteFunc(records, s.Holds)
		}
		if len(records) == 0 {
			continue
		}
		s.freed += freed
		if err := s.writeBatch(records); err != nil {
			return 0, err
		}
	}
	return position, s.out.Flush()
}

// writeBatch writes a batch of the base, where a position means nothing.
func (s *Saver) writeBatch(records []Record) error {
	s.frame = append(s.frame, make([]byte, batchHead)...)
	for _, r := range records {
		s.frame = AppendRecord(s.frame, r.Key, r.Data)
	}
	return s.emit(batchFrame)
}

// finish writes the rest of the tail, and ends the base.
func (s *Saver) finish(replaces salt) error {
	position, err := s.writeTail()
	if err != nil {
		return err
	}
	return s.end(baseEnd{position, replaces, s.freed})
}

func (s *Saver) end(e baseEnd) error {
	s.frame = e.append(s.frame)
	if err := s.emit(baseEndFrame); err != nil {
		return err
	}
	return s.out.Flush()
}
