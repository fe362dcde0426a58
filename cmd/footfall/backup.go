package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/internal/journal"
)

// standardStream stands for a file, as standard input or output.
const standardStream = "-"

var backupCommand = command{
	name:    "backup",
	args:    []string{"DIR", "FILE"},
	summary: "write a directory's data to one file",
	details: `Checks DIR and writes its data to FILE, or to standard output if FILE is "-".
An app may have DIR open: the backup then holds only writes that are safe.
FILE appears once it is whole. A running app can call DB.Backup instead, which
needs no second copy of the data in memory.

Flags:`,
	prepare: func(flags *flag.FlagSet) action {
		replace := flags.Bool("replace", false, "if FILE exists, replace it once the new backup is whole")
		return func(ctx context.Context, c console, args []string) error {
			return backup(ctx, c, args[0], args[1], *replace)
		}
	},
}

var restoreCommand = command{
	name:    "restore",
	args:    []string{"FILE", "DIR"},
	summary: "make a directory from a backup",
	details: `Checks the backup in FILE, or on standard input if FILE is "-", and makes DIR
hold it. It refuses a DIR that already holds data.`,
	prepare: withoutFlags(restore),
}

func backup(ctx context.Context, c console, dir, path string, replace bool) error {
	if err := checkLocal(dir, path); err != nil {
		return err
	}
	if path != standardStream {
		if err := checkTarget(path, dir, replace); err != nil {
			return err
		}
	}
	db, err := openSafeWrites(ctx, dir)
	if err != nil {
		return err
	}
	defer db.Close()
	if path == standardStream {
		return db.Backup(ctx, c.out)
	}

	f, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.partial")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name()) // gone already, unless a step fails
	if err := errors.Join(db.Backup(ctx, f), f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := publish(f.Name(), path, replace); err != nil {
		return err
	}
	return syncDir(filepath.Dir(path))
}

// openSafeWrites returns a DB whose backup has no write that the app may yet be refused.
func openSafeWrites(ctx context.Context, dir string) (*footfall.DB, error) {
	db, err := footfall.Follow(dir, footfall.Config{})
	if err != nil {
		return nil, err
	}
	// A follower cannot back up an older release's file. Find that out before any output.
	err = db.Backup(ctx, io.Discard)
	if err == nil {
		return db, nil
	}
	_ = db.Close() // it has only read
	if errors.Is(err, errors.ErrUnsupported) {
		return footfall.Load(dir, footfall.Config{})
	}
	return nil, err
}

// publish gives a finished file its name.
func publish(partial, path string, replace bool) error {
	if !replace {
		// A link fails if the name has been taken meanwhile, where a rename would not.
		if err := os.Link(partial, path); err == nil {
			return os.Remove(partial)
		}
		// Some file systems have no links.
		if err := checkAbsent(path); err != nil {
			return err
		}
	}
	return os.Rename(partial, path)
}

func checkAbsent(path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%q exists: choose another name, or give -replace", path)
	}
	return nil
}

// checkLocal refuses a server where only files make sense.
func checkLocal(places ...string) error {
	if slices.ContainsFunc(places, isURL) {
		return errors.New(`it takes no URL: to move data to or from Redis, use "footfall copy"`)
	}
	return nil
}

// syncDir makes the names in a directory outlast a power cut.
func syncDir(path string) error {
	dir, err := journal.OS{}.OpenDir(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// checkTarget refuses a path that a backup of dir must not replace.
func checkTarget(path, dir string, replace bool) error {
	if target, err := os.Stat(path); err == nil && !target.Mode().IsRegular() {
		return fmt.Errorf("%q is not a regular file; for standard output, give %q", path, standardStream)
	}
	source, sourceErr := os.Stat(dir)
	parent, parentErr := os.Stat(filepath.Dir(path))
	if err := errors.Join(sourceErr, parentErr); err != nil {
		return err
	}
	if os.SameFile(source, parent) {
		return fmt.Errorf("%q is in the directory itself: put the backup elsewhere", path)
	}
	if replace {
		return nil
	}
	return checkAbsent(path)
}

func restore(ctx context.Context, c console, args []string) error {
	path, dir := args[0], args[1]
	if err := checkLocal(path, dir); err != nil {
		return err
	}
	if path == standardStream {
		return footfall.Restore(ctx, dir, c.in)
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	return footfall.Restore(ctx, dir, f)
}
