package engine

import (
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
)

// A stripeLock is a [sync.RWMutex] with a second way to share it, for the writes of Shared
// kinds. RLock counts all its holders in one cache line, which cores would pass to and fro
// with every write. These holders are counted in lanes, each with a line of its own.
type stripeLock struct {
	sync.RWMutex
	lanes atomic.Pointer[lanes] // nil until one is needed; set only under RLock
}

const (
	laneBits  = 5
	cacheLine = 64
)

type lanes struct {
	closed atomic.Bool // by Lock
	each   [1 << laneBits]lane
}

type lane struct {
	_       [cacheLine - 4]byte
	holders atomic.Int32
}

// laneOf picks a lane by an operation's address. Any would be right, but everyday operations
// come from a [sync.Pool], so this way a core keeps to one.
func laneOf(h *Head) uint64 {
	const goldenRatio = 0x9E3779B97F4A7C15 // which spreads near addresses far apart
	return uint64(uintptr(unsafe.Pointer(h))) * goldenRatio >> (64 - laneBits)
}

// enter shares the lock until [lane.leave].
func (l *stripeLock) enter(h *Head) *lane {
	if all := l.lanes.Load(); all != nil {
		// Lock closes the lanes and then looks at them, so one of the two sees the other.
		own := &all.each[laneOf(h)]
		own.holders.Add(1)
		if !all.closed.Load() {
			return own
		}
		own.leave()
	}
	return l.waitAndEnter(h)
}

func (l *stripeLock) waitAndEnter(h *Head) *lane {
	l.RLock()
	defer l.RUnlock()
	if l.lanes.Load() == nil {
		l.lanes.CompareAndSwap(nil, new(lanes))
	}
	own := &l.lanes.Load().each[laneOf(h)]
	own.holders.Add(1)
	return own
}

func (l *lane) leave() { l.holders.Add(-1) }

// Lock waits for the holders of both sorts. One in a lane only applies an operation, so it
// is soon gone.
func (l *stripeLock) Lock() {
	l.RWMutex.Lock()
	all := l.lanes.Load()
	if all == nil {
		return
	}
	all.closed.Store(true)
	for i := range all.each {
		for all.each[i].holders.Load() != 0 {
			runtime.Gosched()
		}
	}
}

// Unlock undoes Lock.
func (l *stripeLock) Unlock() {
	if all := l.lanes.Load(); all != nil {
		all.closed.Store(false)
	}
	l.RWMutex.Unlock()
}
