// Package counters is the kind of value that is an integer, as INCRBY keeps one.
package counters

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/snapshot"
)

// Kind is this kind, for an engine.
var Kind = &engine.Kind{
	Letter: 'c',
	Name:   "counter",
	Named:  true,
	New:    func() engine.Value { return new(counter) },
	Decode: decode,
	Unpack: func(packed string) (engine.Value, error) {
		c := new(counter)
		return c, c.Load([]byte(packed))
	},
}

// ErrOverflow refuses an [Add] whose sum does not fit in an int64.
var ErrOverflow = errors.New("the counter would overflow")

// A counter is saved as a varint.
type counter struct {
	engine.Plain
	n      int64
	exists bool // a counter at zero does, as on Redis
}

func (c *counter) Empty() bool                  { return !c.exists }
func (c *counter) Size() int64                  { return binary.MaxVarintLen64 }
func (c *counter) Clone() engine.Value          { return new(*c) }
func (c *counter) Pack(b []byte) ([]byte, bool) { return binary.AppendVarint(b, c.n), true }

func (c *counter) Freeze() engine.Frozen {
	saved, _ := c.Pack(nil)
	return func(emit func([]byte) error) error { return emit(saved) }
}

func (c *counter) Load(piece []byte) error {
	r := snapshot.NewReader(piece)
	c.n, c.exists = r.Varint(), true
	return r.Finish()
}

// opStore is the one record: the counter's new value.
const opStore = 1

// Add is INCRBY. It makes a counter that is missing.
type Add struct {
	engine.Head
	N   int64
	Sum int64 // the result
}

// Repeats implements [engine.Op].
func (op *Add) Repeats(v engine.Value) bool {
	c := v.(*counter)
	op.Sum = c.n
	return c.exists && op.N == 0
}

// Prepare implements [engine.Op].
func (op *Add) Prepare(tx engine.Tx) error {
	n := latest(tx)
	op.Sum = n + op.N
	if op.Sum > n != (op.N > 0) {
		return fmt.Errorf("%w: %.100q is %d, and %d was to be added", ErrOverflow, op.Key.Name, n, op.N)
	}
	return nil
}

// latest returns the counter as the pending writes will leave it.
func latest(tx engine.Tx) int64 {
	v, pending := tx.Pending()
	for _, op := range slices.Backward(pending) {
		if add, ok := op.(*Add); ok {
			return add.Sum
		}
	}
	return v.(*counter).n
}

// AppendRecord implements [engine.Op].
func (op *Add) AppendRecord(b []byte) []byte { return binary.AppendVarint(append(b, opStore), op.Sum) }

// Apply implements [engine.Op].
func (op *Add) Apply(v engine.Value) error {
	*v.(*counter) = counter{n: op.Sum, exists: true}
	return nil
}

func decode(record []byte) (engine.Op, error) {
	r := snapshot.NewReader(record)
	if opcode := r.Byte(); opcode != opStore {
		return nil, engine.UnknownOpcode(opcode)
	}
	op := &Add{Sum: r.Varint()}
	return op, r.Finish()
}

// A Reader is a home, as this kind's reads need it.
type Reader interface {
	// Get is GET. A counter that is missing is zero.
	Get(ctx context.Context, key engine.Key) (int64, error)
}

// Local returns the Reader of an engine.
func Local(e *engine.Engine) Reader { return local{e} }

type local struct{ engine *engine.Engine }

func (l local) Get(ctx context.Context, key engine.Key) (n int64, err error) {
	err = engine.View(ctx, engine.Ref{Engine: l.engine, Key: key}, func(c *counter) error {
		n = c.n
		return nil
	})
	return n, err
}
