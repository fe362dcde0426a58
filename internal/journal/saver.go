package journal

import (
	"bufio"
	"io"
	"math/rand/v2"
	"slices"
)

// A Saver writes a new file, while the state changes. Each value is saved as of
// its own moment, so nothing has to stop for all of them at once. The batches
// since the start follow, and a reader skips the records that a value reflects:
//
//	records   1  2  3  4  5  6  7  8
//	start        │
//	value a      ├── as of 3           a reader applies a's from 4
//	value b      ├─────────── as of 6  and b's from 7
//	tail         └──────────────────►
//
// So the file as a whole is the state at the moment of its last batch.
type Saver struct {
	log  *Log
	stop func() error // why to give up, if there is a reason
	tail *tail

	out    *bufio.Writer // which keeps the first error
	salt   salt
	offset int64
	frame  []byte // a head to fill in, and the payload so far

	baseEnd int64
	freed   int64 // by the batches written
}

// A tail collects the batches that become safe during a save. Log.mu guards it.
type tail struct{ payloads [][]byte }

// partSize is the most of a value that a Saver holds at a time.
const partSize = 64 << 10

// newSaver starts a file. The caller must close the Saver.
func (l *Log) newSaver(w io.Writer, stop func() error) *Saver {
	s := &Saver{
		log:   l,
		stop:  stop,
		tail:  new(tail),
		out:   bufio.NewWriterSize(w, partSize),
		salt:  salt(rand.Uint64()),
		frame: make([]byte, frameHead),
	}
	l.mu.Lock()
	l.tails = append(l.tails, s.tail)
	l.mu.Unlock()
	return s
}

func (s *Saver) close() {
	l := s.log
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tails = slices.DeleteFunc(l.tails, func(t *tail) bool { return t == s.tail })
}

// Save saves one value. write writes its bytes, and returns the position of the
// last of its records that they reflect, or 0 if there has been none since the
// log was opened. Save fails if that record turns out to be lost.
func (s *Saver) Save(key string, write func(io.Writer) (position uint64, err error)) error {
	position, err := write(partWriter{s})
	if err != nil {
		return err
	}
	if _, err := s.log.await(position); err != nil {
		return err
	}
	if len(s.frame) > frameHead {
		if err := s.emit(partFrame); err != nil {
			return err
		}
	}
	s.frame = appendValueEnd(s.frame, key, position)
	return s.emit(valueFrame)
}

// A partWriter cuts a value's bytes into frames.
type partWriter struct{ *Saver }

func (w partWriter) Write(b []byte) (written int, err error) {
	for written < len(b) {
		room := frameHead + partSize - len(w.frame)
		n := min(room, len(b)-written)
		w.frame = append(w.frame, b[written:written+n]...)
		written += n
		if n == room {
			if err := w.emit(partFrame); err != nil {
				return written, err
			}
		}
	}
	return written, nil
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

// writeBase writes the header, and the values that save gives.
func (s *Saver) writeBase(save func(*Saver) error) error {
	if err := s.put(s.log.config.header(s.salt)); err != nil {
		return err
	}
	if err := save(s); err != nil {
		return err
	}
	err := s.emit(baseEndFrame)
	s.baseEnd = s.offset
	return err
}

// writeTail writes the batches that have become safe since it was last called.
func (s *Saver) writeTail() error {
	s.log.mu.Lock()
	payloads := s.tail.payloads
	s.tail.payloads = nil
	s.log.mu.Unlock()

	for _, payload := range payloads {
		s.freed += int64(le.Uint64(payload[freedAt:]))
		s.frame = append(s.frame, payload...)
		if err := s.emit(batchFrame); err != nil {
			return err
		}
	}
	return s.out.Flush()
}

// finish writes the rest of the tail, and an end frame.
func (s *Saver) finish() error {
	if err := s.writeTail(); err != nil {
		return err
	}
	if err := s.emit(endFrame); err != nil {
		return err
	}
	return s.out.Flush()
}
