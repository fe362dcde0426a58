package journal

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/gofrs/flock"
)

// OS is the real file system.
type OS struct{}

// Data are for their owner alone.
const (
	fileMode = 0o600
	dirMode  = 0o700
)

// Resolve implements [FS].
func (OS) Resolve(path string) (string, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", errors.New("not a regular file")
	}
	// Creating the file first lets a dangling link resolve too.
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, fileMode)
	if err != nil {
		return "", err
	}
	_ = f.Close() // nothing was written
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// Lock implements [FS].
func (OS) Lock(path string) (io.Closer, error) {
	lock := flock.New(path)
	held, err := lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !held {
		return nil, ErrLocked
	}
	return lock, nil
}

// Open implements [FS].
func (OS) Open(path string) (File, error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, fileMode)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return &osFile{File: f, path: path, identity: info}, nil
}

// OpenDir implements [FS].
func (OS) OpenDir(path string) (Dir, error) {
	if runtime.GOOS == "windows" {
		return windowsDir{}, nil
	}
	return os.Open(path)
}

// Mkdir implements [FS].
func (OS) Mkdir(path string) error { return os.Mkdir(path, dirMode) }

// Remove implements [FS].
func (OS) Remove(path string) error { return os.Remove(path) }

// A windowsDir does nothing, since Windows has no call to sync a directory.
type windowsDir struct{}

func (windowsDir) Sync() error  { return nil }
func (windowsDir) Close() error { return nil }

// An osFile is a [File] of the real file system.
type osFile struct {
	*os.File
	path     string // File.Name does not follow a rename
	identity fs.FileInfo
}

func (f *osFile) ReadAll() ([]byte, error) { return os.ReadFile(f.path) }

func (f *osFile) WriteAt(b []byte, offset int64) (int, error) {
	n, err := f.File.WriteAt(b, offset)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		failure.Path = f.path
	}
	return n, err
}

func (f *osFile) Sync() error { return syncData(f.File) }

func (f *osFile) Lock() error { return lockFile(f.File) }

func (f *osFile) Close() error {
	unlockFile(f.File)
	return f.File.Close()
}

func (f *osFile) CheckName() error {
	info, err := os.Stat(f.path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(info, f.identity) {
		return ErrRemoved
	}
	return err
}

func (f *osFile) Replace(old File) error {
	target := old.(*osFile)
	if info, err := target.Stat(); err == nil {
		_ = f.Chmod(info.Mode().Perm()) // not every file system has modes
	}
	if runtime.GOOS == "windows" { // which cannot rename an open file, or over one
		_ = f.File.Close()
		_ = target.File.Close()
		defer f.reopen()
		defer target.reopen()
	}
	if err := os.Rename(f.path, target.path); err != nil {
		return err
	}
	f.path = target.path
	return nil
}

// reopen opens f again. If it cannot, f stays closed, as its next call will say.
func (f *osFile) reopen() {
	if file, err := os.OpenFile(f.path, os.O_RDWR, 0); err == nil {
		f.File = file
	}
}
