package footfall

import (
	"encoding/binary"
	"io"
	"iter"
	"sync/atomic"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/snapshot"
)

// The records of an index. A member is its name and its score.
const (
	opPut           opcode = 1 // a member
	opPutIfAbsent   opcode = 2 // a member
	opPutIfPresent  opcode = 3 // a member
	opAddAll        opcode = 4 // members, to the end
	opRemove        opcode = 5 // a name
	opReplacePoints opcode = 6 // a snapshot
)

// memberOverhead is the most that a snapshot spends on a member beside its name.
const memberOverhead = 12

// points are the contents of an index. The pointer is nil until the first write.
type points struct{ index atomic.Pointer[geo.Index] }

func (p *points) writable() *geo.Index {
	if p.index.Load() == nil {
		p.index.CompareAndSwap(nil, new(geo.Index))
	}
	return p.index.Load()
}

func (p *points) WriteTo(w io.Writer) (int64, error) { return p.index.Load().WriteTo(w) }

func (p *points) UnmarshalBinary(data []byte) error { return p.writable().UnmarshalBinary(data) }

func (p *points) isEmpty() bool { return p.index.Load().Len() == 0 }

func (p *points) count(s *Stats) {
	s.Indexes++
	s.Points += int64(p.index.Load().Len())
}

func (p *points) replay(op opcode, r *snapshot.Reader) error {
	switch op {
	case opPut:
		return p.replayPut(r, geo.Always)
	case opPutIfAbsent:
		return p.replayPut(r, geo.IfAbsent)
	case opPutIfPresent:
		return p.replayPut(r, geo.IfPresent)
	case opAddAll:
		_, err := p.writable().AddAll(readMembers(r))
		return err
	case opRemove:
		p.index.Load().Remove(r.Text())
		return nil
	case opReplacePoints:
		return p.UnmarshalBinary(r.Bytes())
	}
	return op.unknown()
}

func (p *points) replayPut(r *snapshot.Reader, cond geo.Condition) error {
	member, at := readMember(r)
	_, err := p.writable().Put(member, at, cond)
	return err
}

func putOpcode(cond geo.Condition) (op opcode, known bool) {
	switch cond {
	case geo.Always:
		return opPut, true
	case geo.IfAbsent:
		return opPutIfAbsent, true
	case geo.IfPresent:
		return opPutIfPresent, true
	}
	return 0, false
}

func appendMember(b []byte, member string, score uint64) []byte {
	return binary.AppendUvarint(snapshot.AppendText(b, member), score)
}

func readMember(r *snapshot.Reader) (member string, p geo.Point) {
	member = r.Text()
	return member, geo.FromScore(r.Uvarint())
}

// readMembers yields members until r runs out.
func readMembers(r *snapshot.Reader) iter.Seq2[string, geo.Point] {
	return func(yield func(string, geo.Point) bool) {
		for r.Len() > 0 {
			if !yield(readMember(r)) {
				return
			}
		}
	}
}

// savedSize returns about how many bytes a snapshot of x takes, or more.
func savedSize(x *geo.Index) int {
	size := 0
	for member := range x.All() {
		size += len(member) + memberOverhead
	}
	return size
}
