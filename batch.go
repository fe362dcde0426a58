package footfall

import (
	"context"
	"errors"
	"fmt"

	"github.com/footfall/footfall/internal/engine"
)

// A Batch is some writes, over any of a home's jobs and named values, that [DB.Write] makes
// all or none of. The zero Batch is empty. It is not safe for concurrent use.
//
// Each method adds one operation, with the meaning of the call that it is named for, and
// each operation sees those before it. A method's result is a pointer, which is filled in
// when a write of the batch returns nil. Bad input is the error of that write.
type Batch struct {
	ops     []engine.Op
	results []result
	unbound []engine.Op // on names, which are of the DB that writes the batch

	home engine.Writer // of the operations
	len  int
	err  error // of the first bad one
}

// A result fills in the pointer that a method of a Batch has returned.
type result interface {
	publish(ctx context.Context) error
}

// A step is an operation with its result, in one allocation.
type step[O, R any] struct {
	op     O
	result R
	read   func(*O) R
}

func (s *step[O, R]) publish(context.Context) error {
	s.result = s.read(&s.op)
	return nil
}

// firstRoom is enough for a typical request, in one allocation.
type firstRoom struct {
	ops     [4]engine.Op
	results [4]result
}

// add adds an operation on a home, unless err says that its input is bad. The result may
// be nil.
func (b *Batch) add(method string, home engine.Writer, op engine.Op, r result, err error) {
	b.len++
	if b.home == nil {
		b.home = home
	}
	if err == nil && home != nil && home != b.home {
		err = errOtherHome
	}
	if err != nil && b.err == nil {
		b.err = fmt.Errorf("operation %d of the batch, %s: %w", b.len, method, err)
	}
	if b.err != nil {
		return
	}
	if b.ops == nil {
		room := new(firstRoom)
		b.ops, b.results = room.ops[:0], room.results[:0]
	}
	b.ops = append(b.ops, op)
	if r != nil {
		b.results = append(b.results, r)
	}
}

var errOtherHome = fmt.Errorf("%w: its data are in another home; a job's Store must come from the DB that writes the batch", ErrConfig)

// Len returns the number of operations.
func (b *Batch) Len() int { return b.len }

// Reset empties b, and keeps its memory for the next use. The pointers that it has returned
// stay as they are.
func (b *Batch) Reset() {
	clear(b.ops)
	clear(b.results)
	*b = Batch{ops: b.ops[:0], results: b.results[:0]}
}

// Write makes all of b's writes or none, with one sync or one MULTI. No read, checkpoint,
// backup or crash sees part of them. A bad operation refuses the whole batch, and the error
// says which, counting from 1.
//
// On a cluster, a batch whose keys lie in several slots is refused before anything is sent.
// Use [DB.WriteBySlot], or a [DB.Sub] whose prefix has a hash tag.
//
// Redis cannot roll back. If an operation fails as the server runs it, because its key holds
// another type, a counter overflows or a stream's ID is too low, the others are still made.
// After a lost reply, the batch may have been made or not.
func (db *DB) Write(ctx context.Context, b *Batch) error {
	if err := db.bind(b); err != nil {
		return wrap(err)
	}
	return wrap(b.finish(ctx, db.home().Write(ctx, b.ops...)))
}

// WriteBySlot is [DB.Write], except that on a cluster each slot's operations are a
// transaction of their own. After an error, some of those may have been made.
func (db *DB) WriteBySlot(ctx context.Context, b *Batch) error {
	if err := db.bind(b); err != nil {
		return wrap(err)
	}
	return wrap(b.finish(ctx, db.home().WriteBySlot(ctx, b.ops...)))
}

// bind checks that db can write b, and makes the names in b its own.
func (db *DB) bind(b *Batch) error {
	switch {
	case b == nil:
		return fmt.Errorf("%w: the batch is nil", ErrConfig)
	case b.err != nil:
		return b.err
	case b.home != nil && b.home != engine.Writer(db.home()):
		return fmt.Errorf("the batch: %w", errOtherHome)
	}
	for _, op := range b.unbound {
		head := engine.HeadOf(op)
		head.Key = engine.AnyKey(db.space(), head.Key.Name)
	}
	return nil
}

// finish takes the outcome of writing b.
func (b *Batch) finish(ctx context.Context, err error) error {
	if err != nil {
		var refusal *engine.OpError
		if errors.As(err, &refusal) {
			return fmt.Errorf("operation %d of the batch: %w", refusal.Index+1, err)
		}
		return err
	}
	for _, r := range b.results {
		if err := r.publish(ctx); err != nil {
			return fmt.Errorf("the batch was written, but reading a result failed: %w", err)
		}
	}
	return nil
}
