package streamcore

import (
	"encoding/binary"
	"strings"
	"unsafe"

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
	fields := borrowFields(r, nil)
	for i := range fields {
		fields[i] = strings.Clone(fields[i])
	}
	return fields
}

// borrowFields is [ReadFields] with [borrowText], appending to dst.
func borrowFields(r *snapshot.Reader, dst []string) []string {
	pairs := r.Count(minPairSize)
	if pairs == 0 {
		r.Failf("an entry has no fields")
	}
	for range 2 * pairs {
		dst = append(dst, borrowText(r))
	}
	return dst
}

// borrowText reads a text that shares the memory of r's input, and so must not be kept.
// [Stream.Append] copies it, and a copy here would be as much garbage as there is data.
func borrowText(r *snapshot.Reader) string {
	b := r.Bytes()
	return unsafe.String(unsafe.SliceData(b), len(b))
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
	var entries entryWriter
	for c := s.head; c.node != nil && w.Spill(); s.advance(&c) {
		w.Buf = entries.append(w.Buf, &c)
	}
}

// An entryWriter writes a list of entries, each relative to the one before.
type entryWriter struct {
	prev          ID
	names, fields []string
}

func (w *entryWriter) append(b []byte, c *cursor) []byte {
	w.fields = c.appendFields(w.fields[:0])
	b = appendStep(b, w.prev, c.id)
	w.prev = c.id
	if sameNames(w.names, w.fields) {
		b = append(b, 0)
	} else {
		b = binary.AppendUvarint(b, uint64(len(w.fields)/2))
		w.names = w.names[:0]
		for i := 0; i < len(w.fields); i += 2 {
			b = snapshot.AppendText(b, w.fields[i])
			w.names = append(w.names, w.fields[i])
		}
	}
	for i := 1; i < len(w.fields); i += 2 {
		b = snapshot.AppendText(b, w.fields[i])
	}
	return b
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
	var list pendingList
	for id := range c.pending.ascend(ID{}) {
		if !w.Spill() {
			return
		}
		w.Buf = list.append(w.Buf, id, g.pending.get(id))
	}
}

// A pendingList writes or reads pending entries, each relative to the one before.
type pendingList struct {
	id   ID
	time int64
}

func (l *pendingList) append(b []byte, id ID, d *delivery) []byte {
	b = appendStep(b, l.id, id)
	b = binary.AppendVarint(b, d.time-l.time)
	l.id, l.time = id, d.time
	return binary.AppendVarint(b, d.count)
}

// read makes the next entry pending with c.
func (l *pendingList) read(r *snapshot.Reader, g *Group, c *Consumer) {
	l.id = readStep(r, l.id)
	l.time += r.Varint()
	if g.pending.get(l.id) != nil {
		r.Failf("entry %v is pending twice", l.id)
	}
	g.Assign(l.id, c, l.time, ReadCount(r, 0))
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
	var entries entryReader
	for n := r.Count(minEntrySize); n > 0 && r.OK(); n-- {
		entries.read(r, s)
	}
}

// An entryReader reads what an entryWriter wrote, from one input.
type entryReader struct {
	prev   ID
	fields []string
}

// read adds the next entry to s.
func (e *entryReader) read(r *snapshot.Reader, s *Stream) {
	id := readStep(r, e.prev)
	if !s.last.Less(id) {
		r.Failf("entry %v follows %v", id, s.last)
	}
	e.prev = id
	if pairs := r.Count(minPairSize); pairs > 0 {
		e.fields = e.fields[:0]
		for range pairs {
			e.fields = append(e.fields, borrowText(r), "")
		}
	} else if e.fields == nil {
		r.Failf("entry %v has no fields", id)
	}
	for i := 1; i < len(e.fields); i += 2 {
		e.fields[i] = borrowText(r)
	}
	if !r.OK() {
		return
	}
	s.Append(id, e.fields)
	if s.tail.count == 1 {
		// Strings at one address compare at once, so a long name that the
		// input gives only once is not read again for every entry.
		for i, name := range s.tail.names {
			e.fields[2*i] = name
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
	var list pendingList
	for n := r.Count(minPendingSize); n > 0 && r.OK(); n-- {
		list.read(r, g, c)
	}
}
