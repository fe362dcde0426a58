package visitors

import (
	"encoding/binary"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/hllcore"
	"github.com/footfall/footfall/internal/snapshot"
	"github.com/footfall/footfall/internal/tally"
)

// Visit is PFADD of some visitors to a page's day and to its total. A bucket that has expired
// by Head.Now starts afresh. Each keeps the later of its own expiry and the one given, which
// is after Head.Now and may be Never.
type Visit struct {
	engine.Head
	Page string
	Date civil.Date

	// Visitors are one or more IDs, from [Visit.SetVisitors]. A record has only their hashes.
	Visitors []string
	hashes   []uint64

	// Those two start here, as most visits have one visitor.
	oneVisitor [1]string
	oneHash    [1]uint64

	DayExpires, TotalExpires engine.Deadline

	// With Views, the page's views on Date go up by len(Visitors). They expire as the day does.
	Views bool

	// With InHour, the visitors are added to the page's Hour too.
	InHour      bool
	Hour        Hour
	HourExpires engine.Deadline
}

// SetVisitors keeps a copy of some IDs, in the room that op already has.
func (op *Visit) SetVisitors(ids []string) {
	if op.Visitors == nil {
		op.Visitors, op.hashes = op.oneVisitor[:], op.oneHash[:]
	}
	op.Visitors = append(op.Visitors[:0], ids...)
	op.hashes = op.hashes[:0]
	for _, id := range ids {
		op.hashes = append(op.hashes, hllcore.Hash(id))
	}
}

// Repeats implements [engine.Op].
func (op *Visit) Repeats(value engine.Value) bool {
	if op.Views {
		return false
	}
	s := value.(*Value).shards.Find(op.Page)
	if s == nil {
		return false
	}
	defer s.Unlock()
	days := s.Content.days.Get(op.Page)
	return op.isIn(days, buckets.DateKey(op.Date), op.DayExpires) &&
		op.isIn(days, totalKey, op.TotalExpires) &&
		(!op.InHour || op.isIn(s.Content.hours.Get(op.Page), buckets.Key(op.Hour), op.HourExpires))
}

// isIn reports whether a bucket has op's visitors, and is kept until expires.
func (op *Visit) isIn(list buckets.List[tally.Tally], key buckets.Key, expires engine.Deadline) bool {
	b := list.Find(key, op.Now)
	if b == nil || b.Expires < expires {
		return false
	}
	for _, hash := range op.hashes {
		if !b.Value.Holds(hash) {
			return false
		}
	}
	return true
}

// Apply implements [engine.Op].
func (op *Visit) Apply(value engine.Value) error {
	v := value.(*Value)
	date := buckets.DateKey(op.Date)
	v.packSome(date)

	s := v.shards.Lock(op.Page)
	defer s.Unlock()
	t := &s.Content
	page := t.days.Edit(op.Page, op.Now)
	opened := op.addTo(&t.days, page, totalKey, op.TotalExpires)
	opened = op.addTo(&t.days, page, date, op.DayExpires) || opened
	if op.InHour {
		opened = op.addTo(&t.hours, t.hours.Edit(op.Page, op.Now), buckets.Key(op.Hour), op.HourExpires) || opened
	}
	if opened {
		v.noteOpened(t, op.Page)
	}
	if op.Views {
		views, _ := t.views.Ensure(t.views.Edit(op.Page, op.Now), date, op.DayExpires)
		*views = views.plus(viewCount(len(op.hashes)))
	}
	return nil
}

// addTo adds op's visitors to one bucket, and reports whether that opened its tally. When a
// page gains a day or an hour, its others are taken to be over, and are packed.
func (op *Visit) addTo(table *tallies, page *buckets.Row[tally.Tally], key buckets.Key, expires engine.Deadline) (opened bool) {
	visitors, made := table.Ensure(page, key, expires)
	if made {
		pack(table, page.List.Range(totalKey+1, buckets.LastKey))
	}
	wasOpen, before := visitors.IsOpen(), visitors.Size()
	for _, hash := range op.hashes {
		visitors.Add(hash)
	}
	table.Grow(visitors.Size() - before)
	return !wasOpen && visitors.IsOpen()
}

