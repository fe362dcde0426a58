package home

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/journal"
)

// FileName is that of the one file in a directory that holds data.
const FileName = "footfall.journal"

// maxWrite bounds a batch, which is held in memory several times over while it is logged.
const maxWrite = 1 << 30

// Options are a footfall.Config, and what only tests set.
type Options struct {
	SyncEvery time.Duration
	Now       func() time.Time
	Logger    *slog.Logger

	FS    journal.FS // nil: the real one
	Slack int64      // zero: the default
}

func (o Options) config() engine.Config {
	return engine.Config{Kinds: Kinds, Now: o.Now, Journal: journal.Config{
		Name:      "footfall.DB",
		Magic:     "FFDB",
		SyncEvery: o.SyncEvery,
		Logger:    o.Logger,
		FS:        o.FS,
		MaxWrite:  maxWrite,
		Slack:     o.Slack,
	}}
}

func (o Options) check(dir string) error {
	switch {
	case dir == "":
		return fmt.Errorf("%w: the directory has no name", engine.ErrConfig)
	case o.SyncEvery < 0:
		return fmt.Errorf("%w: SyncEvery %v is negative", engine.ErrConfig, o.SyncEvery)
	}
	return nil
}

func (o Options) makeDir(dir string) error {
	if err := o.check(dir); err != nil {
		return err
	}
	return journal.MakeDir(cmp.Or(o.FS, journal.FS(journal.OS{})), dir)
}

// New is footfall.New.
func New(o Options) *engine.Engine { return engine.New(o.config()) }

// Open is footfall.Open.
func Open(dir string, o Options) (*engine.Engine, error) {
	if err := o.makeDir(dir); err != nil {
		return nil, err
	}
	return engine.Open(filepath.Join(dir, FileName), o.config())
}

// Follow is footfall.Follow.
func Follow(dir string, o Options) (*engine.Engine, error) {
	if err := o.check(dir); err != nil {
		return nil, err
	}
	return engine.Follow(filepath.Join(dir, FileName), o.config())
}

// Load is footfall.Load.
func Load(dir string, o Options) (*engine.Engine, error) {
	if err := o.check(dir); err != nil {
		return nil, err
	}
	if isFile(dir) {
		return engine.LoadBackup(dir, o.config())
	}
	return engine.Load(filepath.Join(dir, FileName), o.config())
}

// Restore is footfall.Restore.
func Restore(ctx context.Context, dir string, o Options, backup io.Reader) error {
	if backup == nil {
		return fmt.Errorf("%w: the backup is nil", engine.ErrConfig)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := o.makeDir(dir); err != nil {
		return err
	}
	return engine.Restore(ctx, filepath.Join(dir, FileName), o.config(), backup)
}

// Salvage is footfall.Salvage.
func Salvage(ctx context.Context, from, to string, o Options) ([]engine.Loss, error) {
	if err := cmp.Or(ctx.Err(), o.check(from), o.check(to)); err != nil {
		return nil, err
	}
	if isSameFile(from, to) {
		return nil, fmt.Errorf("%w: salvage needs a new directory, and leaves the damaged one as it is", engine.ErrConfig)
	}
	if !isFile(from) {
		from = filepath.Join(from, FileName)
	}
	rescued, losses, err := engine.Salvage(from, o.config())
	if err != nil {
		return nil, err
	}
	backup, backingUp := io.Pipe()
	defer backup.Close()
	go func() { _ = backingUp.CloseWithError(rescued.Backup(ctx, backingUp)) }()
	if err := Restore(ctx, to, o, backup); err != nil {
		return nil, err
	}
	return losses, nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func isSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
