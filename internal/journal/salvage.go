package journal

import (
	"errors"

	"github.com/footfall/footfall/internal/snapshot"
)

// A Gap is a part of a file that cannot be read.
type Gap struct {
	From, To int64 // offsets; To is left out
	InBase   bool  // it held saved values, and not later writes

	// Records is how many records it held, if the batches either side of it show that.
	Records uint64

	// Keys are those that can still be made out in it. The damage may have changed or
	// hidden some.
	Keys [][]byte
}

// A salvager reads whatever is intact in a file.
type salvager struct {
	loader
	gaps   []Gap
	inBase bool
	valued bool   // EndBase has been called
	joined []byte // in version 2
}

// Salvage hands sink every frame of a file that is intact, and returns what lies between
// them. An error of sink ends it. A tail that a crash has torn is no gap.
func Salvage(from Source, c Config, sink Sink) ([]Gap, error) {
	s := &salvager{loader: loader{reader: reader{source: from}, sink: sink}, inBase: true}
	s.refresh()
	if err := s.readHeader(c, 0); err != nil {
		if !errors.Is(err, snapshot.ErrCorrupt) || s.readHeader(c, headerSize) != nil {
			return nil, err
		}
	}
	if s.version < Version {
		s.savedAt = map[string]uint64{}
	}
	closedAt := s.closedAt()
	for at := s.firstFrame(); s.err == nil; {
		f, intact := s.frameAt(at)
		if intact && f.kind == endFrame {
			s.inBase = false // its own end may have been in a gap
		}
		if intact && f.kind != endFrame {
			if err := s.take(f); err != nil {
				return nil, err
			}
			at = f.next
			continue
		}
		if !s.inBase && at >= closedAt && !s.wasSynced(at) {
			break
		}
		_, next, found := s.nextHead(at + 1)
		if !found && at == closedAt {
			break
		}
		if !found {
			s.addGap(at, max(closedAt, at+s.usedAfter(at)))
			break
		}
		s.addGap(at, next)
		at = next
	}
	if s.err != nil {
		return nil, s.err
	}
	return s.gaps, s.endValues()
}

// endValues follows the last saved value.
func (s *salvager) endValues() error {
	if s.valued {
		return nil
	}
	s.valued = true
	return s.sink.EndBase()
}

func (s *salvager) take(f frame) error {
	switch f.kind {
	case piecesFrame:
		return s.readPieces(f.payload)
	case partFrame:
		s.joined = append(s.joined, f.payload...)
		return nil
	case valueFrame:
		defer func() { s.joined = nil }()
		return s.readValueVersion2(f.payload, s.joined)
	}
	if err := s.endValues(); err != nil {
		return err
	}
	if f.kind == baseEndFrame {
		end, _ := parseBaseEnd(f)
		s.inBase, s.position = false, max(s.position, end.position)
		return nil
	}
	if last := len(s.gaps) - 1; last >= 0 && !s.gaps[last].InBase && s.gaps[last].To == f.next-frameHead-int64(f.length) {
		first := readUint64(snapshot.NewReader(f.payload))
		s.gaps[last].Records = max(first, s.position+1) - s.position - 1
	}
	return s.readBatch(f.payload)
}

func (s *salvager) addGap(from, to int64) {
	gap := Gap{From: from, To: to, InBase: s.inBase}
	const mostRead = 16 << 20
	r := snapshot.NewReader(s.bytesAt(from+frameHead, int(min(to-from-frameHead, mostRead))))
	if s.valued {
		r.Next(batchHead)
	}
	for r.Len() > 0 {
		if key := r.Bytes(); len(key) > 0 && (s.version == Version || s.valued) {
			gap.Keys = append(gap.Keys, append([]byte(nil), key...))
		}
		r.Bytes()
	}
	s.gaps = append(s.gaps, gap)
}
