package buckets

import (
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/hllcore"
)

const (
	shardCount = 32 // one for each bit of a shardSet
	cacheLine  = 64
)

// Content is a pointer to what a shard holds: a [Table], or several. Its zero value is empty.
type Content[C any] interface {
	*C
	Len() int64
	Size() int64
	NextExpiry() engine.Deadline
	Expired(now engine.Deadline) (names []string, bytes int64)
}

// Shards spreads names over shards, so that writes to different names seldom share a lock
// or a cache line. A shard is made by its first write. The zero Shards is empty.
//
// Whoever holds a shard's lock calls no method of Shards.
type Shards[C any, P Content[C]] struct {
	shards [shardCount]atomic.Pointer[Shard[C, P]]
	next   atomic.Int64 // the first deadline XOR Never, so that zero is Never

	making sync.Mutex // held to make a shard, or to lock several
	noting sync.Mutex // held to change next; taken after a shard's lock
}

// A Shard is the content of some names, with the lock that guards it.
type Shard[C any, P Content[C]] struct {
	_       [cacheLine]byte
	mu      sync.Mutex
	Content C
	next    engine.Deadline // as last noted; changed under both mu and owner.noting
	owner   *Shards[C, P]
	_       [cacheLine]byte
}

// shardOf has no seed, so that the same writes are always saved in the same order.
func shardOf(name string) int { return int(hllcore.Hash(name) % shardCount) }

// Lock locks the shard of a name, and makes it if need be.
func (s *Shards[C, P]) Lock(name string) *Shard[C, P] {
	i := shardOf(name)
	shard := s.shards[i].Load()
	if shard == nil {
		shard = s.create(i)
	}
	shard.mu.Lock()
	return shard
}

func (s *Shards[C, P]) create(i int) *Shard[C, P] {
	s.making.Lock()
	defer s.making.Unlock()
	if s.shards[i].Load() == nil {
		s.shards[i].Store(&Shard[C, P]{next: engine.Never, owner: s})
	}
	return s.shards[i].Load()
}

// Find locks the shard of a name, or returns nil if it was never made.
func (s *Shards[C, P]) Find(name string) *Shard[C, P] { return s.lockIfMade(shardOf(name)) }

func (s *Shards[C, P]) lockIfMade(i int) *Shard[C, P] {
	shard := s.shards[i].Load()
	if shard != nil {
		shard.mu.Lock()
	}
	return shard
}

// Lock locks a shard again, as a [View] does.
func (s *Shard[C, P]) Lock() { s.mu.Lock() }

// Unlock unlocks the shard, after noting any change in when it first expires.
func (s *Shard[C, P]) Unlock() {
	if next := P(&s.Content).NextExpiry(); next != s.next {
		s.owner.noteExpiry(s, next)
	}
	s.mu.Unlock()
}

func (s *Shards[C, P]) noteExpiry(changed *Shard[C, P], next engine.Deadline) {
	s.noting.Lock()
	defer s.noting.Unlock()
	changed.next = next
	for i := range s.shards {
		if shard := s.shards[i].Load(); shard != nil {
			next = min(next, shard.next)
		}
	}
	s.next.Store(int64(next ^ engine.Never))
}

// NextExpiry returns when the first bucket of any shard expires.
func (s *Shards[C, P]) NextExpiry() engine.Deadline {
	return engine.Deadline(s.next.Load()) ^ engine.Never
}

// Each yields the content of each shard that has been made, locking one at a time.
func (s *Shards[C, P]) Each(yield func(*C) bool) {
	for i, wanted := 0, true; wanted && i < shardCount; i++ {
		if shard := s.lockIfMade(i); shard != nil {
			wanted = yield(&shard.Content)
			shard.Unlock()
		}
	}
}

// Len is the sum of each shard's.
func (s *Shards[C, P]) Len() (n int64) {
	for content := range s.Each {
		n += P(content).Len()
	}
	return n
}

// Size is the sum of each shard's.
func (s *Shards[C, P]) Size() (bytes int64) {
	for content := range s.Each {
		bytes += P(content).Size()
	}
	return bytes
}

// Empty reports whether no shard holds anything.
func (s *Shards[C, P]) Empty() bool {
	for content := range s.Each {
		if P(content).Size() > 0 {
			return false
		}
	}
	return true
}

// Expired is [Table.Expired] for as many shards as fill a batch.
func (s *Shards[C, P]) Expired(now engine.Deadline) (names []string, bytes int64) {
	nameBytes := 0
	for content := range s.Each {
		due, size := P(content).Expired(now)
		names, bytes = append(names, due...), bytes+size
		for _, name := range due {
			nameBytes += 1 + len(name)
		}
		if nameBytes >= engine.SweepBytes {
			break
		}
	}
	return names, bytes
}

// A shardSet has a bit for each shard.
type shardSet uint32

const allShards = ^shardSet(0)

func (set shardSet) all(yield func(int) bool) {
	for ; set != 0; set &= set - 1 {
		if !yield(bits.TrailingZeros32(uint32(set))) {
			return
		}
	}
}

// lockSet locks those of some shards that have been made. None is made meanwhile, so there is
// a moment at which those are as they stay, and the others are empty.
func (s *Shards[C, P]) lockSet(wanted shardSet) (locked shardSet) {
	s.making.Lock()
	defer s.making.Unlock()
	for i := range wanted.all {
		if s.lockIfMade(i) != nil {
			locked |= 1 << i
		}
	}
	return locked
}

func (s *Shards[C, P]) unlockSet(locked shardSet) {
	for i := range locked.all {
		s.shards[i].Load().Unlock()
	}
}

// AtOnce yields each shard that has been made, with all of them locked.
func (s *Shards[C, P]) AtOnce(yield func(*Shard[C, P]) bool) {
	locked := s.lockSet(allShards)
	defer s.unlockSet(locked)
	for i := range locked.all {
		if !yield(s.shards[i].Load()) {
			return
		}
	}
}

// Borrow appends a [Table.Borrow] for each name, all at one moment. Table picks one of a
// shard's tables.
func Borrow[C any, P Content[C], T Value[T]](dst []Loan[T], s *Shards[C, P], table func(*C) *Table[T], names []string, from, to Key) []Loan[T] {
	if len(names) == 1 {
		var loan Loan[T]
		if shard := s.Find(names[0]); shard != nil {
			loan = table(&shard.Content).Borrow(names[0], from, to)
			shard.Unlock()
		}
		return append(dst, loan)
	}

	var wanted shardSet
	for _, name := range names {
		wanted |= 1 << shardOf(name)
	}
	locked := s.lockSet(wanted)
	defer s.unlockSet(locked)
	for _, name := range names {
		var loan Loan[T]
		if i := shardOf(name); locked&(1<<i) != 0 {
			loan = table(&s.shards[i].Load().Content).Borrow(name, from, to)
		}
		dst = append(dst, loan)
	}
	return dst
}
