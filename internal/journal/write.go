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

	endMark [frameHead]byte // a buffer for markEnd
}

// markEnd writes a frame that says how much has been synced. So damage to the last
// batches is not taken for a torn write, and a follower knows that they are safe.
func (f *activeFile) markEnd() {
	f.salt.putHead(f.endMark[:], endFrame, f.end, f.synced)
	if _, err := f.WriteAt(f.endMark[:], f.end); err == nil {
		f.size = max(f.size, f.end+frameHead)
	}
}

// markClosed records the length of a file that has been synced, and cuts off the rest.
func (f *activeFile) markClosed() error {
	if _, err := f.WriteAt(f.salt.mark(f.end), markAt); err != nil {
		return err
	}
	_ = f.Truncate(f.end) // the zeros do no harm if they stay
	return f.Sync()
}

// write makes b safe, or leaves none of it in the file. The caller holds writing.
func (l *Log) write(b *batch) error {
	if err := l.findRoom(b); err != nil {
		return err
	}
	f := l.file
	waitsForSync := l.config.SyncEvery == 0
	kind := byte(quickFrame)
	if waitsForSync {
		kind = batchFrame
	}
	f.salt.putHead(b.frame, kind, f.end, f.synced)
	_, err := f.WriteAt(b.frame, f.end)
	if err == nil && waitsForSync {
		err = l.distrust(l.syncFile(f))
	}
	if err != nil {
		return errors.Join(err, l.distrust(l.cutBack()))
	}

	f.end += int64(len(b.frame))
	if waitsForSync {
		f.synced = f.end
		f.markEnd()
	} else if l.timer == nil {
		l.timer = time.AfterFunc(l.config.SyncEvery, l.syncOnTimer)
	}
	return nil
}

func (l *Log) syncOnTimer() {
	if err := l.syncWritten(); err != nil && !errors.Is(err, fs.ErrClosed) {
		l.config.Log().Error("footfall: a sync failed, so writes are refused", "file", l.path, "error", err)
	}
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
	start := time.Now()
	err := f.Sync()
	l.syncs.Add(1)
	l.syncTime.Add(int64(time.Since(start)))
	if err != nil {
		return err
	}
	return f.CheckName()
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
