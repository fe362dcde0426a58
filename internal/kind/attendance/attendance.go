// Package attendance is the kind of value that holds who came to each scope on each day.
package attendance

import (
	"sync"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/snapshot"
)

// Kind is this kind, for an engine.
var Kind = &engine.Kind{
	Letter: 'a',
	Name:   "attendance",
	Shared: true,
	New:    func() engine.Value { return new(Value) },
	Decode: decode,
}

// A Value is the days of every scope.
type Value struct {
	engine.Plain
	shards buckets.Shards[table, *table]
}

// A table is the days of one shard's scopes.
type table = buckets.Table[users]

// Len returns the number of days, of all scopes together, in constant time.
func (v *Value) Len() int64 { return v.shards.Len() }

// Empty implements [engine.Value].
func (v *Value) Empty() bool { return v.shards.Empty() }

// Size implements [engine.Value].
func (v *Value) Size() int64 { return v.shards.Size() }

// NextExpiry implements [engine.Value].
func (v *Value) NextExpiry() engine.Deadline { return v.shards.NextExpiry() }

// Expired implements [engine.Value].
func (v *Value) Expired(now engine.Deadline) engine.Op {
	scopes, bytes := v.shards.Expired(now)
	if len(scopes) == 0 {
		return nil
	}
	return &free{Head: engine.Head{Freed: bytes}, until: now, scopes: scopes}
}

func (v *Value) view() (views buckets.Views[users]) {
	for s := range v.shards.AtOnce {
		views = append(views, s.Content.View(s))
	}
	return views
}

// tables are what a load fills.
func (v *Value) tables() buckets.Tables[users] {
	return func(scope string) (*table, sync.Locker) {
		s := v.shards.Lock(scope)
		return &s.Content, s
	}
}

// daysTable starts each piece. There is no other table.
const daysTable = 0

// Freeze implements [engine.Value]. Each part of a day is saved by itself.
func (v *Value) Freeze() engine.Frozen {
	view := v.view()
	return func(emit func([]byte) error) error {
		defer view.Close()
		saver := buckets.Saver{Table: daysTable, Emit: emit}
		var w bitmapWriter
		for scope, days := range view.All {
			for _, day := range days {
				for _, p := range day.Value {
					err := saver.Add(scope, day.Key, day.Expires, func(b []byte) []byte { return w.append(b, p.bits) })
					if err != nil {
						return err
					}
				}
			}
		}
		return saver.Flush()
	}
}

var codec = buckets.Codec[users]{
	IsKey: buckets.Key.IsDate,
	Read:  func(r *snapshot.Reader) users { return split(readBitmap(r)) },
	Join:  (*users).join,
}

// Load implements [engine.Value].
func (v *Value) Load(piece []byte) error {
	r := snapshot.NewReader(piece)
	if table := r.Byte(); table != daysTable {
		r.Failf("a piece is of table %d", table)
	}
	v.tables().Load(r, codec)
	return r.Finish()
}

// oldFormat is that of the snapshots that are no longer written.
var oldFormat = snapshot.Format{Name: "streak.MemoryAttendanceStore", Magic: "FFAT", Version: 2}

// LoadSnapshot implements [engine.Value].
func (v *Value) LoadSnapshot(data []byte) error {
	return oldFormat.Decode(data, func(r *snapshot.Reader) {
		if r.Version() == 1 {
			v.tables().LoadVersion1(r, codec)
		} else {
			v.tables().LoadVersion2(r, codec)
		}
	})
}

// A bitmapWriter appends the snapshots of bitmaps, each as a text.
type bitmapWriter struct{ scratch []byte }

func (w *bitmapWriter) append(b []byte, bits *bitmap.Bitmap) []byte {
	w.scratch, _ = bits.AppendBinary(w.scratch[:0]) // it cannot fail
	return snapshot.AppendText(b, w.scratch)
}

func readBitmap(r *snapshot.Reader) *bitmap.Bitmap {
	bits := new(bitmap.Bitmap)
	if err := bits.UnmarshalBinary(r.Bytes()); err != nil {
		r.Failf("%v", err)
	}
	return bits
}
