package journal

import (
	"context"
	"errors"
	"math"
	"time"
)

// Removing data takes room before it frees any: first for its record, and then for
// the checkpoint that leaves the data out. So a log holds some of each back.
//
//	the reserve   zeros at the file's end, which only writes that free room may use
//	the ballast   a second file, which is removed to let a checkpoint fit on a full disk

// ErrFull is matched by the error of a write for which there was no room. That
// error also wraps the system's.
var ErrFull = errors.New("no room for the write")

type fullError struct{ error }

func (e fullError) Unwrap() []error { return []error{ErrFull, e.error} }

const (
	growStep = 64 << 10
	reserve  = 16 << 10

	// Small removals could use the reserve up without freeing enough. So its last
	// bytes are for a write that frees largeGain times its own size.
	lastReserve = 4 << 10
	largeGain   = 16

	// ballastShare is how many times larger than the ballast the log's file is.
	ballastShare = 8
)

var zeros [growStep]byte

// growTo adds zeros to a file of the given size until it has at least want bytes, or
// can take no more.
func growTo(f File, size *int64, want int64) error {
	// A write that fails need not say how much of it went in, so small steps then
	// find how near a limit the file can get.
	const smallStep = 512
	for step := growStep; *size < want; {
		_, err := f.WriteAt(zeros[:step], *size)
		switch {
		case err == nil:
			*size += int64(step)
		case step == smallStep:
			return err
		default:
			step = smallStep
		}
	}
	return nil
}

// findRoom makes sure that the file has zeros for b. The caller holds writing.
func (l *Log) findRoom(b *batch) error {
	f, size := l.file, int64(len(b.frame))
	end := f.end + size + frameHead
	if end+reserve <= f.size {
		return nil
	}
	err := l.fullErr()
	if err == nil {
		l.wanted = size
		err = l.grow(size)
	}
	switch {
	case err == nil:
	case b.freed > 0 && end+lastReserve <= f.size:
	case b.freed >= largeGain*size && l.borrow(end):
	default:
		return err
	}
	return nil
}

// borrow reports whether the file has a size, at the ballast's cost if need be. The reserve
// can be too small, or have gone to another program while the file was closed.
func (l *Log) borrow(size int64) bool {
	const block = 4 << 10 // a disk frees only whole ones
	f := l.file
	if size > f.size {
		l.ballast.shrinkTo(max(l.ballast.size-(size-f.size)-block, 0))
	}
	return growTo(f, &f.size, size) == nil
}

// grow makes room for a batch of a size, beside the reserve, and notes whether the
// file is full. The caller holds writing.
func (l *Log) grow(size int64) error {
	f := l.file
	l.ballast.growTo(f.end / ballastShare)
	err := growTo(f, &f.size, f.end+size+frameHead+reserve)
	if err != nil {
		err = fullError{err}
		// A large write that fails must not leave the disk full of zeros.
		if most := f.end + reserve + growStep; f.size > most && f.Truncate(most) == nil {
			f.size = most
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.full = err
	return err
}

func (l *Log) fullErr() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.full
}

// A rescue is the last checkpoint that [Log.MakeRoom] tried.
type rescue struct {
	tried    bool
	position uint64
	retryAt  time.Time // zero if it worked
}

// isWorthRepeating is false while another try would only end in the same way.
func (r rescue) isWorthRepeating(position uint64) bool {
	return !r.tried || r.position != position || !r.retryAt.IsZero() && time.Now().After(r.retryAt)
}

// MakeRoom is for a writer that got [ErrFull]. It tries to grow the file, and then a
// checkpoint, and reports whether the file takes writes again.
func (l *Log) MakeRoom(ctx context.Context) bool {
	if l.lockCheckpoints(ctx) != nil {
		return false
	}
	defer l.unlockCheckpoints()
	if l.Err() != nil {
		return false
	}
	if l.fullErr() == nil || l.regrow(math.MaxInt64) {
		return true
	}
	l.rescueIfWorthIt()
	return l.regrow(lastReserve)
}

// regrow is grow for the write that last did not fit, or for at most size bytes.
func (l *Log) regrow(size int64) (fits bool) {
	l.writing.Lock()
	defer l.writing.Unlock()
	return l.grow(min(size, l.wanted)) == nil
}

func (l *Log) rescueIfWorthIt() {
	l.mu.Lock()
	position, hasGarbage := l.safe, l.policy.size > l.policy.base || l.policy.freed > 0
	l.mu.Unlock()
	if !hasGarbage || !l.rescue.isWorthRepeating(position) {
		return
	}

	// Checkpoints that fail may take about a tenth of the time.
	const leastPause, pauseFactor = time.Second, 10
	start := time.Now()
	l.rescue = rescue{tried: true, position: position}
	if err := l.checkpoint(never); err != nil {
		l.rescue.retryAt = time.Now().Add(max(leastPause, pauseFactor*time.Since(start)))
		l.config.Log().Error("footfall: the journal is full, and a checkpoint failed", "file", l.path, "error", err)
	}
}

// A ballast is a file of zeros that holds some of the disk's room. The log works
// without it, so its failures are ignored. Log.writing guards it.
type ballast struct {
	fs   FS
	path string
	file File // nil until it is needed
	size int64
}

func (b *ballast) growTo(size int64) {
	const worthAFile = growStep / 4
	if size < worthAFile || size <= b.size {
		return
	}
	if b.file == nil {
		file, err := b.fs.Open(b.path, Create)
		if err != nil {
			return
		}
		b.file = file
		b.size, _ = file.Size()
	}
	_ = growTo(b.file, &b.size, size)
}

// shrinkTo gives back the room above size.
func (b *ballast) shrinkTo(size int64) {
	if b.file != nil && size < b.size && b.file.Truncate(size) == nil {
		b.size = size
	}
}

// remove gives back all of the room, whichever process took it.
func (b *ballast) remove() {
	b.close()
	_ = b.fs.Remove(b.path)
}

func (b *ballast) close() {
	if b.file != nil {
		_ = b.file.Close()
	}
	b.file, b.size = nil, 0
}
