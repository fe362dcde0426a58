package dump

import (
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/footfall/footfall/internal/streamcore"
)

// A Stream is a stream with its groups. Its entries travel in nodes, each a
// first ID and a listpack:
//
//	live, deleted, number of names, names..., 0
//	flags, ms, seq, values..., items                    with the node's names
//	flags, ms, seq, number of pairs, pairs..., items    with its own
//
// where ms and seq are distances from the first ID, and items counts what the
// entry has before it.
type Stream struct{ *streamcore.Stream }

const (
	entryDeleted   = 1
	entrySameNames = 2

	idSize      = 16
	nodeEntries = 100

	// A node names its fields once for all its entries. This bounds how many times
	// its own size they may come to; Redis's 100 entries to a node cannot reach it.
	maxNameGrowth = 256
)

func rawID(id streamcore.ID) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, id.Ms), id.Seq)
}

func (e *encoder) id(id streamcore.ID) {
	e.length(id.Ms)
	e.length(id.Seq)
}

func (s Stream) encode(e *encoder) {
	e.byte(typeStreamReleased)
	entries := s.Range(streamcore.ID{}, streamcore.MaxID, 0)
	e.count((len(entries) + nodeEntries - 1) / nodeEntries)
	for node := range slices.Chunk(entries, nodeEntries) {
		e.text(string(rawID(node[0].ID)))
		e.text(listpackOf(nodeItems(node)))
	}
	e.count(s.Len())
	e.id(s.LastID())
	e.id(s.FirstID())
	e.id(s.MaxDeletedID())
	e.length(uint64(s.EntriesAdded()))
	e.count(len(s.Groups()))
	for _, g := range s.Groups() {
		e.group(g)
	}
	e.producers(s.Producers())
}

func (e *encoder) producers(p *streamcore.Producers) {
	e.length(uint64(p.Duration))
	e.length(uint64(p.MaxSize))
	names := p.Names()
	e.count(len(names))
	for _, name := range names {
		e.text(name)
		e.count(len(p.Adds(name)))
		for _, add := range p.Adds(name) {
			e.text(add.Token)
			e.id(add.ID)
		}
	}
	e.length(uint64(p.Added))
	e.length(uint64(p.Duplicates))
}

// nodeItems gives the node no names, and each entry its own.
func nodeItems(entries []streamcore.Entry) []string {
	distance := func(to, from uint64) string { return strconv.FormatInt(int64(to-from), 10) }
	first := entries[0].ID
	items := []string{strconv.Itoa(len(entries)), "0", "0", "0"}
	for _, entry := range entries {
		start := len(items)
		items = append(items, "0", distance(entry.ID.Ms, first.Ms), distance(entry.ID.Seq, first.Seq))
		items = append(items, strconv.Itoa(len(entry.Fields)/2))
		items = append(items, entry.Fields...)
		items = append(items, strconv.Itoa(len(items)-start))
	}
	return items
}

func (e *encoder) group(g *streamcore.Group) {
	e.text(g.Name())
	e.id(g.LastID())
	e.length(uint64(g.EntriesRead()))
	pending := g.Pending(streamcore.PendingQuery{End: streamcore.MaxID}, 0)
	owned := map[string][]streamcore.ID{}
	var released []streamcore.ID
	e.count(len(pending))
	for _, p := range pending {
		e.out = append(e.out, rawID(p.ID)...)
		e.little(uint64(p.Time), 8)
		e.length(uint64(p.Deliveries))
		if p.Released {
			released = append(released, p.ID)
		} else {
			owned[p.Consumer] = append(owned[p.Consumer], p.ID)
		}
	}
	e.count(g.NumConsumers())
	for _, c := range g.Consumers() {
		e.text(c.Name)
		e.little(uint64(c.Seen), 8)
		e.little(uint64(c.Active), 8)
		e.rawIDs(owned[c.Name])
	}
	e.rawIDs(released)
}

func (e *encoder) rawIDs(ids []streamcore.ID) {
	e.count(len(ids))
	for _, id := range ids {
		e.out = append(e.out, rawID(id)...)
	}
}

func (d *decoder) id() streamcore.ID    { return streamcore.ID{Ms: d.length(), Seq: d.length()} }
func (d *decoder) rawID() streamcore.ID { return streamcore.ID{Ms: d.big(8), Seq: d.big(8)} }

