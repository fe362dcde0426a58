package journal

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// Writers share the disk's time. Records gather in the open batch while the one
// before it is written. The first to wait for a batch leads it, and the rest
// sleep until it is settled:
//
//	leader   append ─ wait for the file ─ write ─ sync ─ wake all
//	others      append ─ sleep ──────────────────────────────┘
//
// So a batch costs one write and one sync, and a writer sleeps at most once.

// A Write is some records that reach the file together or not at all.
type Write struct {
	Records []byte // from AppendRecord; they are copied
	Count   int

	// Freed estimates how much smaller the write makes the saved values. That
	// brings the next checkpoint nearer, and lets the write into a full file.
	Freed int64

	// After are earlier writes that this one builds on. If one is lost, so is this.
	After []Ticket
}

// A Ticket stands for a write that has been appended. The zero Ticket is safe.
type Ticket struct {
	Position uint64 // of its last record
	batch    *batch
}

// IsSafeBy reports whether the write was safe once the record at position was.
func (t Ticket) IsSafeBy(position uint64) bool {
	return t.batch == nil || t.Position <= position && t.batch.err == nil
}

// A batch is the writes that go in one frame.
type batch struct {
	frame  []byte
	first  uint64 // position
	last   uint64
	writes atomic.Int64
	freed  int64

	led     atomic.Bool
	settled sync.WaitGroup
	err     error // set under Log.mu
}

// maxSpare is the size of the largest buffer worth keeping for the next batch.
const maxSpare = 1 << 20

// Append adds a write to the log. It makes no system call, and the caller must
// [Log.Wait] for the ticket. A write with no records gets the ticket of the last
// that it builds on.
func (l *Log) Append(w Write) (Ticket, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var latest Ticket
	for _, t := range w.After {
		if t.batch != nil && t.batch.err != nil {
			return Ticket{}, t.batch.err
		}
		if t.Position > latest.Position {
			latest = t
		}
	}
	if w.Count == 0 {
		return latest, nil
	}
	if err := l.admit(w); err != nil {
		return Ticket{}, err
	}
	if l.open == nil {
		l.openBatch()
	}
	b := l.open
	l.last += uint64(w.Count)
	b.frame = append(b.frame, w.Records...)
	b.last = l.last
	b.freed += w.Freed
	b.writes.Add(1)
	return Ticket{l.last, b}, nil
}

// admit returns why the log refuses w, or nil, with mu held.
func (l *Log) admit(w Write) error {
	if limit := l.config.MaxWrite; limit > 0 && len(w.Records) > limit {
		return fmt.Errorf("a write of %d bytes is over the limit of %d", len(w.Records), limit)
	}
	if err := l.refusal(); err != nil || w.Freed > 0 {
		return err
	}
	return l.full
}

func (l *Log) openBatch() {
	var heads [frameHead + batchHead]byte
	b := &batch{first: l.last + 1, frame: append(l.spare[:0], heads[:]...)}
	b.settled.Add(1)
	l.open, l.latest, l.spare = b, b, nil
}

// Wait returns once a write is safe. After an error it is not in the log, nor is
// any that builds on it.
func (l *Log) Wait(t Ticket) error {
	b := t.batch
	if b == nil {
		return nil
	}
	if !b.led.Swap(true) {
		l.lead(b)
	}
	b.settled.Wait()
	return b.err
}

// flush settles every write so far. Their own writers hear of any failure.
func (l *Log) flush() {
	l.mu.Lock()
	latest := l.latest
	l.mu.Unlock()
	_ = l.Wait(Ticket{batch: latest})
}

// lead settles b.
func (l *Log) lead(b *batch) {
	l.writing.Lock()
	defer l.writing.Unlock()
	l.gather(b)
	taken, err := l.take(b)
	if !taken {
		return
	}
	le.PutUint64(b.frame[frameHead:], b.first)
	le.PutUint64(b.frame[frameHead+freedAt:], uint64(b.freed))
	if err == nil && l.file != nil {
		err = l.write(b)
	}
	if err != nil {
		l.fail(b, err)
		return
	}
	waiting := l.publish(b)
	b.settled.Done()
	if l.file != nil && l.config.SyncEvery == 0 {
		l.expected = b.writes.Load() + waiting
	}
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
	for count := b.writes.Load(); count < l.expected; count = b.writes.Load() {
		start := time.Now()
		for turns := 0; b.writes.Load() == count; turns++ {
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
	l.open = nil
	return true, l.broken
}

// publish notes that b is safe. It returns how many writes are waiting.
func (l *Log) publish(b *batch) (waiting int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.safe = b.last
	l.stats.Writes += b.writes.Load()
	for _, t := range l.tails {
		t.add(b.frame[frameHead:])
	}
	if cap(b.frame) <= maxSpare {
		l.spare = b.frame
	}
	b.frame = nil
	if l.file != nil {
		l.stats.Bytes = l.file.size
		l.policy.size = l.file.end
		l.policy.freed += b.freed
		l.notePolicy()
	}
	if l.open == nil {
		return 0
	}
	return l.open.writes.Load()
}

// fail loses b, and the open batch too, whose writes may build on b's.
func (l *Log) fail(b *batch, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, failed := range [...]*batch{b, l.open} {
		if failed != nil {
			failed.err, failed.frame = err, nil
			failed.settled.Done()
		}
	}
	l.open = nil
}
