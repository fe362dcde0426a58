package journal

import (
	"errors"
	"io/fs"
)

// A Follower reads a file that another process is writing. It takes no lock and
// writes nothing, so it cannot hold the writer up. It is not safe for concurrent use.
//
// It reads only batches that are safe: those that a later frame vouches for, and
// those whose writers did not wait for a sync. When a checkpoint replaces the file,
// it finishes the old one, and goes on in the new one after its base.
type Follower struct {
	config Config
	path   string
	file   File
	found  *loader
}

// ErrBehind is the error of a [Follower] whose file was replaced by one that does not
// carry on from it, as after two checkpoints. The caller must start again.
var ErrBehind = errors.New("the journal has been replaced")

// Follow hands sink what is safe in the file at path so far.
func Follow(path string, c Config, sink Sink) (*Follower, error) {
	file, path, err := OpenToRead(path, c)
	if err != nil {
		return nil, err
	}
	f := &Follower{config: c, path: path, file: file}
	f.found, err = c.loadBase(file, sink)
	if err == nil {
		err = f.Check()
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return f, nil
}

// OpenToRead opens the file at path without locking it, and returns its real name.
func OpenToRead(path string, c Config) (file File, resolved string, err error) {
	resolved, err = c.fs().Resolve(path)
	if err != nil {
		return nil, "", err
	}
	file, err = c.fs().Open(resolved, ReadOnly)
	return file, resolved, err
}

// SetSink makes later batches go to another sink.
func (f *Follower) SetSink(sink Sink) { f.found.sink = sink }

// Poll hands the sink the batches that have become safe.
func (f *Follower) Poll() error {
	for {
		// The name comes first: once it is another's, this file gets no more batches.
		nameErr := f.file.CheckName()
		if err := f.found.readSafe(); err != nil {
			return err
		}
		if !errors.Is(nameErr, ErrRemoved) {
			return nameErr
		}
		if err := f.moveOn(); err != nil {
			return err
		}
	}
}

// Check reads the safe batches of the present file, and makes sure that no damage
// is what stops it. That takes longer than a [Follower.Poll].
func (f *Follower) Check() error {
	l := f.found
	for {
		if err := l.readSafe(); err != nil {
			return err
		}
		closedAt, stuckAt := l.closedAt(), l.end
		if stuckAt >= closedAt && !l.wasSynced(stuckAt) {
			return l.err
		}
		// So the batch there is safe, even if the head after it cannot be read to say so,
		// as while the writer is overwriting it.
		l.refresh()
		_, next, _ := l.headAt(stuckAt)
		if err := l.readBatches(next); err != nil {
			return err
		}
		if l.end == stuckAt {
			return l.cutOrDamaged(closedAt)
		}
	}
}

// readSafe reads the batches that are safe. It reads them only after it has found
// that out, since a batch that failed is overwritten by the next.
func (l *loader) readSafe() error {
	l.refresh()
	if l.size < l.end && l.err == nil {
		return ErrBehind
	}
	safe := max(l.end, l.closedAt())
	for at := l.end; ; {
		h, next, intact := l.headAt(at)
		if !intact {
			break
		}
		safe = max(safe, int64(h.synced))
		if h.kind == quickFrame {
			safe = next
		}
		if !h.isBatch() {
			break
		}
		at = next
	}
	if safe == l.end {
		return l.err
	}
	l.refresh()
	return l.readBatches(safe)
}

// moveOn changes to the file that has replaced f's, if it carries on from there.
func (f *Follower) moveOn() error {
	file, err := f.config.fs().Open(f.path, ReadOnly)
	if err != nil {
		return err
	}
	next := &loader{reader: reader{source: file}, sink: f.found.sink}
	end, err := next.skipBase(f.config)
	if err == nil && (end.replaces != f.found.salt || end.position != f.found.position) {
		err = ErrBehind
	}
	if err != nil {
		return errors.Join(err, file.Close())
	}
	_ = f.file.Close()
	f.file, f.found = file, next
	return nil
}

// skipBase puts l at the end of the base, of which it reads only the heads.
func (l *loader) skipBase(c Config) (baseEnd, error) {
	l.refresh()
	if err := l.readHeader(c, 0); err != nil {
		return baseEnd{}, err
	}
	if l.version < Version {
		return baseEnd{}, ErrBehind
	}
	at := l.firstFrame()
	for h, next, intact := l.headAt(at); intact && h.kind != baseEndFrame; h, next, intact = l.headAt(at) {
		at, l.ahead = next, leastAhead
	}
	f, intact := l.frameAt(at)
	end, ok := parseBaseEnd(f)
	if !intact || !ok {
		return baseEnd{}, l.damaged(at)
	}
	l.baseEnd, l.end, l.position, l.freed = f.next, f.next, end.position, end.freed
	return end, nil
}

// TakeOver takes the lock, or returns [ErrLocked] at once. It then reads the rest
// of the file, and returns a Log that writes to it. That closes the Follower.
func (f *Follower) TakeOver(save SaveFunc) (*Log, error) {
	l := NewLog(f.config, save)
	l.path = f.path
	if err := f.handTo(l); err != nil {
		return nil, errors.Join(err, l.release())
	}
	_ = f.Close() // it was only read
	return l, nil
}

func (f *Follower) handTo(l *Log) error {
	if err := l.acquire(); err != nil {
		return err
	}
	if l.file == nil {
		return fs.ErrNotExist
	}
	if err := f.Poll(); err != nil {
		return err
	}
	f.found.refresh()
	if err := f.found.readTail(); err != nil {
		return err
	}
	return l.resume(f.found)
}

// Stats returns the figures of the file, as far as it has been read.
func (f *Follower) Stats() Stats { return Stats{Bytes: f.found.size, BaseBytes: f.found.baseEnd} }

// Close closes the file.
func (f *Follower) Close() error { return f.file.Close() }
