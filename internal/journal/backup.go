package journal

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/footfall/footfall/internal/snapshot"
)

// Backup writes a file that holds the state at one moment during the call. The
// records that come meanwhile wait in memory until the values are written.
func (l *Log) Backup(ctx context.Context, w io.Writer) error {
	s := l.newSaver(w, ctx.Err)
	defer s.close()
	if err := s.writeBase(l.state.Save); err != nil {
		return err
	}
	// A value may reflect part of the batch being applied. The tail needs it all.
	l.flush()
	return s.finish()
}

// Restore makes a backup the file at path. It first checks that the backup is
// whole, and that load takes its values. If the file has a value already, the
// error is [fs.ErrExist].
func Restore(ctx context.Context, path string, c Config, backup io.Reader, load func(Value) error) error {
	l, existing, err := acquire(path, c, nil)
	if err != nil {
		return err
	}
	err = Read(existing, c, func(Value) error { return fs.ErrExist })
	if err != nil {
		err = fmt.Errorf("it holds data: %w", fs.ErrExist)
	} else {
		err = l.withTemp(func(temp File) (bool, error) { return l.restoreTo(ctx, temp, backup, load) })
	}
	return errors.Join(err, l.release())
}

func (l *Log) restoreTo(ctx context.Context, temp File, backup io.Reader, load func(Value) error) (replaced bool, err error) {
	// The header comes first, so that a file of another kind is refused at once.
	var data bytes.Buffer
	source := io.TeeReader(cancellable{ctx, backup}, &pacedWriter{file: temp})
	if _, err := data.ReadFrom(io.LimitReader(source, headerSize)); err != nil {
		return false, err
	}
	if _, _, err := l.config.readHeader(data.Bytes()); err != nil {
		return false, err
	}
	if _, err := data.ReadFrom(source); err != nil {
		return false, err
	}
	found, err := l.config.read(data.Bytes(), load)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return false, err
	}
	if !found.complete {
		return false, fmt.Errorf("%w: the backup does not end where it should", snapshot.ErrCorrupt)
	}
	old, err := l.install(&activeFile{File: temp})
	if old != nil {
		_ = old.Close()
	}
	return old != nil, err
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
