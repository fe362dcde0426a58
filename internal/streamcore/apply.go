package streamcore

import "github.com/footfall/footfall/internal/snapshot"

// Apply repeats the effects that a [Recorder] wrote down. It refuses any that
// the stream's state does not allow. After an error, s is of no use.
func (s *Stream) Apply(record []byte) error {
	a := applier{Reader: snapshot.NewReader(record), stream: s}
	for {
		e := effect(a.Byte())
		if e == effectEnd { // as it also is after a failure
			return a.Finish()
		}
		a.apply(e)
	}
}

// StartsRecord reports whether a record of effects can start with b.
func StartsRecord(b byte) bool { return effect(b) <= effectAck }

// An applier reads one record.
type applier struct {
	*snapshot.Reader
	stream *Stream
	scope
}

func (a *applier) readID() ID {
	a.id = step(a.id, a.Uvarint(), a.Uvarint())
	return a.id
}

func (a *applier) readTime() int64 {
	a.time += a.Varint()
	return a.time
}

func (a *applier) apply(e effect) {
	switch e {
	case effectAdd:
		a.add()
	case effectRemoveFirst:
		a.removeFirst()
	case effectRemove:
		id := a.readID()
		removed := a.stream.Remove(id)
		if !removed {
			a.Failf("entry %v is not there to remove", id)
		}
	case effectSetID:
		a.setID()
	case effectGroup:
		name := a.Text()
		a.enter(a.stream.Group(name), "group %.100q is missing", name)
	case effectCreateGroup:
		name := a.Text()
		a.enter(a.stream.CreateGroup(name, ID{}, Unknown), "group %.100q is created twice", name)
	case effectDestroyGroup, effectPlace, effectConsumer, effectAck:
		a.applyToGroup(e)
	case effectDeleteConsumer, effectAssign:
		a.applyToConsumer(e)
	default:
		a.Failf("unknown effect %d", e)
	}
}

// enter makes g the group of the effects to come, or if it is nil, fails.
func (a *applier) enter(g *Group, problem, name string) {
	a.group, a.consumer = g, nil
	if g == nil {
		a.Failf(problem, name)
	}
}

func (a *applier) add() {
	var few [slabFields]string
	id, fields := a.readID(), borrowFields(a.Reader, few[:0])
	if !a.stream.last.Less(id) {
		a.Failf("entry %v follows %v", id, a.stream.last)
	}
	if a.OK() {
		a.stream.Append(id, fields)
	}
}

func (a *applier) removeFirst() {
	n := a.Uvarint()
	if n > uint64(a.stream.length) {
		a.Failf("%d entries removed, of %d", n, a.stream.length)
		return
	}
	a.stream.RemoveFirst(int(n))
}

func (a *applier) setID() {
	o := SetID{Last: a.readID(), MaxDeleted: ReadID(a.Reader), EntriesAdded: ReadCount(a.Reader, 0)}
	a.stream.LoadID(a.Reader, o)
}

func (a *applier) applyToGroup(e effect) {
	g := a.group
	if g == nil {
		a.Failf("effect %d has no group", e)
		return
	}
	switch e {
	case effectDestroyGroup:
		a.stream.DestroyGroup(g.name)
		a.group, a.consumer = nil, nil
	case effectPlace:
		g.Place(a.readID(), ReadCount(a.Reader, Unknown))
	case effectConsumer:
		a.consumer = g.Touch(a.Text(), a.readTime())
		a.consumer.Active = a.readTime()
	case effectAck:
		id := a.readID()
		acked := g.Ack(id)
		if !acked {
			a.Failf("entry %v is not pending", id)
		}
	}
}

func (a *applier) applyToConsumer(e effect) {
	if a.consumer == nil {
		a.Failf("effect %d has no consumer", e)
		return
	}
	if e == effectDeleteConsumer {
		a.group.DeleteConsumer(a.consumer.Name)
		a.consumer = nil
		return
	}
	id := a.readID()
	if id == (ID{}) {
		a.Failf("0-0 is pending")
	}
	a.group.Assign(id, a.consumer, a.readTime(), ReadCount(a.Reader, 0))
}
