package journal

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"time"
)

// DefaultSlack is the growth below which a checkpoint is not worth its syncs.
const DefaultSlack = 4 << 20

// A policy says when a checkpoint is due. Log.mu guards it.
type policy struct {
	base, size int64 // of the file's checkpoint, and of that with the batches
	freed      int64 // by the batches
	retryAt    int64 // after a failure, the excess at which to try again
}

// excess returns how far the file is above twice the least that can be live.
// Every byte of it was written or freed, so it pays for the checkpoint.
func (p *policy) excess() int64 { return p.size - 2*max(p.base-p.freed, 0) }

// notePolicy follows each change to the policy, with mu held.
func (l *Log) notePolicy() {
	due := l.policy.excess() > max(l.config.Slack, l.policy.retryAt) && l.broken == nil
	if due != l.due.Load() {
		l.due.Store(due)
	}
}

// CheckpointIsDue reports whether it is time for [Log.Compact].
func (l *Log) CheckpointIsDue() bool { return l.due.Load() }

func (l *Log) lockCheckpoints(ctx context.Context) error {
	select {
	case l.checkpointing <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (l *Log) unlockCheckpoints() { <-l.checkpointing }

// Compact replaces the file with one that holds the values, and of their history
// only the records that come meanwhile. If it fails, the old file stays in use,
// unless a sync has failed and the log takes no more records.
func (l *Log) Compact(ctx context.Context) error {
	if err := l.lockCheckpoints(ctx); err != nil {
		return err
	}
	defer l.unlockCheckpoints()
	if err := l.Err(); err != nil || l.path == "" {
		return err
	}
	return l.checkpoint(ctx.Err)
}

// never is the reason to stop a checkpoint that nobody can cancel.
func never() error { return nil }

// checkpoint rewrites the file, and notes how that went. The caller holds
// checkpointing.
func (l *Log) checkpoint(stop func() error) error {
	if l.fullErr() != nil {
		l.writing.Lock()
		l.ballast.remove()
		l.writing.Unlock()
		defer l.regrow(lastReserve)
	}
	err := l.withTemp(func(temp File) (bool, error) { return l.rewriteTo(temp, stop) })
	if err != nil {
		err = fmt.Errorf("rewriting the journal: %w", err)
	}
	if err == nil || stop() == nil { // cancelling is no fault of the disk
		l.noteCheckpoint(err)
	}
	return err
}

func (l *Log) noteCheckpoint(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer l.notePolicy()
	l.stats.CheckpointErr = err
	if err != nil {
		l.policy.retryAt = l.policy.excess() + max(l.config.Slack, l.policy.size/4)
		return
	}
	l.policy.retryAt = 0
	l.stats.Checkpoints++
	l.stats.CheckpointedAt = time.Now()
}

func (l *Log) tempPath() string { return l.path + ".compacting" }

// withTemp gives use a new, locked file, and removes it unless use has kept it.
func (l *Log) withTemp(use func(File) (kept bool, err error)) error {
	fsys := l.config.fs()
	if err := fsys.Remove(l.tempPath()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	temp, err := fsys.Open(l.tempPath(), Create)
	if err != nil {
		return err
	}
	kept := false
	err = temp.Lock()
	if err == nil {
		kept, err = use(temp)
	}
	if !kept {
		_ = temp.Close()
		_ = fsys.Remove(l.tempPath())
	}
	return err
}

// rewriteTo fills temp, and puts it in place of the log's file. Writers wait
// only for the last few batches, one sync and the rename.
func (l *Log) rewriteTo(temp File, stop func() error) (replaced bool, err error) {
	s := newSaver(l.config, salt(rand.Uint64()), &pacedWriter{file: temp}, stop)
	s.follow(l, unbounded)
	defer s.close()
	if err := s.writeValues(l.save); err != nil {
		return false, err
	}
	if err := s.catchUp(temp); err != nil {
		return false, err
	}
	old, replaced, err := l.switchTo(temp, s)
	if replaced && old != nil {
		_ = old.Close() // with no lock held, since freeing its blocks takes time
	}
	return replaced, err
}

// catchUp writes and syncs the tail until what is left of it is short. It gives
// up after a few rounds, in case writers are as fast as it is.
func (s *Saver) catchUp(temp File) error {
	const rounds = 4
	for synced, round := int64(0), 0; round < rounds; round++ {
		if _, err := s.writeTail(); err != nil {
			return err
		}
		if s.offset-synced < writeSize {
			break
		}
		if err := temp.Sync(); err != nil {
			return err
		}
		synced = s.offset
	}
	return nil
}

// switchTo finishes temp and makes it the log's file. Old is the one before, if any.
func (l *Log) switchTo(temp File, s *Saver) (old File, replaced bool, err error) {
	l.syncing.Lock()
	defer l.syncing.Unlock()
	l.writing.Lock()
	defer l.writing.Unlock()
	if err := l.trusted(); err != nil {
		return nil, false, err
	}
	var oldSalt salt
	if l.file != nil {
		old, oldSalt = l.file.File, l.file.salt
	}
	if err := s.finish(oldSalt); err != nil {
		return nil, false, err
	}
	end := s.offset
	replaced, err = l.install(&activeFile{File: temp, salt: s.salt, synced: end, end: end, size: end})
	if !replaced {
		return nil, false, err
	}
	l.ballast.shrinkTo(2*end/ballastShare + growStep)

	l.mu.Lock()
	defer l.mu.Unlock()
	l.policy.base, l.policy.size, l.policy.freed = end, end, s.freed
	l.stats.Bytes = end
	return old, true, err
}

// install syncs next, and renames it over the log's file, which the caller closes.
func (l *Log) install(next *activeFile) (replaced bool, err error) {
	if err := l.syncFile(next); err != nil {
		return false, err
	}
	var old File
	if l.file != nil {
		old = l.file.File
		if err := l.distrust(old.CheckName()); err != nil { // the name may be another's by now
			return false, err
		}
	}
	if err := next.Rename(l.path, old); err != nil {
		return false, err
	}
	l.file = next
	return true, l.distrust(l.dir.Sync())
}

// syncStep is how much of a new file is written between syncs. A sync of the
// log's own file can have to wait for all that is unsynced on the same disk.
const syncStep = 4 << 20

// A pacedWriter fills a file from its start, and syncs as it goes.
type pacedWriter struct {
	file           File
	offset, synced int64
}

func (w *pacedWriter) Write(b []byte) (int, error) {
	n, err := w.file.WriteAt(b, w.offset)
	w.offset += int64(n)
	if err == nil && w.offset-w.synced >= syncStep {
		w.synced = w.offset
		err = w.file.Sync()
	}
	return n, err
}
