// Package journalv1 replays the records of a version 1 stream journal.
//
// Those records are calls, such as "claim these IDs if idle for a minute", so
// what a file means depends on the rules that answered them. This package
// therefore has its own copy of the rules for reading, claiming, deleting and
// counting lag, as they were when the files were written, and uses only
// streamcore's plain edits and its exact trim. Do not fix a rule here.
//
// docs/streams.md has the layouts.
package journalv1

import (
	"math"

	"github.com/footfall/footfall/internal/snapshot"
	"github.com/footfall/footfall/internal/streamcore"
)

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

// A Replay applies records to a stream, one after another.
type Replay struct {
	stream *streamcore.Stream

	// A record of 30 bytes can deliver every pending entry again. A run of such
	// records is held back here, and applied in one pass.
	held reread

	visits int // of pending entries by rereads, for tests to count
}

// New returns a Replay onto s.
func New(s *streamcore.Stream) *Replay { return &Replay{stream: s} }

// Record applies one record. After an error, the stream is of no use.
func (p *Replay) Record(data []byte) error {
	r := reader{snapshot.NewReader(data)}
	op := opcode(r.Byte())
	if op != opReadPending && op != opAdd {
		p.Flush()
	}
	switch op {
	case opAdd:
		p.add(r)
	case opTrim:
		p.stream.Trim(r.trim())
	case opDelete:
		policy := r.policy()
		for _, id := range r.ids() {
			deleteEntry(p.stream, id, policy)
		}
	case opSetID:
		p.stream.LoadID(r.Reader, streamcore.SetID{Last: r.id(), EntriesAdded: r.optionalCount(), MaxDeleted: r.id()})
	case opCreateGroup:
		p.createGroup(r)
	default:
		p.inGroup(op, r)
	}
	return r.Finish()
}

// Flush finishes the work of the records so far. Call it after the last.
func (p *Replay) Flush() {
	if p.held.times > 0 {
		p.visits += p.held.apply(p.stream)
		p.held = reread{}
	}
}

func (p *Replay) add(r reader) {
	id, fields, trim := r.id(), streamcore.ReadFields(r.Reader), r.trim()
	if last := p.stream.LastID(); !last.Less(id) {
		r.Failf("entry %v follows %v", id, last)
	}
	if !r.OK() {
		return
	}
	if trim.Strategy != streamcore.NoTrim || p.held.covers(id) {
		p.Flush()
	}
	p.stream.Append(id, fields)
	p.stream.Trim(trim)
}

func (p *Replay) createGroup(r reader) {
	name := r.Text()
	g := p.stream.CreateGroup(name, streamcore.ID{}, unknown)
	if g == nil {
		r.Failf("group %.100q is created twice", name)
		return
	}
	moveGroup(p.stream, g, r.id(), r.optionalCount())
}

// inGroup applies a record whose first argument is a group that exists.
func (p *Replay) inGroup(op opcode, r reader) {
	if op < opMoveGroup || op > opClaim {
		r.Failf("unknown opcode %d", op)
	}
	name := r.Text()
	s := p.stream
	g := s.Group(name)
	if g == nil {
		r.Failf("no group %.100q", name)
		return
	}
	switch op {
	case opMoveGroup:
		moveGroup(s, g, r.id(), r.optionalCount())
	case opDestroyGroup:
		s.DestroyGroup(name)
	case opCreateConsumer:
		g.CreateConsumer(r.Text(), r.Varint())
	case opDeleteConsumer:
		g.DeleteConsumer(r.Text())
	case opReadNew:
		readNew(s, g, r.consumer(g), r.limit(), r.flag())
	case opReadPending:
		p.hold(rereadCall{group: g, consumer: r.consumer(g), count: r.limit(), after: r.id()})
	case opAck:
		for _, id := range r.ids() {
			g.Ack(id)
		}
	case opAckDelete:
		policy := r.policy()
		for _, id := range r.ids() {
			acked := g.Ack(id)
			if acked {
				deleteEntry(s, id, policy)
			}
		}
	case opClaim:
		c := claim{
			consumer: r.consumer(g),
			minIdle:  r.Varint(), time: r.Varint(), retryCount: r.optionalCount(),
			force: r.flag(), justID: r.flag(), lastID: r.id(),
		}
		c.apply(s, g, r.ids())
	}
}

// hold adds call to the run that is held back, or starts a new run with it.
func (p *Replay) hold(call rereadCall) {
	if call != p.held.rereadCall {
		p.Flush()
	}
	p.held = reread{rereadCall: call, times: p.held.times + 1, at: call.consumer.Seen}
}

// A reader reads the arguments of a record.
type reader struct{ *snapshot.Reader }

func (r reader) id() streamcore.ID    { return streamcore.ReadID(r.Reader) }
func (r reader) count() int64         { return streamcore.ReadCount(r.Reader, 0) }
func (r reader) optionalCount() int64 { return streamcore.ReadCount(r.Reader, unknown) }
func (r reader) limit() int           { return int(min(r.count(), math.MaxInt)) }
func (r reader) flag() bool           { return r.choice(1) == 1 }

// consumer reads a name and the time of the call. It returns that consumer,
// created if need be, and seen at that time.
func (r reader) consumer(g *streamcore.Group) *streamcore.Consumer {
	return g.Touch(r.Text(), r.Varint())
}

// The policies and the strategies of trimming, by their numbers in a file.
var (
	policies   = []streamcore.Policy{streamcore.KeepRef, streamcore.DelRef, streamcore.Acked}
	strategies = []streamcore.Strategy{streamcore.NoTrim, streamcore.ByMaxLen, streamcore.ByMinID}
)

func (r reader) policy() streamcore.Policy { return policies[r.choice(len(policies)-1)] }

func (r reader) choice(most int) int {
	n := int(r.Byte())
	if n > most {
		r.Failf("choice %d is above %d", n, most)
		return 0
	}
	return n
}

func (r reader) ids() []streamcore.ID {
	const minIDSize = 2
	ids := make([]streamcore.ID, r.Count(minIDSize))
	for i := range ids {
		ids[i] = r.id()
	}
	return ids
}

func (r reader) trim() streamcore.Trim {
	t := streamcore.Trim{Strategy: strategies[r.choice(len(strategies)-1)], Thorough: true}
	switch t.Strategy {
	case streamcore.ByMaxLen:
		t.Policy, t.MaxLen = r.policy(), r.count()
	case streamcore.ByMinID:
		t.Policy, t.MinID = r.policy(), r.id()
	}
	return t
}
