package faultfs

import (
	"bytes"
	"io/fs"
	"maps"
	"path/filepath"

	"github.com/footfall/footfall/internal/journal"
)

// A file is a [journal.File]. The lock of its FS guards it.
type file struct {
	fs        *FS
	node      *node
	path      string
	holdsLock bool
	closed    bool
}

func (f *file) name() string {
	f.fs.mu.Lock()
	defer f.fs.mu.Unlock()
	return f.path
}

// call is [FS.call] for an open file.
func (f *file) call(op string, do func() error) error {
	return f.fs.call(op, f.name(), func() error {
		if f.closed {
			return fs.ErrClosed
		}
		return do()
	})
}

func (f *file) WriteAt(b []byte, offset int64) (int, error) {
	err := f.fs.enter("WriteAt", f.name())
	f.fs.mu.Lock()
	defer f.fs.mu.Unlock()
	if f.closed {
		return 0, fs.ErrClosed
	}
	at := int(offset)
	if err != nil {
		b = b[:len(b)/2]
	}
	if limit := f.fs.largest(f.node); at+len(b) > limit {
		b, err = b[:max(limit-at, 0)], ErrFull
	}
	if len(b) > 0 {
		f.node.resize(max(len(f.node.data), at+len(b)))
		copy(f.node.data[at:], b)
		f.node.noteWritten(at, at+len(b))
	}
	if err != nil {
		return 0, err // as os.File does after a short write
	}
	return len(b), nil
}

func (n *node) resize(size int) {
	if size > len(n.data) {
		n.noteWritten(len(n.data), size)
	}
	n.data = resized(n.data, size)
}

func resized(b []byte, size int) []byte {
	kept := min(size, len(b))
	return append(b[:kept], make([]byte, size-kept)...)
}

// noteWritten widens the part of n that the next sync must copy.
func (n *node) noteWritten(from, to int) {
	if n.dirtyTo == 0 {
		n.dirtyFrom = from
	}
	n.dirtyFrom, n.dirtyTo = min(n.dirtyFrom, from), max(n.dirtyTo, to)
}

func (n *node) sync() {
	n.synced = resized(n.synced, len(n.data))
	from, to := min(n.dirtyFrom, len(n.data)), min(n.dirtyTo, len(n.data))
	copy(n.synced[from:to], n.data[from:to])
	n.dirtyFrom, n.dirtyTo = 0, 0
}

func (f *file) ReadAt(b []byte, offset int64) (n int, err error) {
	err = f.call("ReadAt", func() (err error) {
		n, err = bytes.NewReader(f.node.data).ReadAt(b, offset)
		return err
	})
	return n, err
}

func (f *file) Size() (size int64, err error) {
	err = f.call("Size", func() error {
		size = int64(len(f.node.data))
		return nil
	})
	return size, err
}

func (f *file) Truncate(size int64) error {
	return f.call("Truncate", func() error {
		f.node.resize(int(size))
		return nil
	})
}

// Sync, even when it fails, may have put everything on the disk. Here it does,
// since that is the harder case for a write that must change nothing.
func (f *file) Sync() error {
	err := f.fs.enter("Sync", f.name())
	f.fs.mu.Lock()
	defer f.fs.mu.Unlock()
	if f.closed {
		return fs.ErrClosed
	}
	f.node.sync()
	return err
}

func (f *file) Lock() error {
	return f.call("Lock", func() error {
		if f.node.locked {
			return journal.ErrLocked
		}
		f.node.locked, f.holdsLock = true, true
		return nil
	})
}

func (f *file) CheckName() error {
	return f.call("CheckName", func() error {
		if f.fs.names[f.path] != f.node {
			return journal.ErrRemoved
		}
		return nil
	})
}

func (f *file) Rename(path string, _ journal.File) error {
	return f.call("Rename", func() error {
		delete(f.fs.names, f.path)
		f.path = path
		f.fs.names[f.path] = f.node
		return nil
	})
}

// Close closes the file even when it fails.
func (f *file) Close() error {
	err := f.fs.enter("Close", f.name())
	f.fs.mu.Lock()
	defer f.fs.mu.Unlock()
	if f.holdsLock {
		f.node.locked = false
	}
	f.closed, f.holdsLock = true, false
	return err
}

// A dir is a [journal.Dir].
type dir struct {
	fs   *FS
	path string
}

func (d dir) Close() error { return d.fs.enter("Close", d.path) }

func (d dir) Sync() error {
	return d.fs.call("SyncDir", d.path, func() error {
		maps.DeleteFunc(d.fs.durable, func(path string, _ *node) bool { return filepath.Dir(path) == d.path })
		for path, n := range d.fs.names {
			if filepath.Dir(path) == d.path {
				d.fs.durable[path] = n
			}
		}
		return nil
	})
}
