package stream

import (
	"errors"
	"fmt"

	"github.com/footfall/footfall/internal/journal"
	"github.com/footfall/footfall/internal/streamcore"
)

// Open returns the stream kept in the file at path, which it creates if need
// be. The whole stream is in memory, and each write goes to the file first, as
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
	core, d := new(streamcore.Stream), new(disk)
	var err error
	d.journal, err = journal.Open(path, c.SyncEvery, encode(nil, core), journal.Loader{
		Base: func(data []byte) (err error) {
			if core, err = decode(data); err == nil {
				d.weight = core.Weight()
			}
			return err
		},
		Record: func(data []byte) error { return replay(core, data) },
	})
	if err != nil {
		return nil, fmt.Errorf("stream: opening %q: %w", path, err)
	}
	_, d.size = d.journal.Size()
	return &Stream{clock: c.Now, core: core, disk: d}, nil
}

// Sync returns once every write so far is on the disk. It also reports, once,
// if the last attempt to compact the journal failed, as [Stream.Close] does.
// For a stream in memory it does nothing.
func (s *Stream) Sync() error {
	if err := s.lock(); err != nil {
		return err
	}
	defer s.mu.Unlock()
	if s.disk == nil {
		return nil
	}
	return s.disk.report(s.disk.journal.Sync())
}

// A disk is a stream's journal. The nil disk of a stream in memory logs nothing.
type disk struct {
	journal *journal.Journal
	buf     record

	// The file's size, the stream's weight and the error, as of the last attempt
	// to compact.
	size, weight int64
	compactErr   error
}

// compactFloor is the growth below which compacting is not worth its syncs.
const compactFloor = 256 << 10

// compactIfDue rewrites the file once it has doubled or the stream has halved.
// Either way, the writes since the last time have paid for this one.
func (d *disk) compactIfDue(c *streamcore.Stream) {
	size, _ := d.journal.Size()
	if size > 2*d.size+compactFloor || size > compactFloor && c.Weight() < d.weight/2 {
		// The write that led here is safe in the old file, so it does not fail.
		if d.compactErr = d.rewrite(c); d.compactErr != nil {
			d.size, d.weight = size, c.Weight()
		}
	}
}

func (d *disk) rewrite(c *streamcore.Stream) error {
	if err := d.journal.Rewrite(encode(nil, c)); err != nil {
		return fmt.Errorf("stream: rewriting the journal: %w", err)
	}
	d.size, _ = d.journal.Size()
	d.weight = c.Weight()
	return nil
}

// log appends the record that build makes, unless there is no journal.
func (d *disk) log(op opcode, build func(record) record) error {
	if d == nil {
		return nil
	}
	r := build(append(d.buf[:0], byte(op)))
	if cap(r) <= 1<<16 {
		d.buf = r
	}
	if err := d.journal.Append(r); err != nil {
		return fmt.Errorf("stream: writing the journal: %w", err)
	}
	return nil
}

func (d *disk) close() error {
	if d == nil {
		return nil
	}
	return d.report(d.journal.Close())
}

// report joins the error of a sync to any that compacting has left.
func (d *disk) report(err error) error {
	if err != nil {
		err = fmt.Errorf("stream: syncing the journal: %w", err)
	}
	err, d.compactErr = errors.Join(err, d.compactErr), nil
	return err
}
