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

// A Value is the buckets of every page. Hours and views have tables of their own, which
// stay empty unless a counter asks for them.
type Value struct {
	engine.Plain
	mu    sync.Mutex
	days  tallies // by date, and the total under totalKey
	hours tallies // by Hour
	views buckets.Table[viewCount]

	opened packingQueue
}

type tallies = buckets.Table[tally.Tally]

// totalKey is that of the zero Date.
const totalKey buckets.Key = 0

// A viewCount is the views of one page on one day.
type viewCount int64

func (n viewCount) Share() viewCount { return n }
func (viewCount) Size() int64        { return 0 }

// plus returns a sum that stops at the highest count.
func (n viewCount) plus(more viewCount) viewCount { return n + min(more, math.MaxInt64-n) }

// Len returns the number of sketches, for days, totals and hours together, in constant time.
func (v *Value) Len() int64 {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.days.Len() + v.hours.Len()
}

// Empty implements [engine.Value].
func (v *Value) Empty() bool { return v.Size() == 0 }

// Size implements [engine.Value].
func (v *Value) Size() int64 {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.days.Size() + v.hours.Size() + v.views.Size()
}

// NextExpiry implements [engine.Value].
func (v *Value) NextExpiry() engine.Deadline {
	return min(v.days.NextExpiry(), v.hours.NextExpiry(), v.views.NextExpiry())
}

// Expired implements [engine.Value].
func (v *Value) Expired(now engine.Deadline) engine.Op {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, expired := range []func(engine.Deadline) ([]string, int64){v.days.Expired, v.hours.Expired, v.views.Expired} {
		if pages, bytes := expired(now); len(pages) > 0 {
			return &free{Head: engine.Head{Freed: bytes}, until: now, pages: pages}
		}
	}
	return nil
}

// A view is a whole Value at one moment.
type view struct {
	days, hours *buckets.View[tally.Tally]
	views       *buckets.View[viewCount]
}

func (v *Value) view() view {
	v.mu.Lock()
	defer v.mu.Unlock()
	return view{v.days.View(&v.mu), v.hours.View(&v.mu), v.views.View(&v.mu)}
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

func save[T buckets.Value[T]](table *buckets.View[T], saver buckets.Saver, appendValue func(*T, []byte) []byte) error {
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

// Load implements [engine.Value].
func (v *Value) Load(piece []byte) error {
	r := snapshot.NewReader(piece)
	switch table := r.Byte(); table {
	case daysTable:
		v.days.Load(r, daysCodec)
	case hoursTable:
		v.hours.Load(r, hoursCodec)
	case viewsTable:
		v.views.Load(r, viewsCodec)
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
			v.days.LoadVersion1(r, daysCodec)
			v.loadVersion1Totals(r)
		} else {
			v.days.LoadVersion2(r, daysCodec)
		}
	})
}

func (v *Value) loadVersion1Totals(r *snapshot.Reader) {
	const minTotalSize, longAgo = 2, math.MinInt64
	for n := r.Count(minTotalSize); n > 0 && r.OK(); n-- {
		page := r.Text()
		total, made := v.days.Ensure(v.days.Edit(page, longAgo), totalKey, engine.Deadline(r.Varint()))
		if !made {
			r.Failf("the total of %.100q is repeated", page)
		}
		*total = tally.Read(r)
		v.days.Grow(total.Size())
	}
}
