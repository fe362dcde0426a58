package journal

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"
)

// Slack is the growth below which a checkpoint is not worth its syncs.
const Slack = 256 << 10

// A policy says when a checkpoint is due. Log.mu guards it.
type policy struct {
	base, size int64 // of the file's checkpoint, and of that with the batches
	freed      int64 // by the batches

	running    bool  // in the background
	retryAt    int64 // after a failure, the excess at which to try again
	unreported error
}

// excess returns how far the file is above twice the least that can be live.
// Every byte of it was written or freed, so it pays for the checkpoint.
func (p *policy) excess() int64 { return p.size - 2*max(p.base-p.freed, 0) }

func (p *policy) due() bool { return p.excess() > max(Slack, p.retryAt) }

// startCheckpointIfDue is called with mu held, by the leader of a batch.
func (l *Log) startCheckpointIfDue() {
	if !l.policy.running && l.policy.due() {
		l.policy.running = true
		l.background.Go(l.checkpointWhileDue)
	}
}

func (l *Log) checkpointWhileDue() {
	l.checkpointing <- struct{}{}
	defer func() { <-l.checkpointing }()
	for l.stillDue() {
		if err := l.checkpoint(l.state.Save, never); err != nil {
			l.mu.Lock()
			l.policy.unreported = err
			l.mu.Unlock()
		}
	}
}

func (l *Log) stillDue() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.policy.running = l.policy.due() && l.broken == nil
	return l.policy.running
}

func (l *Log) takeCheckpointErr() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	err := l.policy.unreported
	l.policy.unreported = nil
	return err
}

// makeRoomAfter takes the outcome of waiting for b, and passes it on. If b got
// into a full file because it frees room, the next write should find that room.
func (l *Log) makeRoomAfter(b *batch, outcome error) error {
	if outcome == nil && b != nil && b.freesFullFile {
		b.makeRoom.Do(func() { _ = l.Compact(context.Background()) }) // b is safe either way
	}
	return outcome
}

// Compact replaces the file with one that holds the state, and of its history
// only the records that come meanwhile. If it fails, the old file stays in use,
// unless a sync has failed and the log takes no more records.
func (l *Log) Compact(ctx context.Context) error { return l.Rewrite(ctx, l.state.Save) }

// Rewrite is [Log.Compact] with the values that save gives. No other checkpoint
// is running once save is called.
func (l *Log) Rewrite(ctx context.Context, save func(*Saver) error) error {
	select {
	case l.checkpointing <- struct{}{}:
		defer func() { <-l.checkpointing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := l.Err(); err != nil || l.path == "" {
		return err
	}
	return l.checkpoint(save, ctx.Err)
}

// never is the reason to stop a checkpoint that nobody can cancel.
func never() error { return nil }

// checkpoint rewrites the file, and notes how that went. The caller holds
// checkpointing.
func (l *Log) checkpoint(save func(*Saver) error, stop func() error) error {
	err := l.withTemp(func(temp File) (bool, error) { return l.rewriteTo(temp, save, stop) })
	if err != nil {
		err = fmt.Errorf("rewriting the journal: %w", err)
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil && stop() != nil { // cancelling is no fault of the disk
		return err
	}
	l.stats.CheckpointErr = err
	if err != nil {
		l.policy.retryAt = l.policy.excess() + max(Slack, l.policy.size/4)
		return err
	}
	l.policy.retryAt, l.policy.unreported = 0, nil
	l.stats.Checkpoints++
	l.stats.CheckpointedAt = time.Now()
	return nil
}

func (l *Log) tempPath() string { return l.path + ".compacting" }

// withTemp gives use a new, locked file, and removes it unless use has kept it.
func (l *Log) withTemp(use func(File) (kept bool, err error)) error {
	fsys := l.config.FS
	if err := fsys.Remove(l.tempPath()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	temp, err := fsys.Open(l.tempPath())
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
func (l *Log) rewriteTo(temp File, save func(*Saver) error, stop func() error) (replaced bool, err error) {
	s := l.newSaver(&pacedWriter{file: temp}, stop)
	defer s.close()
	if err := s.writeBase(save); err != nil {
		return false, err
	}
	if err := s.catchUp(temp); err != nil {
		return false, err
	}
	old, err := l.switchTo(temp, s)
	if old != nil {
		_ = old.Close() // with no lock held, since freeing its blocks takes time
	}
	return old != nil, err
}

// catchUp writes and syncs the tail until what is left of it is short. It gives
// up after a few rounds, in case writers are as fast as it is.
func (s *Saver) catchUp(temp File) error {
	const rounds = 4
	for synced, round := int64(0), 0; round < rounds; round++ {
		if err := s.writeTail(); err != nil {
			return err
		}
		if s.offset-synced < partSize {
			break
		}
		if err := temp.Sync(); err != nil {
			return err
		}
		synced = s.offset
	}
	return nil
}

// switchTo finishes temp and makes it the log's file. It returns the old one,
// if that has been replaced.
func (l *Log) switchTo(temp File, s *Saver) (old File, err error) {
	l.syncing.Lock()
	defer l.syncing.Unlock()
	l.writing.Lock()
	defer l.writing.Unlock()
	if err := l.trusted(); err != nil {
		return nil, err
	}
	if err := s.finish(); err != nil {
		return nil, err
	}
	end := s.offset - frameHead
	next := &activeFile{File: temp, salt: s.salt, synced: end, end: end, size: s.offset}
	old, err = l.install(next)
	if old != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.policy.base, l.policy.size, l.policy.freed = s.baseEnd, end, s.freed
		l.stats.Bytes = next.size
	}
	return old, err
}

// install syncs next, and renames it over the log's file. It returns the old
// one, if that has been replaced.
func (l *Log) install(next *activeFile) (old File, err error) {
	if err := l.syncFile(next); err != nil {
		return nil, err
	}
	old = l.file.File
	if err := l.distrust(old.CheckName()); err != nil { // the name may be another's by now
		return nil, err
	}
	if err := next.Replace(old); err != nil {
		return nil, err
	}
	l.file = next
	return old, l.distrust(l.dir.Sync())
}

// syncStep is how much of a new file is written between syncs. A sync of the
// log's own file can have to wait for all that is unsynced on the same disk.
const syncStep = 1 << 20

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
