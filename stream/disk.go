package stream

import (
	"context"
	"fmt"

	"github.com/footfall/footfall/internal/journal"
	"github.com/footfall/footfall/internal/streamcore"
)

// Open returns the stream kept in the file at path, which it creates if need
// be. The whole stream is in memory, and each write goes to the file too, as
// with Redis's append-only file. A write that the file refuses is an error, and
// changes nothing. The file is compacted in the background.
//
// The answer to a write, a group's read or a ReadWait rests only on what is safe
// in the file. Other reads do not wait for it, so they can see a write that has
// yet to return, and may still fail.
//
// What a crash has torn off the end is dropped. Damage before that is
// [ErrCorrupt], and the file is left as it is. Until [Stream.Close], opening the
// file again is [ErrLocked]; the lock is on a second file, path + ".lock", which
// stays. A file in an older format is rewritten in the current one.
func Open(path string, c Config) (*Stream, error) { return openOn(journal.OS{}, path, c) }

func openOn(fsys journal.FS, path string, c Config) (*Stream, error) {
	if c.SyncEvery < 0 {
		return nil, fmt.Errorf("stream: %w: SyncEvery %v is negative", ErrOption, c.SyncEvery)
	}
	s := New(c)
	state := keep(s, "", func() *journal.Log { return s.file })
	file, err := journal.OpenLog(path, journal.Config{Name: "stream journal", Magic: "FFSJ", SyncEvery: c.SyncEvery, FS: fsys}, state)
	if err != nil {
		return nil, fmt.Errorf("stream: opening %q: %w", path, err)
	}
	s.file = file
	return s, nil
}

// Sync returns once every write so far is on the disk. It also reports, once,
// if the last attempt to compact the journal failed, as [Stream.Close] does.
// For a stream in memory it does nothing.
func (s *Stream) Sync() error {
	if err := s.checkOpen(); err != nil || s.file == nil {
		return err
	}
	return journalError("syncing", s.file.Sync())
}

// Compact rewrites the journal at once, so that whatever was deleted or trimmed
// before the call is no longer in it. Other calls go on meanwhile. If it fails
// or ctx ends, the old file stays in use. For a stream in memory it does nothing.
func (s *Stream) Compact(ctx context.Context) error {
	if err := s.checkOpen(); err != nil || s.file == nil {
		return err
	}
	return journalError("compacting", s.file.Compact(ctx))
}

// checkOpen returns the error that a write would start with.
func (s *Stream) checkOpen() error {
	err := s.lock()
	if err == nil {
		s.mu.Unlock()
	}
	return err
}

// rewriteAs is [Stream.replace] for a stream with a file of its own. Writing
// the file anew leaves nothing of the old contents, and has no limit of size.
func (s *Stream) rewriteAs(c *streamcore.Stream) error {
	// The lock is taken only once no other compaction is running, which would need it.
	locked := false
	err := s.file.Rewrite(context.Background(), func(saver *journal.Saver) error {
		if err := s.lock(); err != nil {
			return err
		}
		locked = true
		return kept{s}.saveAs(saver, c, s.log.position())
	})
	if locked {
		defer s.mu.Unlock()
	}
	if err != nil {
		return journalError("replacing", err)
	}
	s.restartFrom(c)
	s.waiting.replaced()
	return nil
}
