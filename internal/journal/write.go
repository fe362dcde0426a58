package journal

import (
	"errors"
	"io/fs"
	"time"
)

// An activeFile is the file that batches go to. It ends in zeros, written ahead
// of time. A sync is then cheaper, since the file has not grown; a full disk
// shows before any of a record is written; and there is room in reserve for the
// records that free some.
type activeFile struct {
	File
	salt   salt
	synced int64 // how much is known to be on the disk
	end    int64 // of the last batch
	size   int64 // with the zeros
	full   bool  // it could not grow, and nothing has been freed since
}

const (
	growStep = 64 << 10
	reserve  = 16 << 10
)

var zeros [growStep]byte

// grow adds zeros until the file has at least size bytes, or can take no more.
func (f *activeFile) grow(size int64) error {
	for f.size < size {
		n, err := f.WriteAt(zeros[:], f.size)
		f.size += int64(n)
		if err != nil {
			return f.growSlowly(size)
		}
	}
	return nil
}

// growSlowly finds how near a limit the file can get, since a write that fails
// need not say how much of it went in.
func (f *activeFile) growSlowly(size int64) error {
	const step = 512
	for f.size < size {
		if _, err := f.WriteAt(zeros[:step], f.size); err != nil {
			return err
		}
		f.size += step
	}
	return nil
}

// markEnd writes a frame that says how much has been synced, so that damage to
// the last batches is not taken for a torn write. Nothing else depends on it.
func (f *activeFile) markEnd() {
	mark := make([]byte, frameHead)
	f.salt.putHead(mark, endFrame, f.end, f.synced)
	if _, err := f.WriteAt(mark, f.end); err == nil {
		f.size = max(f.size, f.end+frameHead)
	}
}

// write makes b safe, or leaves none of it in the file. The caller holds writing.
func (l *Log) write(b *batch) error {
	f := l.file
	end := f.end + int64(len(b.frame))
	if err := f.grow(end + reserve); err != nil {
		f.full = true
		if b.freed == 0 || end > f.size {
			return err
		}
	}
	if f.full && b.freed > 0 {
		b.freesFullFile, f.full = true, false
	}

	f.salt.putHead(b.frame, batchFrame, f.end, f.synced)
	_, err := f.WriteAt(b.frame, f.end)
	if err == nil && l.config.SyncEvery == 0 {
		err = l.distrust(l.syncFile(f))
	}
	if err != nil {
		return errors.Join(err, l.distrust(l.cutBack()))
	}

	f.end = end
	if l.config.SyncEvery == 0 {
		f.synced = end
	} else if l.timer == nil {
		l.timer = time.AfterFunc(l.config.SyncEvery, func() { _ = l.syncWritten() }) // the next call reports
	}
	return nil
}

// cutBack removes, for good, whatever follows the last batch.
func (l *Log) cutBack() error {
	f := l.file
	if err := f.Truncate(f.end); err != nil {
		f.markEnd() // which hides the rest from a reader, if it can be written
		return errors.Join(err, l.syncFile(f))
	}
	f.size = f.end
	if err := l.syncFile(f); err != nil {
		return err
	}
	if l.trusted() == nil {
		f.synced = f.end
	}
	f.markEnd()
	return nil
}

// syncFile syncs f, and checks that a later opener would find it.
func (l *Log) syncFile(f File) error {
	l.syncs.Add(1)
	if err := f.Sync(); err != nil {
		return err
	}
	return f.CheckName()
}

// trusted returns why the file cannot be trusted, or nil if it can.
func (l *Log) trusted() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.broken
}

// syncWritten syncs the batches that are in the file. More can be written while
// the disk works.
func (l *Log) syncWritten() error {
	if l.path == "" {
		return nil
	}
	l.syncing.Lock()
	defer l.syncing.Unlock()
	if l.config.SyncEvery == 0 {
		return l.checkSynced()
	}
	f, end := l.startSync()
	if f == nil {
		return fs.ErrClosed
	}
	if err := l.trusted(); err != nil {
		return err
	}
	if err := l.distrust(l.syncFile(f)); err != nil {
		return err
	}

	l.writing.Lock()
	defer l.writing.Unlock()
	f.synced = max(f.synced, end)
	f.markEnd()
	return l.trusted()
}

// checkSynced stands in for a sync where every batch has had its own.
func (l *Log) checkSynced() error {
	l.writing.Lock()
	defer l.writing.Unlock()
	if l.file == nil {
		return fs.ErrClosed
	}
	if err := l.trusted(); err != nil {
		return err
	}
	l.file.markEnd()
	return l.distrust(l.file.CheckName())
}

// startSync returns the file and how much of it a sync would cover. A later
// batch sets the timer again.
func (l *Log) startSync() (f *activeFile, end int64) {
	l.writing.Lock()
	defer l.writing.Unlock()
	if l.timer != nil {
		l.timer.Stop()
		l.timer = nil
	}
	if l.file == nil {
		return nil, 0
	}
	return l.file, l.file.end
}
