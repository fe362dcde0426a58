package footfall

import (
	"cmp"
	"context"
	"encoding"
	"fmt"
	"io"
	"iter"
	"sync"
	"time"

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
	position uint64 // of the last record applied; the journal applies one at a time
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

	// An emptier is dropped from the DB when it holds nothing. Replaying its last
	// few records on empty contents must then leave them empty.
	emptier interface{ isEmpty() bool }
)

// An opcode is the first byte of a record. Files hold it, so it never changes.
type opcode byte

// unknown returns the error for an opcode that this release does not have.
func (op opcode) unknown() error { return fmt.Errorf("%w: a record has opcode %d", ErrVersion, op) }

// A change is a write that has been checked, and is yet to be made.
type change struct {
	key    string
	op     opcode
	encode func([]byte) []byte // appends the rest of the record
	freed  int                 // as in journal.Record
}

// view returns the contents of a key to read. They are empty if it has none.
func view[C any](ctx context.Context, db *DB, key string) (*C, error) {
	if err := db.check(ctx); err != nil {
		return nil, err
	}
	if v := db.find(key); v != nil {
		return any(v.(*logged).contents).(*C), nil
	}
	return new(C), nil
}

// walk is view for a read that yields, which starts when its loop does.
func walk[C, T any](ctx context.Context, db *DB, key string, read func(*C) iter.Seq2[T, error]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		from, err := view[C](ctx, db, key)
		if err != nil {
			var none T
			yield(none, err)
			return
		}
		read(from)(yield)
	}
}

// write logs c, and then calls apply, which must do just what replaying c does.
// By then the write cannot be cancelled, so apply gets a context that never ends.
func write[C contents, R any](ctx context.Context, db *DB, c change, apply func(context.Context, C) (R, error)) (R, error) {
	var result R
	var refusal error
	if err := db.check(ctx); err != nil {
		return result, err
	}
	err := db.commit(c, func(v *logged) { result, refusal = apply(context.Background(), v.contents.(C)) })
	return result, cmp.Or(db.explain(err), refusal)
}

// writeOnly is write for a change that has no result.
func writeOnly[C contents](ctx context.Context, db *DB, c change, apply func(context.Context, C) error) error {
	_, err := write(ctx, db, c, func(ctx context.Context, to C) (struct{}, error) { return struct{}{}, apply(ctx, to) })
	return err
}

// typicalRecord is enough bytes for most records.
const typicalRecord = 64

func (db *DB) commit(c change, apply func(*logged)) error {
	if db.inMemory {
		// Only a backup needs records. One that starts now waits at the gate.
		v := db.enter(c.key)
		direct := db.backups.Load() == 0
		if direct {
			apply(v)
		}
		db.leave(c.key, v)
		if direct {
			return nil
		}
	}
	data := append(make([]byte, 0, typicalRecord), byte(c.op))
	record := journal.Record{Key: c.key, Data: c.encode(data), Freed: int64(c.freed)}
	return db.log.Commit(record, func(position uint64) {
		v := db.enter(record.Key)
		apply(v)
		v.position = position
		db.leave(record.Key, v)
	})
}

// enter returns the value of a key, ready for a change.
func (db *DB) enter(key string) *logged {
	for {
		v := db.ensure(key).(*logged)
		v.gate.RLock()
		if !v.dropped {
			return v
		}
		v.gate.RUnlock()
	}
}

// leave ends what enter began.
func (db *DB) leave(key string, v *logged) {
	v.gate.RUnlock()
	db.dropIfEmpty(key, v)
}

func (db *DB) dropIfEmpty(key string, candidate value) {
	v, isLogged := candidate.(*logged)
	if !isLogged || !v.isEmpty() {
		return
	}
	v.gate.Lock()
	defer v.gate.Unlock()
	if v.isEmpty() {
		v.dropped = true
		db.values.CompareAndDelete(key, v)
	}
}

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
