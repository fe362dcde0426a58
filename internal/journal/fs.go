package journal

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"syscall"
)

// An FS is every call that a [Log] makes of a file system. Tests put one here
// that fails, or loses what was not synced.
type FS interface {
	// Resolve returns the absolute name, free of symbolic links, of the regular
	// file at path, which need not exist.
	Resolve(path string) (string, error)

	// Lock creates the file at path if need be, and holds it until the result is
	// closed. If another holds it, the error is ErrLocked.
	Lock(path string) (io.Closer, error)

	Open(path string, mode Mode) (File, error)
	OpenDir(path string) (Dir, error)
	Mkdir(path string) error
	Remove(path string) error
}

// A Mode is how to open a file.
type Mode int

// The modes.
const (
	ReadOnly  Mode = iota // which keeps nobody from writing or replacing it
	ReadWrite             // it must exist
	Create                // ReadWrite, creating it if need be
)

// A File is an open file.
type File interface {
	Source
	io.WriterAt
	io.Closer
	Truncate(size int64) error
	Sync() error

	// Lock holds the file itself, under whatever name, until it is closed. If
	// another holds it, the error is ErrLocked.
	Lock() error

	// CheckName returns ErrRemoved if the file's name no longer leads to it.
	CheckName() error

	// Rename moves the file to path. Old is the file that is there, whose owner
	// and mode this one takes, or nil.
	Rename(path string, old File) error
}

// A Dir is an open directory. Syncing it makes the names in it durable.
type Dir interface {
	io.Closer
	Sync() error
}

// MakeDir creates a directory and any missing parents, durably.
func MakeDir(fsys FS, path string) error {
	path = filepath.Clean(path)
	if err := makeDirs(fsys, path); err != nil {
		return err
	}
	// Any that was there already may have been made just before a crash.
	for ; filepath.Dir(path) != path; path = filepath.Dir(path) {
		err := syncDir(fsys, filepath.Dir(path))
		if err != nil && !neverSyncs(err) {
			return err
		}
	}
	return nil
}

func makeDirs(fsys FS, path string) error {
	parent := filepath.Dir(path)
	err := fsys.Mkdir(path)
	if errors.Is(err, fs.ErrNotExist) && parent != path {
		if err := makeDirs(fsys, parent); err != nil {
			return err
		}
		err = fsys.Mkdir(path)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

func syncDir(fsys FS, path string) error {
	dir, err := fsys.OpenDir(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}

// neverSyncs reports whether err comes from a directory that is someone else's,
// or on a read-only file system, as those above an app's own often are.
func neverSyncs(err error) bool {
	causes := []error{fs.ErrPermission, errors.ErrUnsupported, syscall.EINVAL, syscall.EROFS}
	return slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(err, cause) })
}
