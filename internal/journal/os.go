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
func (o OS) Resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return o.resolveMissing(path)
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("not a regular file")
	}
	return filepath.EvalSymlinks(path)
}

// resolveMissing follows a link to a file that is yet to be made.
func (o OS) resolveMissing(path string) (string, error) {
	dir, err := filepath.EvalSymlinks(filepath.Dir(path))
	if err != nil {
		return "", err
	}
	target, err := os.Readlink(path)
	if err != nil { // it is no link
		return filepath.Join(dir, filepath.Base(path)), nil
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(dir, target)
	}
	return o.Resolve(target)
}

// Lock implements [FS].
func (OS) Lock(path string) (io.Closer, error) {
	file, err := create(path)
	if err != nil {
		return nil, err
	}
	_ = file.Close() // nothing was written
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
func (OS) Open(path string, mode Mode) (File, error) {
	f, err := open(path, mode)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return &osFile{File: f, path: path, identity: info}, nil
}

func open(path string, mode Mode) (*os.File, error) {
	switch mode {
	case ReadOnly:
		// On Windows, only a file opened through a root can be replaced while it is open.
		return os.OpenInRoot(filepath.Dir(path), filepath.Base(path))
	case ReadWrite:
		return os.OpenFile(path, os.O_RDWR, 0)
	}
	return create(path)
}

// create opens a file, or makes it. What root makes in another user's directory
// becomes that user's, who could not open it otherwise.
func create(path string) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, fileMode)
	if errors.Is(err, fs.ErrExist) {
		return os.OpenFile(path, os.O_RDWR, 0)
	}
	if err != nil {
		return nil, err
	}
	if dir, err := os.Stat(filepath.Dir(path)); err == nil && os.Geteuid() == 0 {
		copyOwner(f, dir)
	}
	return f, nil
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

func (f *osFile) Size() (int64, error) {
	info, err := f.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

func (f *osFile) WriteAt(b []byte, offset int64) (int, error) {
	n, err := f.File.WriteAt(b, offset)
	if err == nil {
		return n, nil
	}
	var failure *fs.PathError
	if errors.As(err, &failure) {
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

func (f *osFile) Rename(path string, old File) error {
	own := []*osFile{f}
	if target, ok := old.(*osFile); ok {
		own = append(own, target)
		if info, err := target.Stat(); err == nil {
			copyOwner(f.File, info)
			_ = f.Chmod(info.Mode().Perm()) // not every file system has modes
		}
	}
	if runtime.GOOS == "windows" { // which cannot rename a file that is open for writing, or over one
		for _, file := range own {
			_ = file.File.Close()
			defer file.reopen()
		}
	}
	// On Windows, only a root's Rename replaces a file that a reader has open.
	dir, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := dir.Rename(filepath.Base(f.path), filepath.Base(path)); err != nil {
		return err
	}
	f.path = path
	return nil
}

// reopen opens f again. If it cannot, f stays closed, as its next call will say.
func (f *osFile) reopen() {
	if file, err := open(f.path, ReadWrite); err == nil {
		f.File = file
	}
}
