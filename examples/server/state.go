package main

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/streak"
)

// A stateFile is the single file in which version 1 of the service kept its
// data. Package gob loads each field through its UnmarshalBinary.
type stateFile struct {
	Streaks  *streak.MemoryStore
	Visitors *uv.MemoryStore
}

// importStateFile merges the file at path, if there is one, into db. The file is
// only read. Merging it again changes nothing, so a crash partway does no harm.
func importStateFile(ctx context.Context, path string, db *footfall.DB) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = merge(ctx, data, db)
	}
	if err != nil {
		return fmt.Errorf("loading the state in %s: %w", path, err)
	}
	log.Printf("merged the check-ins of %s, which can now be deleted", path)
	return nil
}

func merge(ctx context.Context, data []byte, db *footfall.DB) error {
	var old stateFile
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&old); err != nil {
		return err
	}
	if old.Streaks == nil || old.Visitors == nil {
		return errors.New("a store is missing")
	}
	return errors.Join(old.Streaks.MergeInto(ctx, db.Streaks()), old.Visitors.MergeInto(ctx, db.Visitors()))
}
