package stream

import (
	"encoding/binary"

	"github.com/footfall/footfall/internal/snapshot"
	"github.com/footfall/footfall/internal/streamcore"
)

// A record is one write in the journal: an opcode, then the arguments and the
// time. The core is deterministic, so replaying the call repeats its effect.
// docs/streams.md has the layouts, and replay.go reads them.
type record []byte

type opcode byte

// Files hold these numbers.
const (
	opAdd opcode = iota + 1
	opTrim
	opDelete
	opSetID
	opCreateGroup
	opMoveGroup
	opDestroyGroup
	opCreateConsumer
	opDeleteConsumer
	opReadNew
	opReadPending
	opAck
	opAckDelete
	opClaim
)

func (r record) text(s string) record       { return snapshot.AppendText(r, s) }
func (r record) int(n int64) record         { return binary.AppendVarint(r, n) }
func (r record) len(n int) record           { return binary.AppendUvarint(r, uint64(n)) }
func (r record) id(id streamcore.ID) record { return streamcore.AppendID(r, id) }

func (r record) policy(p streamcore.Policy) record { return append(r, byte(p)) }

func (r record) flag(set bool) record {
	if set {
		return append(r, 1)
	}
	return append(r, 0)
}

func (r record) trim(t streamcore.Trim) record {
	r = append(r, byte(t.Strategy))
	switch t.Strategy {
	case streamcore.ByMaxLen:
		return r.policy(t.Policy).int(t.MaxLen)
	case streamcore.ByMinID:
		return r.policy(t.Policy).id(t.MinID)
	}
	return r
}

func appendIDs[T ID | streamcore.ID](r record, ids []T) record {
	r = r.len(len(ids))
	for _, id := range ids {
		r = r.id(streamcore.ID(id))
	}
	return r
}

func (d *disk) logAdd(id streamcore.ID, fields []string, t *streamcore.Trim) error {
	return d.log(opAdd, func(r record) record {
		r = r.id(id).len(len(fields) / 2)
		for _, f := range fields {
			r = r.text(f)
		}
		return r.trim(*t)
	})
}

func (d *disk) logTrim(t streamcore.Trim) error {
	return d.log(opTrim, func(r record) record { return r.trim(t) })
}

func (d *disk) logDelete(p streamcore.Policy, ids []ID) error {
	return d.log(opDelete, func(r record) record { return appendIDs(r.policy(p), ids) })
}

func (d *disk) logSetID(o streamcore.SetID) error {
	return d.log(opSetID, func(r record) record { return r.id(o.Last).int(o.EntriesAdded).id(o.MaxDeleted) })
}

func (d *disk) logPosition(op opcode, group string, last streamcore.ID, entriesRead int64) error {
	return d.log(op, func(r record) record { return r.text(group).id(last).int(entriesRead) })
}

func (d *disk) logDestroyGroup(group string) error {
	return d.log(opDestroyGroup, func(r record) record { return r.text(group) })
}

func (d *disk) logCreateConsumer(group, consumer string, now int64) error {
	return d.log(opCreateConsumer, func(r record) record { return r.text(group).text(consumer).int(now) })
}

func (d *disk) logDeleteConsumer(group, consumer string) error {
	return d.log(opDeleteConsumer, func(r record) record { return r.text(group).text(consumer) })
}

func (d *disk) logReadNew(group, consumer string, now int64, o ReadOptions) error {
	return d.log(opReadNew, func(r record) record {
		return r.text(group).text(consumer).int(now).int(int64(max(o.Count, 0))).flag(o.NoAck)
	})
}

func (d *disk) logReadPending(group, consumer string, now int64, after streamcore.ID, count int) error {
	return d.log(opReadPending, func(r record) record {
		return r.text(group).text(consumer).int(now).int(int64(max(count, 0))).id(after)
	})
}

func (d *disk) logAck(group string, ids []ID) error {
	return d.log(opAck, func(r record) record { return appendIDs(r.text(group), ids) })
}

func (d *disk) logAckDelete(group string, p streamcore.Policy, ids []ID) error {
	return d.log(opAckDelete, func(r record) record { return appendIDs(r.text(group).policy(p), ids) })
}

func (d *disk) logClaim(group, consumer string, now int64, o streamcore.Claim, ids []streamcore.ID) error {
	return d.log(opClaim, func(r record) record {
		r = r.text(group).text(consumer).int(now).int(o.MinIdle).int(o.Time).int(o.RetryCount)
		return appendIDs(r.flag(o.Force).flag(o.JustID).id(o.LastID), ids)
	})
}
