package footfall

import (
	"cmp"
	"context"
	"iter"
	"sync"
	"time"

	"github.com/footfall/footfall/internal/hllcore"
	"github.com/footfall/footfall/internal/journal"
)

// A change is a write that has been checked, and is yet to be made.
type change struct {
	key    string
	op     opcode
	encode func([]byte) []byte // appends the rest of the record
	freed  int                 // as in journal.Record
	now    time.Time           // by which it frees what has expired, if it does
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

// settled returns the contents of a key, in which a write can look for its own
// effect. All of them are safe, so one that finds it there need not be logged.
// It is nil if there is no such saving to make, or if the write cannot start.
func settled[C any](ctx context.Context, db *DB, key string) *C {
	if db.check(ctx) != nil || db.inMemory {
		return nil
	}
	if v := db.find(key); v != nil {
		return any(v.(*logged).contents).(*C)
	}
	return nil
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

const (
	// typicalRecord is enough bytes for most records.
	typicalRecord = 64

	// largeRecord is the size from which applying a record can take longer than
	// a sync.
	largeRecord = 64 << 10
)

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
	db.sweepAhead(c)
	data := append(make([]byte, 0, typicalRecord), byte(c.op))
	record := journal.Record{Key: c.key, Data: c.encode(data), Freed: int64(c.freed)}
	if len(record.Data) >= largeRecord {
		return db.commitLarge(record, apply)
	}
	turn := db.turnOf(record.Key)
	turn.RLock()
	defer turn.RUnlock()
	return db.log.Commit(record, func(position uint64) {
		v := db.enter(record.Key)
		apply(v)
		v.position = position
		db.leave(record.Key, v)
	})
}

// commitLarge applies its record beside the journal, which would otherwise hold
// every other write up. It has its key's turn alone, so no later record can
// overtake it. It enters the value before the journal moves on, so no save can
// miss it.
func (db *DB) commitLarge(record journal.Record, apply func(*logged)) error {
	turn := db.turnOf(record.Key)
	turn.Lock()
	defer turn.Unlock()

	// On a goroutine of its own, since Commit may wait for a save of this value.
	var applying sync.WaitGroup
	defer applying.Wait()
	return db.log.Commit(record, func(position uint64) {
		v := db.enter(record.Key)
		applying.Go(func() {
			apply(v)
			v.position = position
			db.leave(record.Key, v)
		})
	})
}

// turnOf returns the lock that a key's writers hold from before they log until
// they have applied. A few keys share each.
func (db *DB) turnOf(key string) *sync.RWMutex {
	return &db.turns[hllcore.Hash(key)%uint64(len(db.turns))]
}

// sweepAhead does any sweep that c would start. Left until c is applied, it would
// hold up every write behind c.
func (db *DB) sweepAhead(c change) {
	if v, found := db.find(c.key).(*logged); found && !c.now.IsZero() {
		if s, ok := v.contents.(sweeper); ok {
			s.sweep(c.now)
		}
	}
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
