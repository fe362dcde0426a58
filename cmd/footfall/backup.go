package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/footfall/footfall"
	homes "github.com/footfall/footfall/internal/home"
	"github.com/footfall/footfall/internal/journal"
)

// standardStream stands for a file, as standard input or output.
const standardStream = "-"

var backupCommand = command{
	name:    "backup",
	args:    []string{"DIR", "FILE"},
	summary: "write a directory's data to one file",
	details: `Checks DIR and writes its data to FILE, or to standard output if FILE is "-".
FILE is replaced only once the new backup is whole. A running app should call
DB.Backup instead, which needs no second copy of the data in memory.`,
	prepare: withoutFlags(backup),
}

var restoreCommand = command{
	name:    "restore",
	args:    []string{"FILE", "DIR"},
	summary: "make a directory from a backup",
	details: `Checks the backup in FILE, or on standard input if FILE is "-", and makes DIR
hold it. It refuses a DIR that already holds data.`,
	prepare: withoutFlags(restore),
}

func backup(ctx context.Context, c console, args []string) error {
	dir, path := args[0], args[1]
	if err := checkLocal(dir, path); err != nil {
		return err
	}
	if path != standardStream {
		if err := checkTarget(path, dir); err != nil {
			return err
		}
	}
	db, err := footfall.Load(dir, footfall.Config{})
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
	if err := os.Rename(f.Name(), path); err != nil {
		return err
	}
	return syncDir(filepath.Dir(path))
}

// checkLocal refuses a server where only files make sense.
func checkLocal(places ...string) error {
	if slices.ContainsFunc(places, isURL) {
		return errors.New(`it takes no URL: to move data to or from Redis, use "footfall copy"`)
	}
	if slices.ContainsFunc(places, likeAddress.MatchString) {
		return errors.New(`an argument looks like a server's address: for Redis use "footfall copy", and for a path write ./NAME`)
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
func checkTarget(path, dir string) error {
	if target, err := os.Stat(path); err == nil && !target.Mode().IsRegular() {
		return fmt.Errorf("%q is not a regular file; for standard output, give %q", path, standardStream)
	}
	if strings.EqualFold(filepath.Base(path), homes.FileName) {
		return fmt.Errorf(`%q is where a directory keeps its data: to fill a directory, use "footfall restore"`, path)
	}
	source, sourceErr := os.Stat(dir)
	parent, parentErr := os.Stat(filepath.Dir(path))
	if err := errors.Join(sourceErr, parentErr); err != nil {
		return err
	}
	if os.SameFile(source, parent) {
		return fmt.Errorf("%q is in the directory itself: put the backup elsewhere", path)
	}
	return nil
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
