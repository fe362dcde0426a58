// Package streams is the kind of value that is a stream with its consumer groups.
//
// Each command is an operation whose Run makes its change to a [Value], with
// internal/streamcore. A bare stream calls Run under a lock of its own. An engine calls it on
// a draft and logs its effects, which Apply repeats on the value once they are safe.
//
//	streams.go            the value
//	edit.go               from Run to a record and its Apply
//	add.go, ops.go        the operations on entries
//	*_ops.go              those on groups
//	reader.go, local.go   reads, and this process's answers to them
//	wait.go, queue.go     blocking reads
//	member.go             what a Consumer needs of a group
//	stream.go, file.go    what a stream.Stream is; options.go has its settings
package streams

import (
	"errors"
	"fmt"
	"sync"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/snapshot"
	"github.com/footfall/footfall/internal/streamcore"
)

// Kind is this kind, for an engine.
var Kind = &engine.Kind{
	Letter: 'x', Name: "stream", Named: true,
	New:    func() engine.Value { return newValue() },
	Decode: decode,
}

// Package stream exports these under the same names.
var (
	ErrID          = errors.New("invalid ID")
	ErrOrder       = errors.New("ID out of order")
	ErrNoGroup     = errors.New("no such group")
	ErrGroupExists = errors.New("group already exists")
	ErrClosed      = errors.New("stream is closed")
)

// NoGroup returns the [ErrNoGroup] of a group.
func NoGroup(name string) error { return fmt.Errorf("stream: %w %.100q", ErrNoGroup, name) }

// Format is that of a whole stream's snapshot.
var Format = snapshot.Format{Name: "stream.Stream", Magic: "FFST", Version: 1}

// Encode appends a snapshot of c.
func Encode(b []byte, c *streamcore.Stream) []byte { return Format.Append(b, c.AppendBody) }

// Decode undoes [Encode].
func Decode(data []byte) (c *streamcore.Stream, err error) {
	err = Format.Decode(data, func(r *snapshot.Reader) { c = streamcore.ReadBody(r) })
	return c, err
}

// A Value is one stream, and the reads that wait on it.
type Value struct {
	engine.Plain
	core    *streamcore.Stream
	cloning sync.Mutex // readers may clone, but not two at once
	waiting waiting
}

func newValue() *Value { return &Value{core: new(streamcore.Stream)} }

// Len returns the number of entries.
func (v *Value) Len() int { return v.core.Len() }

// Empty implements [engine.Value]. As in Redis, a stream outlasts its entries.
func (v *Value) Empty() bool {
	c := v.core
	return c.EntriesAdded() == 0 && c.LastID() == streamcore.ID{} && len(c.Groups()) == 0
}

// Size implements [engine.Value].
func (v *Value) Size() int64 { return v.core.Weight() }

// Freeze implements [engine.Value].
func (v *Value) Freeze() engine.Frozen {
	frozen := v.clone((*streamcore.Stream).Clone)
	return func(emit func([]byte) error) error { return frozen.WritePieces(engine.PieceSize, emit) }
}

// Load implements [engine.Value].
func (v *Value) Load(piece []byte) error { return v.core.LoadPiece(piece) }

// LoadSnapshot implements [engine.Value].
func (v *Value) LoadSnapshot(data []byte) error {
	c, err := Decode(data)
	if err == nil {
		v.core = c
	}
	return err
}

// Clone implements [engine.Value].
func (v *Value) Clone() engine.Value { return &Value{core: v.clone((*streamcore.Stream).Clone)} }

func (v *Value) clone(how func(*streamcore.Stream) *streamcore.Stream) *streamcore.Stream {
	v.cloning.Lock()
	defer v.cloning.Unlock()
	return how(v.core)
}

// DraftLife implements [engine.Value]. A new draft copies every consumer, and its first
// trim with Acked passes over every pending entry.
func (v *Value) DraftLife() (ops int) {
	const opsPerMember = 8
	for _, g := range v.core.Groups() {
		ops += opsPerMember*(1+g.NumConsumers()) + g.NumPending()
	}
	return ops
}

// Expiring implements [engine.Value]. The waiting reads look again, and set their timers.
func (v *Value) Expiring() { v.waiting.wakeAll() }

// Drop implements [engine.Value].
func (v *Value) Drop() { v.waiting.dismissAll() }

func (v *Value) group(name string) (*streamcore.Group, error) {
	if g := v.core.Group(name); g != nil {
		return g, nil
	}
	return nil, NoGroup(name)
}

// GroupStats are how far behind a group is.
type GroupStats struct {
	Name     string
	Lag      int64 // entries not yet delivered, or streamcore.Unknown where Redis's is nil
	Pending  int
	OldestID streamcore.ID // the least that is pending, or 0-0
}

// Groups describes the groups in order of name, in time that grows only with their number.
func (v *Value) Groups() []GroupStats {
	var all []GroupStats
	for _, g := range v.core.Groups() {
		stats := GroupStats{Name: g.Name(), Lag: streamcore.Unknown, Pending: g.NumPending()}
		stats.OldestID, _ = g.PendingBounds()
		if lag, known := g.Lag(); known {
			stats.Lag = lag
		}
		all = append(all, stats)
	}
	return all
}
