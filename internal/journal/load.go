package journal

import (
	"bytes"
	"fmt"

	"github.com/footfall/footfall/internal/snapshot"
)

// A Sink takes what a file holds, in the file's order. All bytes are lent.
type Sink interface {
	// Piece takes the next piece of a saved value. One value's pieces come together.
	Piece(key, piece []byte) error

	// Snapshot takes a whole saved value, from a file older than [Version].
	Snapshot(key, snapshot []byte) error

	// Records takes the records of one or more whole writes.
	Records([]Record) error

	// EndBase follows the last piece or snapshot.
	EndBase() error
}

// A loader hands a file to a Sink, and notes how far it has come.
type loader struct {
	reader
	sink Sink

	baseEnd  int64
	end      int64  // of the last whole batch
	position uint64 // the highest
	freed    int64  // by the batches after the base
	dropped  int64  // bytes of a torn tail

	records []Record
	savedAt map[string]uint64 // only in version 2
}

// Read hands a file, which a crash may have torn, to sink. It returns the size of
// the torn tail that it left out.
func Read(from Source, c Config, sink Sink) (dropped int64, err error) {
	l, err := c.load(from, sink)
	if err != nil {
		return 0, err
	}
	return l.dropped, nil
}

// ReadWhole is [Read] for what a [Saver] wrote, which must end where it should.
func ReadWhole(from Source, c Config, sink Sink) error {
	l, err := c.load(from, sink)
	if err != nil {
		return err
	}
	endsThere := l.size == l.baseEnd
	if l.version < Version {
		endsThere = l.size == l.end+frameHead && l.endsAt(l.end)
	}
	switch {
	case !endsThere:
		return fmt.Errorf("%w: it does not end where it should", snapshot.ErrCorrupt)
	case l.version == Version && !bytes.Equal(l.bytesAt(0, preambleSize), c.preamble(l.salt)):
		return l.damaged(headerSize)
	}
	return nil
}

func (c Config) load(from Source, sink Sink) (*loader, error) {
	l, err := c.loadBase(from, sink)
	if err != nil || l.version == 1 {
		return l, err
	}
	return l, l.readTail()
}

// loadBase reads the checkpoint. It was synced before the file got its name, so
// any fault in it is damage.
func (c Config) loadBase(from Source, sink Sink) (*loader, error) {
	l := &loader{reader: reader{source: from}, sink: sink}
	l.refresh()
	if l.size == 0 && l.err == nil {
		return nil, fmt.Errorf("%w: the file is empty; if it never held data, remove it", snapshot.ErrCorrupt)
	}
	if err := l.readHeader(c, 0); err != nil {
		return nil, err
	}
	var err error
	switch l.version {
	case 1:
		err = l.readVersion1(c)
	case 2:
		err = l.readBaseVersion2()
	default:
		err = l.readBase()
	}
	l.end = l.baseEnd
	return l, err
}

func (l *loader) readBase() error {
	at := l.firstFrame()
	f, intact := l.frameAt(at)
	for ; intact && f.kind == piecesFrame; f, intact = l.frameAt(at) {
		if err := l.readPieces(f.payload); err != nil {
			return err
		}
		at = f.next
	}
	if !intact {
		return l.damaged(at)
	}
	if err := l.sink.EndBase(); err != nil {
		return err
	}
	for ; intact && f.isBatch(); f, intact = l.frameAt(at) {
		if err := l.readBatch(f.payload); err != nil {
			return err
		}
		at = f.next
	}
	end, ok := parseBaseEnd(f)
	if !intact || !ok {
		return l.damaged(at)
	}
	l.baseEnd, l.position, l.freed = f.next, end.position, end.freed
	return nil
}

// A baseEnd is the payload of a baseEndFrame.
type baseEnd struct {
	position uint64
	replaces salt
	freed    int64 // by the batches in the base
}

func (e baseEnd) append(b []byte) []byte {
	b = le.AppendUint64(b, e.position)
	b = le.AppendUint64(b, uint64(e.replaces))
	return le.AppendUint64(b, uint64(e.freed))
}

func parseBaseEnd(f frame) (e baseEnd, ok bool) {
	r := snapshot.NewReader(f.payload)
	e = baseEnd{readUint64(r), salt(readUint64(r)), int64(readUint64(r))}
	return e, f.kind == baseEndFrame && r.Finish() == nil
}

func (l *loader) readPieces(payload []byte) error {
	r := snapshot.NewReader(payload)
	for r.Len() > 0 {
		key, piece := r.Bytes(), r.Bytes()
		if !r.OK() {
			break
		}
		if err := l.sink.Piece(key, piece); err != nil {
			return err
		}
	}
	return r.Finish()
}

func (l *loader) readBatch(payload []byte) error {
	records, freed, err := parseBatch(l.records[:0], payload)
	if err != nil || len(records) == 0 {
		return err
	}
	l.records = records
	defer clear(records) // which would keep a large window alive
	l.freed += freed
	l.position = max(l.position, records[len(records)-1].Position)
	return l.sink.Records(l.notYetSaved(records))
}

// readBatches reads the intact batches from l.end on that end by limit.
func (l *loader) readBatches(limit int64) error {
	for {
		f, intact := l.frameAt(l.end)
		if !intact || !f.isBatch() || f.next > limit {
			return l.err
		}
		if err := l.readBatch(f.payload); err != nil {
			return fmt.Errorf("the write at byte %d: %w", l.end, err)
		}
		l.end = f.next
	}
}

// readTail reads every batch that is left, and checks that what follows them is at
// worst a tear.
func (l *loader) readTail() error {
	closedAt := l.closedAt()
	for {
		if err := l.readBatches(l.size); err != nil {
			return err
		}
		if l.end >= closedAt && !l.wasSynced(l.end) {
			break
		}
		// It is damage, unless a writer has finished that batch meanwhile.
		l.refresh()
		if f, intact := l.frameAt(l.end); !intact || !f.isBatch() {
			return l.cutOrDamaged(closedAt)
		}
	}
	rest := l.end
	if l.endsAt(l.end) {
		rest += frameHead
	}
	l.dropped = l.usedAfter(rest)
	return l.err
}

func (l *loader) cutOrDamaged(closedAt int64) error {
	if l.size < closedAt && l.err == nil {
		return fmt.Errorf("%w: the file has been cut from %d bytes to %d", snapshot.ErrCorrupt, closedAt, l.size)
	}
	return l.damaged(l.end)
}

// endsAt reports whether an end frame is at an offset.
func (l *loader) endsAt(at int64) bool {
	f, intact := l.frameAt(at)
	return intact && f.kind == endFrame
}
