// Package faultfs is a file system in memory for testing a journal. Any call can
// be made to fail, and a power cut loses what was not synced.
package faultfs

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"maps"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"

	"github.com/footfall/footfall/internal/journal"
)

// Errors for a call to fail with.
var (
	ErrInjected = errors.New("injected fault")
	ErrFull     = errors.New("file too large")
)

// A Call is one call of the file system.
type Call struct {
	N    int    // from 1
	Op   string // the method's name, or "SyncDir"
	Path string
}

// An FS is a [journal.FS].
type FS struct {
	mu      sync.Mutex
	names   map[string]*node
	durable map[string]*node // the names as of their directories' last syncs
	calls   int
	hook    func(Call) error
	limit   int
	volume  int
}

// A node is a file or a directory, under any name or none.
type node struct {
	isDir        bool
	data, synced []byte
	locked       bool

	dirtyFrom, dirtyTo int // where data may differ from synced
}

// New returns an empty file system.
func New() *FS { return &FS{names: map[string]*node{}, durable: map[string]*node{}} }

// Before has hook run before each call, with no lock held. If it returns an
// error, so does the call; a write that fails still puts in half of its bytes.
func (f *FS) Before(hook func(Call) error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.hook = hook
}

// Limit keeps every file to a size. Zero is no limit.
func (f *FS) Limit(size int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.limit = size
}

// Volume keeps all the files together to a size. Zero is no limit.
func (f *FS) Volume(size int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.volume = size
}

// largest returns the size that n may reach.
func (f *FS) largest(n *node) int {
	size := cmp.Or(f.limit, math.MaxInt)
	if f.volume == 0 {
		return size
	}
	free := f.volume
	for _, other := range f.names {
		free -= len(other.data)
	}
	return min(size, len(n.data)+max(free, 0))
}

// Calls returns how many calls there have been.
func (f *FS) Calls() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.calls
}

// Bytes returns a copy of a file, or nil if there is none.
func (f *FS) Bytes(path string) []byte {
	f.mu.Lock()
	defer f.mu.Unlock()
	if n := f.names[path]; n != nil {
		return slices.Clone(n.data)
	}
	return nil
}

// Put makes a file, and the directories above it, durably.
func (f *FS) Put(path string, data []byte) {
	f.mu.Lock()
	defer f.mu.Unlock()
	n := &node{data: slices.Clone(data), synced: slices.Clone(data)}
	for ; !isRoot(path); path = filepath.Dir(path) {
		f.names[path], f.durable[path] = n, n
		n = &node{isDir: true}
	}
}

// Kill returns what a new process would find if this one died now.
func (f *FS) Kill() *FS {
	f.mu.Lock()
	defer f.mu.Unlock()
	copies := map[*node]*node{}
	clone := func(names map[string]*node) map[string]*node {
		cloned := map[string]*node{}
		for path, n := range names {
			if copies[n] == nil {
				copies[n] = &node{isDir: n.isDir, data: slices.Clone(n.data), synced: slices.Clone(n.synced), dirtyTo: len(n.data)}
			}
			cloned[path] = copies[n]
		}
		return cloned
	}
	return &FS{names: clone(f.names), durable: clone(f.durable)}
}

// PowerCut returns what the disk would hold if the power failed now. Of what was
// not synced, each sector, length and name survives or not as rng has it. With
// a nil rng, none does.
func (f *FS) PowerCut(rng *rand.Rand) *FS {
	survives := func() bool { return rng != nil && rng.IntN(2) == 0 }
	f.mu.Lock()
	defer f.mu.Unlock()
	all := maps.Clone(f.durable)
	maps.Copy(all, f.names)

	after := New()
	for _, path := range slices.Sorted(maps.Keys(all)) { // a directory comes before its files
		n := f.durable[path]
		if survives() {
			n = f.names[path]
		}
		if n != nil && after.hasDir(filepath.Dir(path)) {
			data := n.afterPowerCut(survives)
			after.names[path] = &node{isDir: n.isDir, data: data, synced: slices.Clone(data)}
		}
	}
	after.durable = maps.Clone(after.names)
	return after
}

// sectorSize is far below a real disk's, so that small writes tear too.
const sectorSize = 32

func (n *node) afterPowerCut(survives func() bool) []byte {
	size := len(n.synced)
	if survives() {
		size = len(n.data)
	}
	data := make([]byte, size)
	copy(data, n.synced)
	for at, both := 0, min(size, len(n.data)); at < both; at += sectorSize {
		if survives() {
			copy(data[at:], n.data[at:min(at+sectorSize, both)])
		}
	}
	return data
}

func isRoot(path string) bool { return filepath.Dir(path) == path }

func (f *FS) hasDir(path string) bool {
	n := f.names[path]
	return isRoot(path) || n != nil && n.isDir
}

// enter counts a call, and runs the hook.
func (f *FS) enter(op, path string) error {
	f.mu.Lock()
	f.calls++
	call, hook := Call{f.calls, op, path}, f.hook
	f.mu.Unlock()
	if hook == nil {
		return nil
	}
	return hook(call)
}

// call runs do under the lock, unless the hook fails the call.
func (f *FS) call(op, path string, do func() error) error {
	if err := f.enter(op, path); err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return do()
}

// Resolve implements [journal.FS].
func (f *FS) Resolve(path string) (string, error) { return path, f.enter("Resolve", path) }

// Open implements [journal.FS].
func (f *FS) Open(path string, mode journal.Mode) (journal.File, error) {
	opened := &file{fs: f, path: path}
	err := f.call("Open", path, func() error {
		if f.names[path] == nil && mode == journal.Create && f.hasDir(filepath.Dir(path)) {
			f.names[path] = new(node)
		}
		if opened.node = f.names[path]; opened.node == nil {
			return fs.ErrNotExist
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return opened, nil
}

// Lock implements [journal.FS].
func (f *FS) Lock(path string) (io.Closer, error) {
	lock, err := f.Open(path, journal.Create)
	if err != nil {
		return nil, err
	}
	return lock, lock.Lock()
}

// OpenDir implements [journal.FS].
func (f *FS) OpenDir(path string) (journal.Dir, error) {
	return dir{f, path}, f.enter("OpenDir", path)
}

// Mkdir implements [journal.FS].
func (f *FS) Mkdir(path string) error {
	return f.call("Mkdir", path, func() error {
		switch {
		case f.hasDir(path):
			return fs.ErrExist
		case !f.hasDir(filepath.Dir(path)):
			return fs.ErrNotExist
		}
		f.names[path] = &node{isDir: true}
		return nil
	})
}

// Remove implements [journal.FS].
func (f *FS) Remove(path string) error {
	return f.call("Remove", path, func() error {
		if f.names[path] == nil {
			return fs.ErrNotExist
		}
		delete(f.names, path)
		return nil
	})
}
