package footfall

import (
	"context"
	"encoding"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/journal"
	"github.com/footfall/footfall/internal/snapshot"
)

// A logged is a value whose changes are logged first, and made once they are
// safe:
//
//	check the input ─ log a record ─ sync ─ change the contents ─ reply
//
// So a failed write has nothing to undo, and neither a read nor a repeat can see
// what is not yet safe. Reads go straight to the contents.
type logged struct {
	contents contents

	// Changes share the gate. A save holds it alone while it fixes its moment.
	gate     sync.RWMutex
	position uint64 // of the last record applied; they are applied one at a time
	dropped  bool   // from the DB, for being empty
}

// contents are the data of a [logged]. They do their own locking.
type contents interface {
	// WriteTo fixes its moment before it first calls its writer.
	io.WriterTo
	encoding.BinaryUnmarshaler

	// replay makes the change that a record describes. It leaves faults in the
	// record's encoding to r.
	replay(op opcode, r *snapshot.Reader) error

	count(*Stats)
}

// Contents may have these abilities too.
type (
	// An expirer frees all that has expired, as a store's Import does before it
	// returns. [DB.Compact] calls it.
	expirer interface {
		expire(ctx context.Context, now time.Time) error
	}

	// A sweeper starts freeing what has expired, unless another caller has, as
	// any read of a store does.
	sweeper interface{ sweep(now time.Time) }

	// An emptier is dropped from the DB when it holds nothing. Replaying its last
	// few records on empty contents must then leave them empty.
	emptier interface{ isEmpty() bool }
)

// unusedDate is for a read whose only purpose is to sweep.
var unusedDate = civil.Date{Year: 1, Month: time.January, Day: 1}

// An opcode is the first byte of a record. Files hold it, so it never changes.
type opcode byte

// unknown returns the error for an opcode that this release does not have.
func (op opcode) unknown() error { return fmt.Errorf("%w: a record has opcode %d", ErrVersion, op) }

func (v *logged) isEmpty() bool {
	e, ok := v.contents.(emptier)
	return ok && e.isEmpty()
}

func (v *logged) expire(ctx context.Context, now time.Time) error {
	if e, ok := v.contents.(expirer); ok {
		return e.expire(ctx, now)
	}
	return nil
}

func (v *logged) load(saved journal.Value) error {
	if saved.Base != nil {
		if err := v.contents.UnmarshalBinary(saved.Base); err != nil {
			return err
		}
	}
	r := new(snapshot.Reader)
	for _, record := range saved.Records {
		*r = *snapshot.NewReader(record)
		op := opcode(r.Byte())
		if !r.OK() {
			return r.Finish()
		}
		if err := v.contents.replay(op, r); err != nil {
			return refusedRecord(err)
		}
		if err := r.Finish(); err != nil {
			return err
		}
	}
	return nil
}

func (v *logged) save(s *journal.Saver, key string) error {
	return s.Save(key, func(w io.Writer) (uint64, error) {
		v.gate.Lock()
		position := v.position
		openGate := sync.OnceFunc(v.gate.Unlock)
		defer openGate()
		_, err := v.contents.WriteTo(announcedWriter{w, openGate})
		return position, err
	})
}

// An announcedWriter calls a function before each write.
type announcedWriter struct {
	io.Writer
	before func()
}

func (w announcedWriter) Write(b []byte) (int, error) {
	w.before()
	return w.Writer.Write(b)
}

func (v *logged) count(s *Stats) { v.contents.count(s) }

func (*logged) close() {}
