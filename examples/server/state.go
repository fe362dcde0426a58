package main

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/google/renameio/v2/maybe"

	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/streak"
)

// state is what outlives a restart. Package gob saves each field through its
// MarshalBinary, which is safe while requests are writing.
type state struct {
	Streaks  *streak.MemoryStore
	Visitors *uv.MemoryStore
}

// loadState reads the file at path, or starts afresh if there is none.
func loadState(path string) (state, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return state{new(streak.MemoryStore), new(uv.MemoryStore)}, nil
	}
	var s state
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(data)).Decode(&s)
	}
	if err == nil && (s.Streaks == nil || s.Visitors == nil) {
		err = errors.New("a store is missing")
	}
	if err != nil {
		return state{}, fmt.Errorf("loading the state in %s: %w", path, err)
	}
	return s, nil
}

// save replaces the file at path. Except on Windows, a crash leaves either the
// old file or the new one.
func (s state) save(path string) error {
	var buf bytes.Buffer
	err := gob.NewEncoder(&buf).Encode(s)
	if err == nil {
		err = maybe.WriteFile(path, buf.Bytes(), 0o600)
	}
	if err != nil {
		return fmt.Errorf("saving the state in %s: %w", path, err)
	}
	return nil
}
