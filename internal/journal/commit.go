package journal

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/footfall/footfall/internal/snapshot"
)

// Writers share the disk's time. Records gather in the open batch while the one
// before it is written. The first to wait for a batch leads it, and the rest
// sleep until it is settled:
//
//	leader   append ─ wait for the file ─ write ─ sync ─ apply each ─ wake all
//	others      append ─ sleep ─────────────────────────────────────────┘
//
// So a batch costs one write and one sync, and a writer sleeps at most once.

// A Record is one change to one value.
type Record struct {
	Key  string
	Data []byte // at most MaxRecord bytes; it is copied

	// Freed estimates how much smaller the change makes the saved value. That
	// brings the next checkpoint nearer, and lets the record into a full file.
	Freed int64

	// After is the position of an earlier record that this one builds on, or 0.
	// If that one is lost, so is this.
	After uint64
}

// A batch is the records that go in one frame.
type batch struct {
	frame   []byte
	first   uint64 // position
	count   atomic.Int64
	freed   int64
	applies []application
	led     bool

	settled       sync.WaitGroup
	err           error
	freesFullFile bool
	makeRoom      sync.Once
}

// An application is what to do once the record at a position is safe.
type application struct {
	position uint64
	apply    func(position uint64)
}

// A lostRange is the positions, inclusive, of some records that failed.
type lostRange struct {
	first, last uint64
	err         error
}

// maxSpare is the size of the largest buffer worth keeping for the next batch.
const maxSpare = 1 << 20

// Commit logs a change that is yet to be made. Once the record is safe, it calls
// apply, perhaps on another goroutine: one call at a time, in the log's order.
// After an error, apply has not been called and the record is not in the log.
func (l *Log) Commit(r Record, apply func(position uint64)) error {
	l.mu.Lock()
	if err := l.add(r); err != nil {
		l.mu.Unlock()
		return err
	}
	b := l.open
	b.applies = append(b.applies, application{l.last, apply})
	return l.makeRoomAfter(b, l.unlockAndAwait(b))
}

// Append logs a change that has been made, and returns its position, for which
// the caller must [Log.Wait]. It makes no system call.
func (l *Log) Append(r Record) (position uint64, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.add(r); err != nil {
		return 0, err
	}
	return l.last, nil
}

// Wait returns once the record at position is safe. After an error it is not in
// the log, nor is any that builds on it, and the caller must undo them.
func (l *Log) Wait(position uint64) error { return l.makeRoomAfter(l.await(position)) }

// await returns once the record at position is settled, with its batch if that
// took any waiting.
func (l *Log) await(position uint64) (*batch, error) {
	l.mu.Lock()
	for _, b := range [...]*batch{l.open, l.current} {
		if b != nil && position >= b.first {
			return b, l.unlockAndAwait(b)
		}
	}
	defer l.mu.Unlock()
	return nil, l.lossOf(position)
}

// flush settles every record so far. Their own writers hear of any failure.
func (l *Log) flush() {
	l.mu.Lock()
	last := l.last
	l.mu.Unlock()
	_, _ = l.await(last)
}

// add puts a record in the open batch, with mu held.
func (l *Log) add(r Record) error {
	if err := cmp.Or(l.refusal(), l.lossOf(r.After)); err != nil {
		return err
	}
	if size := len(r.Key) + len(r.Data); size > MaxRecord {
		return fmt.Errorf("a record of %d bytes is over the limit of %d", size, MaxRecord)
	}
	l.last++
	if l.open == nil {
		l.open = l.newBatch()
	}
	b := l.open
	b.frame = snapshot.AppendText(b.frame, r.Key)
	b.frame = snapshot.AppendText(b.frame, r.Data)
	b.freed += r.Freed
	b.count.Add(1)
	return nil
}

func (l *Log) newBatch() *batch {
	b := &batch{first: l.last}
	if l.spare != nil {
		b.frame, b.applies = l.spare.frame[:0], l.spare.applies[:0]
		l.spare = nil
	}
	var heads [frameHead + batchHead]byte
	b.frame = append(b.frame, heads[:]...)
	b.settled.Add(1)
	return b
}

