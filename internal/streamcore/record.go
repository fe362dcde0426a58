package streamcore

import (
	"encoding/binary"

	"github.com/footfall/footfall/internal/snapshot"
)

// A record is what one call did to a stream, as a list of effects. Each is an
// opcode and its operands, which docs/streams.md lays out. A group read of two
// entries, for instance, comes to
//
//	group "alarms"
//	consumer "worker-1", seen, active
//	assign 7-0, time, 1 delivery
//	assign 7-1, time, 1 delivery
//	place 7-1, 2 entries read
//	end
//
// and nothing in it says why. So a later change to a rule, such as how lag is
// counted, cannot change what a record means.
//
// An effect on a group or a consumer applies to the one last named in its
// record. IDs and times are written as differences from the ones before.
type effect byte

// Files hold these numbers.
const (
	effectEnd effect = iota
	effectAdd
	effectRemoveFirst
	effectRemove
	effectSetID
	effectGroup
	effectCreateGroup
	effectDestroyGroup
	effectPlace
	effectConsumer
	effectDeleteConsumer
	effectAssign
	effectAck
)

// A scope is what the effects so far in a record have left for the next to go by.
type scope struct {
	group    *Group
	consumer *Consumer
	id       ID
	time     int64
}

// A Recorder writes down the effects of one call on a stream, for
// [Stream.Apply] to repeat.
type Recorder struct {
	record []byte
	scope
	active int64 // the consumer's, as written

	// The latest effectRemoveFirst, which grows for as long as no other follows.
	removed, removedAt, removedEnd int
}

// RecordTo makes s report its changes to r, or to nothing if r is nil. A clone
// does not inherit r.
func (s *Stream) RecordTo(r *Recorder) { s.recorder = r }

// Take returns the effects since it was last called, or nothing if there were
// none. They are valid until the stream next changes.
func (r *Recorder) Take() []byte {
	const maxKept = 64 << 10 // of a buffer, so that one large entry does not stay for ever
	if len(r.record) == 0 {
		return nil
	}
	r.begin(effectEnd)
	record := r.record
	*r = Recorder{}
	if cap(record) <= maxKept {
		r.record = record[:0]
	}
	return record
}

// AppendAdd appends the record of adding an entry and then removing the first few.
func AppendAdd(dst []byte, id ID, fields []string, removed int) []byte {
	r := Recorder{record: dst}
	r.add(id, fields)
	if removed > 0 {
		r.removeFirst(removed)
	}
	r.begin(effectEnd)
	return r.record
}

func (r *Recorder) begin(e effect)     { r.record = append(r.record, byte(e)) }
func (r *Recorder) putText(s string)   { r.record = snapshot.AppendText(r.record, s) }
func (r *Recorder) putInt(n int64)     { r.record = binary.AppendVarint(r.record, n) }
func (r *Recorder) putCount(count int) { r.record = binary.AppendUvarint(r.record, uint64(count)) }

func (r *Recorder) putID(id ID) {
	r.record = appendStep(r.record, r.id, id)
	r.id = id
}

func (r *Recorder) putTime(time int64) {
	r.putInt(time - r.time)
	r.time = time
}

func (r *Recorder) add(id ID, fields []string) {
	r.begin(effectAdd)
	r.putID(id)
	r.putCount(len(fields) / 2)
	for _, f := range fields {
		r.putText(f)
	}
}

func (r *Recorder) remove(id ID, isFirst bool) {
	if isFirst {
		r.removeFirst(1)
		return
	}
	r.begin(effectRemove)
	r.putID(id)
}

func (r *Recorder) removeFirst(n int) {
	if r.removed == 0 || r.removedEnd != len(r.record) {
		r.begin(effectRemoveFirst)
		r.removed = 0
		r.removedAt = len(r.record)
	}
	r.removed += n
	r.record = r.record[:r.removedAt]
	r.putCount(r.removed)
	r.removedEnd = len(r.record)
}

func (r *Recorder) setID(s *Stream) {
	r.begin(effectSetID)
	r.putID(s.last)
	r.record = AppendID(r.record, s.maxDeleted)
	r.putInt(s.added)
}

func (r *Recorder) selectGroup(g *Group) {
	if r.group != g {
		r.begin(effectGroup)
		r.putText(g.name)
		r.group, r.consumer = g, nil
	}
}

func (r *Recorder) createGroup(g *Group) {
	r.begin(effectCreateGroup)
	r.putText(g.name)
	r.group, r.consumer = g, nil
}

func (r *Recorder) destroyGroup(g *Group) {
	r.selectGroup(g)
	r.begin(effectDestroyGroup)
	r.group, r.consumer = nil, nil
}

func (r *Recorder) place(g *Group) {
	r.selectGroup(g)
	r.begin(effectPlace)
	r.putID(g.last)
	r.putInt(g.entriesRead)
}

// selectConsumer also stands for creating c, and for setting its times.
func (r *Recorder) selectConsumer(g *Group, c *Consumer) {
	r.selectGroup(g)
	if r.consumer != c || r.active != c.Active {
		r.begin(effectConsumer)
		r.putText(c.Name)
		r.putTime(c.Seen)
		r.putTime(c.Active)
		r.consumer, r.active = c, c.Active
	}
}

func (r *Recorder) deleteConsumer(g *Group, c *Consumer) {
	r.selectConsumer(g, c)
	r.begin(effectDeleteConsumer)
	r.consumer = nil
}

func (r *Recorder) assign(g *Group, id ID, d delivery) {
	r.selectConsumer(g, g.slots[d.owner])
	r.begin(effectAssign)
	r.putID(id)
	r.putTime(d.time)
	r.putInt(d.count)
}

func (r *Recorder) ack(g *Group, id ID) {
	r.selectGroup(g)
	r.begin(effectAck)
	r.putID(id)
}
