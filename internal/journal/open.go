package journal

import (
	"errors"
	"io/fs"
	"path/filepath"
	"time"
)

// OpenLog locks the file at path, which it creates if need be, and hands what it
// holds to sink. It drops whatever a crash has torn, and rewrites a file of an
// older version. A file that cannot be loaded is left as it is.
func OpenLog(path string, c Config, sink Sink, save SaveFunc) (*Log, error) {
	l := NewLog(c, save)
	if err := l.start(path, sink); err != nil {
		return nil, errors.Join(err, l.release())
	}
	return l, nil
}

func (l *Log) start(path string, sink Sink) (err error) {
	l.path, err = l.config.fs().Resolve(path)
	if err != nil {
		return err
	}
	adoptEmpty := l.config.AdoptEmpty && !l.wasEverOpen()
	if err := l.acquire(); err != nil {
		return err
	}
	if l.file == nil || adoptEmpty && l.file.size == 0 {
		return l.checkpoint(never)
	}
	found, err := l.config.load(l.file, sink)
	if err != nil {
		return err
	}
	return l.resume(found)
}

func (l *Log) lockPath() string { return l.path + ".lock" }

// wasEverOpen goes by the lock's file, which stays.
func (l *Log) wasEverOpen() bool {
	lock, err := l.config.fs().Open(l.lockPath(), ReadOnly)
	if err == nil {
		_ = lock.Close()
	}
	return !errors.Is(err, fs.ErrNotExist)
}

// acquire takes the lock, and opens the file if there is one.
func (l *Log) acquire() error {
	fsys := l.config.fs()
	lock, err := fsys.Lock(l.lockPath())
	if err != nil {
		return err
	}
	l.lock = lock
	dir, err := fsys.OpenDir(filepath.Dir(l.path))
	if err != nil {
		return err
	}
	l.dir = dir
	l.ballast = ballast{fs: fsys, path: l.path + ".reserve"}

	file, err := fsys.Open(l.path, ReadWrite)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	l.file = &activeFile{File: file}
	if err := file.Lock(); err != nil { // against an opener that comes through a hard link
		return err
	}
	l.file.size, err = file.Size()
	return err
}

// release closes whatever acquire has opened, the lock last.
func (l *Log) release() error {
	l.ballast.close()
	var errs []error
	if l.file != nil {
		errs = append(errs, l.file.Close())
	}
	if l.dir != nil {
		errs = append(errs, l.dir.Close())
	}
	if l.lock != nil {
		errs = append(errs, l.lock.Close())
	}
	return errors.Join(errs...)
}

// resume makes the log ready to write after the last batch that was found.
func (l *Log) resume(found *loader) error {
	l.last, l.safe = found.position, found.position
	l.stats.DroppedBytes = found.dropped
	if found.dropped > 0 {
		l.config.Log().Warn("footfall: dropped the end of a journal, which a crash has torn", "file", l.path, "bytes", found.dropped)
	}
	if found.version < Version {
		return l.checkpoint(never)
	}
	_ = l.config.fs().Remove(l.tempPath()) // left by a crash, if it is there at all

	l.policy = policy{base: found.baseEnd, size: found.end, freed: found.freed}
	l.file.salt, l.file.end = found.salt, found.end

	// What was just read, and the file's name, may be in the system's cache alone.
	if err := l.cutBack(); err != nil {
		return err
	}
	l.stats.Bytes, l.stats.CheckpointedAt = l.file.size, time.Now()
	return l.dir.Sync()
}