func (d *decoder) stream(kind byte) Stream {
	s := Stream{new(streamcore.Stream)}
	for range d.counted() {
		key := decoder{rest: d.text()}
		d.require(len(key.rest) == idSize)
		d.node(s, key.rawID())
	}
	d.require(d.length() == uint64(s.Len()))
	state := streamcore.SetID{Last: d.id(), EntriesAdded: int64(s.Len())}
	if kind >= typeStreamCounted {
		d.id() // the first entry's
		state.MaxDeleted = d.id()
		state.EntriesAdded = int64(d.length())
	}
	d.require(state.EntriesAdded >= 0 && s.CheckSetID(state) == nil)
	if !d.failed {
		s.SetID(state)
	}
	for range d.counted() {
		d.group(s, kind)
	}
	if kind >= typeStreamIdempotent {
		d.producers(s.Producers())
	}
	return s
}

func (d *decoder) node(s Stream, first streamcore.ID) {
	items := d.listpack()
	budget := maxNameGrowth * totalSize(items)
	take := func(n int64) []string {
		if n < 0 || n > int64(len(items)) {
			d.require(false)
			return nil
		}
		taken := items[:n]
		items = items[n:]
		return taken
	}
	number := func() int64 {
		for _, item := range take(1) {
			return d.integer(item)
		}
		return 0
	}
	take(2) // the counts of live and deleted entries
	names := take(number())
	d.require(number() == 0)
	for len(items) > 0 && !d.failed {
		flags := number()
		id := streamcore.ID{Ms: first.Ms + uint64(number()), Seq: first.Seq + uint64(number())}
		var fields []string
		if flags&entrySameNames == 0 {
			fields = take(2 * number())
		} else {
			for i, value := range take(int64(len(names))) {
				fields = append(fields, names[i], value)
			}
		}
		take(1) // the count of items
		if flags&entryDeleted != 0 {
			continue
		}
		budget -= totalSize(fields)
		d.require(len(fields) > 0 && s.LastID().Less(id) && budget >= 0)
		if !d.failed {
			s.AppendAsRedis(id, fields)
		}
	}
}

func totalSize(items []string) (size int64) {
	for _, item := range items {
		size += int64(len(item)) + 1
	}
	return size
}

func (d *decoder) group(s Stream, kind byte) {
	name, last, entriesRead := d.text(), d.id(), int64(streamcore.Unknown)
	if kind >= typeStreamCounted {
		entriesRead = int64(d.length())
	}
	// In order of name, as Redis writes them, each group is cheap to add.
	groups := s.Groups()
	d.require(entriesRead >= streamcore.Unknown && (len(groups) == 0 || groups[len(groups)-1].Name() < name))
	if d.failed {
		return
	}
	g := s.CreateGroup(name, last, streamcore.Unknown)
	g.Place(last, entriesRead)

	unowned := map[streamcore.ID]streamcore.Pending{}
	for i := range d.counted() {
		p := streamcore.Pending{ID: d.rawID(), Time: int64(d.little(8)), Deliveries: int64(d.length())}
		unowned[p.ID] = p
		d.require(uint64(len(unowned)) == i+1 && p.Time >= 0 && p.Deliveries >= 0)
	}
	// assign reads a list of pending IDs, and gives them to a consumer.
	assign := func(owner *streamcore.Consumer) (ids []streamcore.ID) {
		for range d.counted() {
			p, ok := unowned[d.rawID()]
			d.require(ok)
			delete(unowned, p.ID)
			g.Assign(p.ID, owner, p.Time, p.Deliveries)
			ids = append(ids, p.ID)
		}
		return ids
	}
	unusedName := ""
	for range d.counted() {
		c := d.consumer(g, kind)
		assign(c)
		unusedName = max(unusedName, c.Name+"+")
	}
	if kind >= typeStreamReleased {
		// Only a pending entry can be released, so these pass through an owner.
		for _, id := range assign(g.Touch(unusedName, 0)) {
			g.Nack(id, streamcore.Nack{Mode: streamcore.NackFail, RetryCount: streamcore.Unknown})
		}
		g.DeleteConsumer(unusedName)
	}
	d.require(len(unowned) == 0)
}

func (d *decoder) consumer(g *streamcore.Group, kind byte) *streamcore.Consumer {
	name := d.text()
	d.require(g.Consumer(name) == nil)
	c := g.Touch(name, int64(d.little(8)))
	c.Active = c.Seen
	if kind >= typeStreamActive {
		c.Active = int64(d.little(8))
	}
	return c
}

func (d *decoder) producers(p *streamcore.Producers) {
	p.Configure(int64(d.length()), int64(d.length()))
	d.require(p.Duration > 0 && p.MaxSize > 0)
	for range d.counted() {
		name := d.text()
		for range d.counted() {
			p.Remember(name, d.text(), d.id())
		}
	}
	p.Added = int64(d.length())
	p.Duplicates = int64(d.length())
}