// Forget removes all of a page: its days, total, hours and views. It is never in a batch.
type Forget struct {
	engine.Head
	Page string
}

func (op *Forget) size(value engine.Value) int64 {
	s := value.(*Value).shards.Find(op.Page)
	if s == nil {
		return 0
	}
	defer s.Unlock()
	t := &s.Content
	return t.days.SizeOf(op.Page) + t.hours.SizeOf(op.Page) + t.views.SizeOf(op.Page)
}

// Repeats implements [engine.Op].
func (op *Forget) Repeats(value engine.Value) bool { return op.size(value) == 0 }

// Prepare implements [engine.Op].
func (op *Forget) Prepare(tx engine.Tx) error {
	op.Freed = op.size(tx.Safe())
	return nil
}

// AppendRecord implements [engine.Op].
func (op *Forget) AppendRecord(b []byte) []byte {
	return snapshot.AppendText(append(b, opForget), op.Page)
}

// Apply implements [engine.Op].
func (op *Forget) Apply(value engine.Value) error {
	v := value.(*Value)
	v.packing.mu.Lock() // so the day cannot turn, and move the page's name
	defer v.packing.mu.Unlock()
	for _, pages := range v.packing.due {
		delete(pages, op.Page)
	}
	s := v.shards.Find(op.Page)
	if s == nil {
		return nil
	}
	defer s.Unlock()
	s.Content.free(op.Page, engine.Never)
	delete(s.Content.opened, op.Page)
	return nil
}

// free is [tables.free] for some pages.
type free struct {
	engine.Head
	until engine.Deadline
	pages []string
}

func (op *free) AppendRecord(b []byte) []byte {
	return buckets.AppendNames(binary.AppendVarint(append(b, opFree), int64(op.until)), op.pages)
}

func (op *free) Apply(value engine.Value) error {
	for _, page := range op.pages {
		if s := value.(*Value).shards.Find(page); s != nil {
			s.Content.free(page, op.until)
			s.Unlock()
		}
	}
	return nil
}

// A Part says which of a page's buckets an [Item] is. Records hold it.
type Part byte

// The parts.
const (
	OfTotal Part = 0
	OfDay   Part = 1
	OfHour  Part = 2
	OfViews Part = 3
)

// An Item is one bucket of one page.
type Item struct {
	Page    string
	Part    Part
	Date    civil.Date // valid for OfDay and OfViews, and otherwise zero
	Hour    Hour       // for OfHour
	Expires engine.Deadline

	// Visitors are for all but OfViews. From an engine they keep what makes small counts
	// exact. For Redis, see [tally.FromRedis] and [tally.Tally.AppendRedis].
	Visitors tally.Tally
	Views    int64 // for OfViews; not negative
}

// Import merges buckets, so that doing it again changes nothing: visitors as PFMERGE does, and
// views by keeping the greater count. A bucket keeps the later of the two expiries. An item
// that has expired by Head.Now is skipped, and a day is not added to its page's total. Import
// leaves the items as they are, and is never in a batch.
type Import struct {
	engine.Head
	Items []Item
}

// Apply implements [engine.Op].
func (op *Import) Apply(value engine.Value) error {
	for i := range op.Items {
		if item := &op.Items[i]; item.Expires > op.Now {
			value.(*Value).merge(item, op.Now)
		}
	}
	return nil
}

func (v *Value) merge(item *Item, now engine.Deadline) {
	s := v.shards.Lock(item.Page)
	defer s.Unlock()
	t := &s.Content
	table, key := &t.days, buckets.DateKey(item.Date)
	switch item.Part {
	case OfViews:
		views, _ := t.views.Ensure(t.views.Edit(item.Page, now), key, item.Expires)
		*views = max(*views, viewCount(item.Views))
		return
	case OfHour:
		table, key = &t.hours, buckets.Key(item.Hour)
	}
	visitors, _ := table.Ensure(table.Edit(item.Page, now), key, item.Expires)
	before := visitors.Size()
	visitors.Merge(&item.Visitors)
	table.Grow(visitors.Size() - before)
}