// lossOf returns why the record at position was lost, or nil, with mu held.
func (l *Log) lossOf(position uint64) error {
	i, _ := slices.BinarySearchFunc(l.lost, position, func(r lostRange, p uint64) int { return cmp.Compare(r.last, p) })
	if i < len(l.lost) && l.lost[i].first <= position {
		return l.lost[i].err
	}
	return nil
}

// unlockAndAwait releases mu, and returns once b is settled.
func (l *Log) unlockAndAwait(b *batch) error {
	leads := !b.led
	b.led = true
	l.mu.Unlock()
	if leads {
		l.lead(b)
	}
	b.settled.Wait()
	return b.err
}

// lead settles b.
func (l *Log) lead(b *batch) {
	l.writing.Lock()
	l.gather(b)
	if taken, broken := l.take(b); taken {
		l.settle(b, broken)
	}
	l.writing.Unlock()
}

// A leader stops gathering once nobody has joined for this long, or, since a
// test's clock may stand still, for this many turns of the scheduler.
const (
	gatherTime  = 50 * time.Microsecond
	gatherTurns = 500
)

// gather lets the writers that the last batch has just woken join this one.
// Otherwise busy writers fall into two halves that take turns, with a sync each.
func (l *Log) gather(b *batch) {
	for count := b.count.Load(); count < int64(l.expected); count = b.count.Load() {
		start := time.Now()
		for turns := 0; b.count.Load() == count; turns++ {
			if turns == gatherTurns || time.Since(start) > gatherTime {
				return
			}
			runtime.Gosched()
		}
	}
}

// take closes b to more records, unless it has failed with the batch before it.
func (l *Log) take(b *batch) (taken bool, broken error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open != b {
		return false, nil
	}
	l.open, l.current = nil, b
	return true, l.broken
}

// settle writes and applies b, or fails it, and wakes its writers.
func (l *Log) settle(b *batch, err error) {
	le.PutUint64(b.frame[frameHead:], b.first)
	le.PutUint64(b.frame[frameHead+freedAt:], uint64(b.freed))
	if err == nil && l.file != nil {
		err = l.write(b)
	}
	if err != nil {
		l.fail(b, err)
		return
	}
	for _, a := range b.applies {
		a.apply(a.position)
	}
	clear(b.applies)

	waiting := l.publish(b)
	b.settled.Done()
	if l.file != nil && l.config.SyncEvery == 0 {
		l.expected = int(b.count.Load()) + waiting
		if waiting == 0 { // or else their frame will say as much
			l.file.markEnd()
		}
	}
}

// publish notes that b is safe. It returns how many records are waiting.
func (l *Log) publish(b *batch) (waiting int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.current = nil
	l.stats.Records += b.count.Load()
	for _, t := range l.tails {
		t.payloads = append(t.payloads, slices.Clone(b.frame[frameHead:]))
	}
	if cap(b.frame) <= maxSpare {
		l.spare = b
	}
	if l.file != nil {
		l.stats.Bytes = l.file.size
		l.policy.size = l.file.end
		l.policy.freed += b.freed
		l.startCheckpointIfDue()
	}
	if l.open == nil {
		return 0
	}
	return int(l.open.count.Load())
}

// fail loses b, and the open batch too, whose records may build on b's.
func (l *Log) fail(b *batch, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	lost := lostRange{b.first, l.last, err}
	if n := len(l.lost); n > 0 && l.lost[n-1].last+1 == b.first {
		lost.first = l.lost[n-1].first
		l.lost = l.lost[:n-1]
	}
	l.lost = append(l.lost, lost)
	for _, failed := range [...]*batch{b, l.open} {
		if failed != nil {
			failed.err = err
			failed.settled.Done()
		}
	}
	l.open, l.current = nil, nil
}
