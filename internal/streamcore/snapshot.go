package streamcore

import (
	"encoding/binary"

	"github.com/footfall/footfall/internal/snapshot"
)

// The least that each kind of item takes in a snapshot, in bytes.
const (
	minPairSize     = 2
	minEntrySize    = 4
	minGroupSize    = 5
	minConsumerSize = 4
	minPendingSize  = 4
)

// AppendID appends id for [ReadID] to read.
func AppendID(b []byte, id ID) []byte {
	b = binary.AppendUvarint(b, id.Ms)
	return binary.AppendUvarint(b, id.Seq)
}

// ReadID reads what [AppendID] wrote.
func ReadID(r *snapshot.Reader) ID { return ID{r.Uvarint(), r.Uvarint()} }

// ReadCount reads a varint that must be at least least.
func ReadCount(r *snapshot.Reader, least int64) int64 {
	n := r.Varint()
	if n < least {
		r.Failf("count %d is below %d", n, least)
		return 0
	}
	return n
}

// ReadFields reads a count of pairs, at least 1, and each name and value.
func ReadFields(r *snapshot.Reader) []string {
	fields := make([]string, 2*r.Count(minPairSize))
	if len(fields) == 0 {
		r.Failf("an entry has no fields")
	}
	for i := range fields {
		fields[i] = r.Text()
	}
	return fields
}

// LoadID is [Stream.SetID] for arguments that came from r, which it fails if
// they do not fit the stream.
func (s *Stream) LoadID(r *snapshot.Reader, o SetID) {
	if err := s.CheckSetID(o); err != nil {
		r.Failf("last ID %v: %v", o.Last, err)
	}
	s.SetID(o)
}

// readStep reads what appendStep wrote, which must be above prev.
func readStep(r *snapshot.Reader, prev ID) ID {
	id := step(prev, r.Uvarint(), r.Uvarint())
	if !prev.Less(id) {
		r.Failf("ID %v follows %v", id, prev)
	}
	return id
}

// WriteBody writes the body of a snapshot, as docs/streams.md lays it out. It
// does not record where nodes end.
func (s *Stream) WriteBody(w *snapshot.Writer) {
	s.writeEntries(w)
	w.Buf = AppendID(w.Buf, s.last)
	w.Buf = AppendID(w.Buf, s.maxDeleted)
	w.Buf = binary.AppendVarint(w.Buf, s.added)
	w.Buf = binary.AppendUvarint(w.Buf, uint64(len(s.groups)))
	for _, g := range s.groups {
		g.writeTo(w)
	}
}

// AppendBody appends what [Stream.WriteBody] writes.
func (s *Stream) AppendBody(b []byte) []byte {
	w := snapshot.Writer{Buf: b}
	s.WriteBody(&w)
	return w.Buf
}

func (s *Stream) writeEntries(w *snapshot.Writer) {
	w.Buf = binary.AppendUvarint(w.Buf, uint64(s.length))
	var prev ID
	var names, fields []string
	for c := s.head; c.node != nil && w.Spill(); s.advance(&c) {
		fields = c.appendFields(fields[:0])
		b := appendStep(w.Buf, prev, c.id)
		if sameNames(names, fields) {
			b = append(b, 0)
		} else {
			b = binary.AppendUvarint(b, uint64(len(fields)/2))
			names = names[:0]
			for i := 0; i < len(fields); i += 2 {
				b = snapshot.AppendText(b, fields[i])
				names = append(names, fields[i])
			}
		}
		for i := 1; i < len(fields); i += 2 {
			b = snapshot.AppendText(b, fields[i])
		}
		w.Buf, prev = b, c.id
	}
}

func (g *Group) writeTo(w *snapshot.Writer) {
	w.Buf = snapshot.AppendText(w.Buf, g.name)
	w.Buf = AppendID(w.Buf, g.last)
	w.Buf = binary.AppendVarint(w.Buf, g.entriesRead)
	w.Buf = binary.AppendUvarint(w.Buf, uint64(len(g.consumers)))
	for _, c := range g.Consumers() {
		if !w.Spill() {
			return
		}
		w.Buf = snapshot.AppendText(w.Buf, c.Name)
		w.Buf = binary.AppendVarint(w.Buf, c.Seen)
		w.Buf = binary.AppendVarint(w.Buf, c.Active)
		g.writePending(w, c)
	}
}

func (g *Group) writePending(w *snapshot.Writer, c *Consumer) {
	w.Buf = binary.AppendUvarint(w.Buf, uint64(c.pending.len))
	var prev ID
	var prevTime int64
	for id := range c.pending.ascend(ID{}) {
		if !w.Spill() {
			return
		}
		d := g.pending.get(id)
		w.Buf = appendStep(w.Buf, prev, id)
		w.Buf = binary.AppendVarint(w.Buf, d.time-prevTime)
		w.Buf = binary.AppendVarint(w.Buf, d.count)
		prev, prevTime = id, d.time
	}
}

// ReadBody reads what [Stream.WriteBody] wrote. The result is of no use if r
// has failed.
func ReadBody(r *snapshot.Reader) *Stream {
	s := new(Stream)
	s.readEntries(r)
	s.LoadID(r, SetID{Last: ReadID(r), MaxDeleted: ReadID(r), EntriesAdded: ReadCount(r, 0)})
	for n := r.Count(minGroupSize); n > 0 && r.OK(); n-- {
		name := r.Text()
		if len(s.groups) > 0 && name <= s.groups[len(s.groups)-1].name {
			r.Failf("group %.100q is out of order", name)
			break
		}
		g := s.CreateGroup(name, ReadID(r), Unknown)
		g.entriesRead = ReadCount(r, Unknown) // XSETID can have left it above added
		g.readConsumers(r)
	}
	return s
}

func (s *Stream) readEntries(r *snapshot.Reader) {
	var fields []string
	for n := r.Count(minEntrySize); n > 0; n-- {
		id := readStep(r, s.last)
		pairs := r.Count(minPairSize)
		if pairs > 0 {
			fields = make([]string, 2*pairs)
			for i := range pairs {
				fields[2*i] = r.Text()
			}
		} else if fields == nil {
			r.Failf("entry %v has no fields", id)
		}
		for i := 1; i < len(fields); i += 2 {
			fields[i] = r.Text()
		}
		if !r.OK() {
			return
		}
		s.Append(id, fields)
		if s.tail.count == 1 {
			// Strings at one address compare at once, so a long name that the
			// input gives only once is not read again for every entry.
			for i, name := range s.tail.names {
				fields[2*i] = name
			}
		}
	}
}

func (g *Group) readConsumers(r *snapshot.Reader) {
	for n := r.Count(minConsumerSize); n > 0 && r.OK(); n-- {
		name := r.Text()
		if g.consumers[name] != nil {
			r.Failf("consumer %.100q is repeated", name)
		}
		c := g.Touch(name, r.Varint())
		c.Active = r.Varint()
		g.readPending(r, c)
	}
}

func (g *Group) readPending(r *snapshot.Reader, c *Consumer) {
	var id ID
	var time int64
	for n := r.Count(minPendingSize); n > 0 && r.OK(); n-- {
		id = readStep(r, id)
		time += r.Varint()
		if g.pending.get(id) != nil {
			r.Failf("entry %v is pending twice", id)
		}
		g.Assign(id, c, time, ReadCount(r, 0))
	}
}
