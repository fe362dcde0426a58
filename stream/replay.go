package stream

import (
	"math"

	"github.com/footfall/footfall/internal/snapshot"
	"github.com/footfall/footfall/internal/streamcore"
)

// replay applies a record to c. After an error, c is of no use.
func replay(c *streamcore.Stream, data []byte) error {
	r := recordReader{snapshot.NewReader(data)}
	switch op := opcode(r.Byte()); op {
	case opAdd:
		id, fields, trim := r.id(), r.fields(), r.trim()
		if _, err := c.Resolve(Exactly(ID(id)).rule, 0); err != nil {
			r.Failf("entry %v: %v", id, err)
		}
		if r.OK() {
			c.Append(id, fields)
			c.Trim(trim)
		}
	case opTrim:
		c.Trim(r.trim())
	case opDelete:
		policy := r.policy()
		for _, id := range r.ids() {
			c.Delete(id, policy)
		}
	case opSetID:
		o := streamcore.SetID{Last: r.id(), EntriesAdded: r.optionalCount(), MaxDeleted: r.id()}
		if err := c.CheckSetID(o); err != nil {
			r.Failf("last ID %v: %v", o.Last, err)
		}
		c.SetID(o)
	case opCreateGroup:
		if name := r.Text(); c.CreateGroup(name, r.id(), r.optionalCount()) == nil {
			r.Failf("group %.100q is created twice", name)
		}
	default:
		if op < opMoveGroup || op > opClaim {
			r.Failf("unknown opcode %d", op)
		}
		name := r.Text()
		if g := c.Group(name); g != nil {
			replayInGroup(c, g, op, r)
		} else {
			r.Failf("no group %.100q", name)
		}
	}
	return r.Finish()
}

func replayInGroup(c *streamcore.Stream, g *streamcore.Group, op opcode, r recordReader) {
	switch op {
	case opMoveGroup:
		g.SetID(r.id(), r.optionalCount())
	case opDestroyGroup:
		c.DestroyGroup(g.Name())
	case opCreateConsumer:
		g.CreateConsumer(r.Text(), r.Varint())
	case opDeleteConsumer:
		g.DeleteConsumer(r.Text())
	case opReadNew:
		consumer, now := r.Text(), r.Varint()
		g.ReadNew(consumer, r.limit(), r.flag(), now)
	case opReadPending:
		consumer, now, count := r.Text(), r.Varint(), r.limit()
		g.ReadHistory(consumer, r.id(), count, now)
	case opAck:
		for _, id := range r.ids() {
			g.Ack(id)
		}
	case opAckDelete:
		policy := r.policy()
		for _, id := range r.ids() {
			g.AckDelete(id, policy)
		}
	case opClaim:
		consumer, now := r.Text(), r.Varint()
		o := streamcore.Claim{
			MinIdle: r.Varint(), Time: r.Varint(), RetryCount: r.optionalCount(),
			Force: r.flag(), JustID: r.flag(), LastID: r.id(),
		}
		g.Claim(consumer, r.ids(), o, now)
	}
}

// A recordReader reads what a record's methods append.
type recordReader struct{ *snapshot.Reader }

func (r recordReader) id() streamcore.ID { return streamcore.ReadID(r.Reader) }
func (r recordReader) count() int64      { return streamcore.ReadCount(r.Reader, 0) }
func (r recordReader) optionalCount() int64 {
	return streamcore.ReadCount(r.Reader, streamcore.Unknown)
}
func (r recordReader) limit() int { return int(min(r.count(), math.MaxInt)) }
func (r recordReader) flag() bool { return r.choice(1) == 1 }

func (r recordReader) policy() streamcore.Policy {
	return streamcore.Policy(r.choice(byte(streamcore.Acked)))
}

func (r recordReader) choice(most byte) byte {
	b := r.Byte()
	if b > most {
		r.Failf("choice %d is above %d", b, most)
		return 0
	}
	return b
}

func (r recordReader) ids() []streamcore.ID {
	ids := make([]streamcore.ID, r.Count(2))
	for i := range ids {
		ids[i] = r.id()
	}
	return ids
}

func (r recordReader) fields() []string {
	fields := make([]string, 2*r.Count(2))
	if len(fields) == 0 {
		r.Failf("an entry has no fields")
	}
	for i := range fields {
		fields[i] = r.Text()
	}
	return fields
}

func (r recordReader) trim() streamcore.Trim {
	t := streamcore.Trim{Strategy: streamcore.Strategy(r.choice(byte(streamcore.ByMinID))), Thorough: true}
	switch t.Strategy {
	case streamcore.ByMaxLen:
		t.Policy, t.MaxLen = r.policy(), r.count()
	case streamcore.ByMinID:
		t.Policy, t.MinID = r.policy(), r.id()
	}
	return t
}
