package fleets

import (
	"math"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/indexes"
	"github.com/footfall/footfall/internal/snapshot"
)

// The records.
const (
	opFramedReport = 1 // a framed state, to the end; only in released files
	opRemove       = 2 // a name
	opSweepByTime  = 3 // a time, and the most members to remove; only in released files
	opReport       = 4 // a state, whose attributes are ignored
	opReportAttrs  = 5 // a state
	opSetAttrs     = 6 // a name, and attributes as text
	opSweep        = 7 // names, to the end
	opImport       = 8 // states, to the end
)

// AppendRecord implements [engine.Op].
func (op *Report) AppendRecord(b []byte) []byte {
	s := op.state()
	switch {
	case op.Ignored:
		return b
	case op.SetsAttrs:
		return appendState(append(b, opReportAttrs), &s)
	}
	return appendState(append(b, opReport), &s)
}

// AppendRecord implements [engine.Op].
func (op *SetAttrs) AppendRecord(b []byte) []byte {
	b = snapshot.AppendText(append(b, opSetAttrs), op.Member)
	return snapshot.AppendText(b, string(op.Attrs))
}

// AppendRecord implements [engine.Op].
func (op *Remove) AppendRecord(b []byte) []byte {
	return snapshot.AppendText(append(b, opRemove), op.Member)
}

// AppendRecord implements [engine.Op].
func (op *Sweep) AppendRecord(b []byte) []byte {
	if len(op.members) == 0 {
		return b
	}
	b = append(b, opSweep)
	for _, member := range op.members {
		b = snapshot.AppendText(b, member)
	}
	return b
}

// AppendRecord implements [engine.Op].
func (op *Import) AppendRecord(b []byte) []byte {
	if len(op.taken) == 0 {
		return b
	}
	b = append(b, opImport)
	for i := range op.taken {
		b = appendState(b, &op.taken[i])
	}
	return b
}

func decode(record []byte) (op engine.Op, err error) {
	r := snapshot.NewReader(record)
	switch opcode := r.Byte(); opcode {
	case opFramedReport:
		s, err := ParseFramed(r.Next(r.Len()))
		if err != nil {
			return nil, err
		}
		op = decidedReport(s, false)
	case opRemove:
		op = &Remove{Member: r.Text()}
	case opSweepByTime:
		op = &Sweep{Time: engine.Deadline(r.Varint()), Limit: int(min(r.Uvarint(), math.MaxInt)), released: true}
	case opReport, opReportAttrs:
		op = decidedReport(readState(r, nil), opcode == opReportAttrs)
	case opSetAttrs:
		op = &SetAttrs{Member: r.Text(), Attrs: indexes.ReadAttrs(r)}
	case opSweep:
		sweep := new(Sweep)
		for r.OK() && r.Len() > 0 {
			sweep.members = append(sweep.members, r.Text())
		}
		op = sweep
	case opImport:
		merge := new(Import)
		for r.OK() && r.Len() > 0 {
			merge.taken = append(merge.taken, readState(r, nil))
		}
		op = merge
	default:
		return nil, engine.UnknownOpcode(opcode)
	}
	return op, r.Finish()
}

func decidedReport(s State, setsAttrs bool) *Report {
	return &Report{Member: s.Member, Score: s.Score, zones: s.Zones, Deadline: s.Deadline, Taken: s.Taken, Attrs: s.Attrs, SetsAttrs: setsAttrs}
}
