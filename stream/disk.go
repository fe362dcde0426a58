package stream

import (
	"context"
	"fmt"

	"github.com/footfall/footfall/internal/journal"
	"github.com/footfall/footfall/internal/kind/streams"
	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/stream/internal/journalv1"
)

// Open returns the stream kept in the file at path, which it creates if need
// be. The whole stream is in memory, and each write goes to the file too, as
// with Redis's append-only file. A write that the file refuses is an error, and
// changes nothing. The file is compacted in the background.
//
// No call sees a write until it is safe in the file, and no read waits for the disk.
//
// What a crash has torn off the end is dropped, and logged. Damage before that,
// or a closed file that has been cut short, is [ErrCorrupt], and the file is left
// as it is. Until [Stream.Close], opening the
// file again is [ErrLocked]; the lock is on a second file, path + ".lock", which
// stays. A file in an older format is rewritten in the current one.
func Open(path string, c Config) (*Stream, error) { return openOn(journal.OS{}, path, c) }

func openOn(fsys journal.FS, path string, c Config) (*Stream, error) {
	if c.SyncEvery < 0 {
		return nil, fmt.Errorf("stream: %w: SyncEvery %v is negative", ErrOption, c.SyncEvery)
	}
	s, err := streams.Open(path, c.settings(), journal.Config{
		Name:           "stream journal",
		Magic:          "FFSJ",
		SyncEvery:      c.SyncEvery,
		FS:             fsys,
		Logger:         c.Logger,
		AdoptEmpty:     true,
		ReplayVersion1: replayVersion1,
	})
	if err != nil {
		return nil, fmt.Errorf("stream: opening %q: %w", path, err)
	}
	return (*Stream)(s), nil
}

// replayVersion1 returns the snapshot that a version 1 journal comes to.
func replayVersion1(base []byte, records [][]byte) (_ []byte, err error) {
	c := new(streamcore.Stream)
	if base != nil {
		c, err = streams.Decode(base)
		if err != nil {
			return nil, err
		}
	}
	replay := journalv1.New(c)
	for i, record := range records {
		if err := replay.Record(record); err != nil {
			return nil, fmt.Errorf("record %d: %w", i+1, err)
		}
	}
	replay.Flush()
	return streams.Encode(nil, c), nil
}

// Sync returns once every write so far is on the disk. It also reports, once,
// if the last attempt to compact the journal failed, as [Stream.Close] does.
// For a stream in memory it does nothing.
func (s *Stream) Sync() error { return s.inner().Sync() }

// Compact rewrites the journal at once, so that whatever was deleted or trimmed
// before the call is no longer in it. Other calls go on meanwhile. If it fails
// or ctx ends, the old file stays in use. For a stream in memory it does nothing.
func (s *Stream) Compact(ctx context.Context) error { return s.inner().Compact(ctx) }
