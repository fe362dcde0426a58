// Package visitors is the kind of value that holds the visitors of each page: for each day
// and for all time, and if asked for, for each hour, with each day's views.
package visitors

import (
	"encoding/binary"
	"math"
	"sync"

	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/snapshot"
	"github.com/footfall/footfall/internal/tally"
)

// Kind is this kind, for an engine.
var Kind = &engine.Kind{
	Letter: 'v',
	Name:   "visitors",
	Shared: true,
	New:    func() engine.Value { return new(Value) },
	Decode: decode,
}

// A Value is the buckets of every page.
type Value struct {
	engine.Plain
	shards  buckets.Shards[tables, *tables]
	packing packingQueue
}

// Len returns the number of sketches, for days, totals and hours together, in constant time.
func (v *Value) Len() int64 { return v.shards.Len() }

// Empty implements [engine.Value].
func (v *Value) Empty() bool { return v.shards.Empty() }

// Size implements [engine.Value].
func (v *Value) Size() int64 { return v.shards.Size() }

// NextExpiry implements [engine.Value].
func (v *Value) NextExpiry() engine.Deadline { return v.shards.NextExpiry() }

// Expired implements [engine.Value].
func (v *Value) Expired(now engine.Deadline) engine.Op {
	pages, bytes := v.shards.Expired(now)
	if len(pages) == 0 {
		return nil
	}
	return &free{Head: engine.Head{Freed: bytes}, until: now, pages: pages}
}

// A view is a whole Value at one moment.
type view struct {
	days, hours buckets.Views[tally.Tally]
	views       buckets.Views[viewCount]
}

func (v *Value) view() (w view) {
	for s := range v.shards.AtOnce {
		w.days = append(w.days, s.Content.days.View(s))
		// A view of an empty table would yield nothing.
		if s.Content.hours.Len() > 0 {
			w.hours = append(w.hours, s.Content.hours.View(s))
		}
		if s.Content.views.Len() > 0 {
			w.views = append(w.views, s.Content.views.View(s))
		}
	}
	return w
}

func (w view) close() {
	w.days.Close()
	w.hours.Close()
	w.views.Close()
}

// Each piece starts with one of these.
const (
	daysTable  = 0
	hoursTable = 1
	viewsTable = 2
)

// Freeze implements [engine.Value].
func (v *Value) Freeze() engine.Frozen {
	w := v.view()
	return func(emit func([]byte) error) error {
		defer w.close()
		if err := save(w.days, buckets.Saver{Table: daysTable, Emit: emit}, (*tally.Tally).Append); err != nil {
			return err
		}
		if err := save(w.hours, buckets.Saver{Table: hoursTable, Emit: emit}, (*tally.Tally).Append); err != nil {
			return err
		}
		return save(w.views, buckets.Saver{Table: viewsTable, Emit: emit}, (*viewCount).append)
	}
}

func save[T buckets.Value[T]](table buckets.Views[T], saver buckets.Saver, appendValue func(*T, []byte) []byte) error {
	for page, list := range table.All {
		for i := range list {
			err := saver.Add(page, list[i].Key, list[i].Expires, func(b []byte) []byte { return appendValue(&list[i].Value, b) })
			if err != nil {
				return err
			}
		}
	}
	return saver.Flush()
}

func (n *viewCount) append(b []byte) []byte { return binary.AppendUvarint(b, uint64(*n)) }

func readViewCount(r *snapshot.Reader) viewCount {
	n := r.Uvarint()
	if n > math.MaxInt64 {
		r.Failf("%d views are too many", n)
	}
	return viewCount(n)
}

var (
	daysCodec  = buckets.Codec[tally.Tally]{IsKey: func(k buckets.Key) bool { return k == totalKey || k.IsDate() }, Read: tally.Read}
	hoursCodec = buckets.Codec[tally.Tally]{IsKey: func(buckets.Key) bool { return true }, Read: tally.Read}
	viewsCodec = buckets.Codec[viewCount]{IsKey: buckets.Key.IsDate, Read: readViewCount}
)

// into returns one table of every shard, for a load to fill.
func into[T buckets.Value[T]](v *Value, table func(*tables) *buckets.Table[T]) buckets.Tables[T] {
	return func(page string) (*buckets.Table[T], sync.Locker) {
		s := v.shards.Lock(page)
		return table(&s.Content), s
	}
}

// Load implements [engine.Value].
func (v *Value) Load(piece []byte) error {
	r := snapshot.NewReader(piece)
	switch table := r.Byte(); table {
	case daysTable:
		into(v, daysOf).Load(r, daysCodec)
	case hoursTable:
		into(v, hoursOf).Load(r, hoursCodec)
	case viewsTable:
		into(v, viewsOf).Load(r, viewsCodec)
	default:
		r.Failf("a piece is of table %d", table)
	}
	return r.Finish()
}

// oldFormat is that of the snapshots that are no longer written.
var oldFormat = snapshot.Format{Name: "uv.MemoryStore", Magic: "FFUV", Version: 2}

// LoadSnapshot implements [engine.Value].
func (v *Value) LoadSnapshot(data []byte) error {
	return oldFormat.Decode(data, func(r *snapshot.Reader) {
		if r.Version() == 1 {
			into(v, daysOf).LoadVersion1(r, daysCodec)
			v.loadVersion1Totals(r)
		} else {
			into(v, daysOf).LoadVersion2(r, daysCodec)
		}
	})
}

func (v *Value) loadVersion1Totals(r *snapshot.Reader) {
	const minTotalSize, longAgo = 2, math.MinInt64
	for n := r.Count(minTotalSize); n > 0 && r.OK(); n-- {
		page := r.Text()
		days, lock := into(v, daysOf)(page)
		total, made := days.Ensure(days.Edit(page, longAgo), totalKey, engine.Deadline(r.Varint()))
		if !made {
			r.Failf("the total of %.100q is repeated", page)
		}
		*total = tally.Read(r)
		days.Grow(total.Size())
		lock.Unlock()
	}
}
