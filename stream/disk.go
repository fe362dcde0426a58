package stream

import (
	"errors"
	"fmt"

	"github.com/footfall/footfall/internal/journal"
	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/stream/internal/journalv1"
)

// Open returns the stream kept in the file at path, which it creates if need
// be. The whole stream is in memory, and each write goes to the file too, as
// with Redis's append-only file. A write that the file refuses is an error, and
// changes nothing. The file is compacted as it goes.
//
// A last record torn by a crash is dropped. Damage before that is [ErrCorrupt],
// and the file is left as it is. Until [Stream.Close], opening the file again
// is [ErrLocked]; the lock is on a second file, path + ".lock", which stays.
func Open(path string, c Config) (*Stream, error) {
	if c.SyncEvery < 0 {
		return nil, fmt.Errorf("stream: %w: SyncEvery %v is negative", ErrOption, c.SyncEvery)
	}
	s := New(c)
	core, f := new(streamcore.Stream), &file{stream: s}
	calls := journalv1.New(core)
	var err error
	f.journal, err = journal.Open(path, c.SyncEvery, encode(nil, core), journal.Loader{
		Base: func(data []byte) (err error) {
			core, err = decode(data)
			if err == nil {
				calls, f.weight = journalv1.New(core), core.Weight()
			}
			return err
		},
		Record: func(data []byte) error {
			if data[0] != effectsMark {
				return calls.Record(data)
			}
			calls.Flush()
			return core.Apply(data[1:])
		},
	})
	if err != nil {
		return nil, fmt.Errorf("stream: opening %q: %w", path, err)
	}
	calls.Flush()
	_, f.size = f.journal.Size()
	s.file, s.log = f, &log{to: f}
	s.setCore(core)
	return s, nil
}

// Sync returns once every write so far is on the disk. It also reports, once,
// if the last attempt to compact the journal failed, as [Stream.Close] does.
// For a stream in memory it does nothing.
func (s *Stream) Sync() error {
	if err := s.lock(); err != nil {
		return err
	}
	defer s.mu.Unlock()
	if s.file == nil {
		return nil
	}
	return s.file.report(s.file.journal.Sync())
}

// effectsMark starts a record of effects. No call has this opcode.
const effectsMark = 0xff

// A file is a stream's own journal.
type file struct {
	stream   *Stream
	journal  *journal.Journal
	position uint64

	// The file's size, the stream's weight and the error, as of the last attempt
	// to compact.
	size, weight int64
	compactErr   error
}

// compactFloor is the growth below which compacting is not worth its syncs.
const compactFloor = 256 << 10

func (f *file) Append(record []byte) (uint64, error) {
	if err := f.journal.Append(append([]byte{effectsMark}, record...)); err != nil {
		return 0, err
	}
	f.position++
	f.compactIfDue(f.stream.core)
	return f.position, nil
}

func (f *file) Wait(uint64) error { return nil } // Append has synced

// compactIfDue rewrites the file once it has doubled or the stream has halved.
func (f *file) compactIfDue(c *streamcore.Stream) {
	size, _ := f.journal.Size()
	if size > 2*f.size+compactFloor || size > compactFloor && c.Weight() < f.weight/2 {
		f.compactErr = f.rewrite(c)
		if f.compactErr != nil {
			f.size, f.weight = size, c.Weight()
		}
	}
}

func (f *file) rewrite(c *streamcore.Stream) error {
	if err := f.journal.Rewrite(encode(nil, c)); err != nil {
		return fmt.Errorf("stream: rewriting the journal: %w", err)
	}
	f.size, _ = f.journal.Size()
	f.weight = c.Weight()
	return nil
}

func (f *file) close() error { return f.report(f.journal.Close()) }

// report joins the error of a sync to any that compacting has left.
func (f *file) report(err error) error {
	if err != nil {
		err = fmt.Errorf("stream: syncing the journal: %w", err)
	}
	err, f.compactErr = errors.Join(err, f.compactErr), nil
	return err
}
