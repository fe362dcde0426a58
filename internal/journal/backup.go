package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"sync"
)

// BackupBacklog is the most bytes of records that wait in memory for a backup.
const BackupBacklog = 256 << 20

var errBackupBehind = fmt.Errorf("its writer fell more than %d MiB of writes behind", BackupBacklog>>20)

// Backup writes a file that holds the values at one moment during the call. The
// records that come meanwhile wait in memory until the values are written. Once ctx
// ends, or too many are waiting, it lets go of all that it holds, even while w is
// stalled. Then it calls done, as it does in any case before it returns.
func (l *Log) Backup(ctx context.Context, w io.Writer, done func()) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	saved, saving := io.Pipe()
	context.AfterFunc(ctx, func() { _ = saving.CloseWithError(context.Cause(ctx)) })

	s := newSaver(l.config, salt(rand.Uint64()), saving, ctx.Err)
	s.follow(l, tail{limit: BackupBacklog, overflowed: func() { cancel(errBackupBehind) }})
	var saver sync.WaitGroup
	saver.Go(func() {
		defer done()
		defer s.close()
		err := s.writeValues(l.save)
		if err == nil {
			err = s.finish(0)
		}
		_ = saving.CloseWithError(cmp.Or(context.Cause(ctx), err))
	})

	_, err := io.Copy(w, saved)
	cancel(err)
	saver.Wait()
	return err
}

// ErrOlder is the error of [BackUpFile] for a file whose values must be loaded to be saved
// in this version. Nothing has been written.
var ErrOlder = errors.New("an older release wrote the file")

// BackUpFile writes a backup of what is safe in a file that another process is writing.
func BackUpFile(ctx context.Context, path string, c Config, w io.Writer) error {
	s := newSaver(c, salt(rand.Uint64()), w, ctx.Err)
	err := s.writeValues(func(*Saver) error {
		f, err := Follow(path, c, copyingSink{s})
		if err != nil {
			return err
		}
		return f.Close()
	})
	if err != nil {
		return err
	}
	return s.end(baseEnd{})
}

// A copyingSink saves what it is given.
type copyingSink struct{ saver *Saver }

func (c copyingSink) Piece(key, piece []byte) error  { return c.saver.Piece(key, piece) }
func (c copyingSink) Records(records []Record) error { return c.saver.writeBatch(records) }
func (copyingSink) Snapshot(_, _ []byte) error       { return ErrOlder }
func (c copyingSink) EndBase() error                 { return c.saver.Cut() }

// Restore makes a backup the file at path. It first checks that the backup is whole,
// and that trial takes it. If the file has data already, the error is [fs.ErrExist].
func Restore(ctx context.Context, path string, c Config, backup io.Reader, trial Sink) (err error) {
	l := NewLog(c, nil)
	l.path, err = c.fs().Resolve(path)
	if err != nil {
		return err
	}
	err = l.acquire()
	if err == nil && l.holdsData() {
		err = fmt.Errorf("it holds data: %w", fs.ErrExist)
	}
	if err == nil {
		err = l.withTemp(func(temp File) (bool, error) { return l.restoreTo(ctx, temp, backup, trial) })
	}
	return errors.Join(err, l.release())
}

// holdsData is true of a damaged file too.
func (l *Log) holdsData() bool {
	if l.file == nil || l.file.size == 0 {
		return false
	}
	_, err := Read(l.file, l.config, refusingSink{})
	return err != nil
}

// A refusingSink takes only a file with nothing in it.
type refusingSink struct{}

func (refusingSink) Piece(_, _ []byte) error    { return fs.ErrExist }
func (refusingSink) Snapshot(_, _ []byte) error { return fs.ErrExist }
func (refusingSink) Records([]Record) error     { return fs.ErrExist }
func (refusingSink) EndBase() error             { return nil }

func (l *Log) restoreTo(ctx context.Context, temp File, backup io.Reader, trial Sink) (replaced bool, err error) {
	from, to := cancellable{ctx, backup}, &pacedWriter{file: temp}

	// The header comes first, so that a file of another kind is refused at once.
	if _, err := io.Copy(to, io.LimitReader(from, headerSize)); err != nil {
		return false, err
	}
	start := reader{source: temp}
	start.refresh()
	if err := start.readHeader(l.config, 0); err != nil {
		return false, err
	}
	if _, err := io.Copy(to, from); err != nil {
		return false, err
	}
	if err := cmp.Or(ReadWhole(temp, l.config, trial), ctx.Err()); err != nil {
		return false, err
	}
	old := l.file
	replaced, err = l.install(&activeFile{File: temp})
	if replaced && old != nil {
		_ = old.Close()
	}
	return replaced, err
}

// A cancellable is a reader that stops when its context ends.
type cancellable struct {
	ctx    context.Context
	reader io.Reader
}

func (c cancellable) Read(b []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.reader.Read(b)
}
