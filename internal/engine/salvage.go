package engine

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/footfall/footfall/internal/journal"
	"github.com/footfall/footfall/internal/snapshot"
)

// A Loss is something that [Salvage] could not rescue.
type Loss struct {
	Problem string
	Values  []string // that it touches, as far as can be told
}

// Salvage returns an engine in memory with whatever is intact in the file at path, which
// it neither writes nor locks.
func Salvage(path string, c Config) (*Engine, []Loss, error) {
	file, _, err := journal.OpenToRead(path, c.Journal)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	e := New(c)
	sink := &forgivingLoader{loader: e.newLoader(), refused: map[string]int{}}
	gaps, err := journal.Salvage(file, c.Journal, sink)
	if err != nil {
		return nil, nil, err
	}
	var losses []Loss
	for _, gap := range gaps {
		losses = append(losses, e.lossOf(gap))
	}
	return e, append(losses, sink.allLosses()...), nil
}

func (e *Engine) lossOf(gap journal.Gap) Loss {
	held := "writes"
	switch {
	case gap.InBase:
		held = "part of the checkpoint"
	case gap.Records > 0:
		held = fmt.Sprintf("writes of %d operations", gap.Records)
	}
	loss := Loss{Problem: fmt.Sprintf("bytes %d to %d are damaged or missing, and held %s", gap.From, gap.To, held)}
	for _, rawKey := range gap.Keys {
		if key, err := e.parseKey(rawKey); err == nil {
			loss.Values = append(loss.Values, key.String())
		}
	}
	slices.Sort(loss.Values)
	loss.Values = slices.Compact(loss.Values)
	return loss
}

// A forgivingLoader leaves out the values and records that need what was lost.
type forgivingLoader struct {
	*loader
	losses  []Loss
	skipped []byte         // the key of a value that has failed, whose other pieces go too
	refused map[string]int // how many records of each value
}

// forgive notes the failure of the value being loaded. A file that is too new is not damaged.
func (l *forgivingLoader) forgive(err error) error {
	if err == nil || errors.Is(err, snapshot.ErrVersion) {
		return err
	}
	l.losses = append(l.losses, Loss{"a saved value is left out whole, since it cannot be loaded without its lost part", []string{l.key.String()}})
	l.value, l.skipped = nil, bytes.Clone(l.rawKey)
	return nil
}

func (l *forgivingLoader) Piece(rawKey, piece []byte) error {
	if l.skipped != nil && bytes.Equal(rawKey, l.skipped) {
		return nil
	}
	if !bytes.Equal(rawKey, l.rawKey) {
		if err := l.EndBase(); err != nil {
			return err
		}
	}
	return l.forgive(l.loader.Piece(rawKey, piece))
}

func (l *forgivingLoader) Snapshot(rawKey, data []byte) error {
	return l.forgive(l.loader.Snapshot(rawKey, data))
}

func (l *forgivingLoader) EndBase() error { return l.forgive(l.loader.EndBase()) }

func (l *forgivingLoader) Records(records []journal.Record) error {
	for i := range records {
		err := l.loader.Records(records[i : i+1])
		if errors.Is(err, snapshot.ErrVersion) {
			return err
		}
		if err != nil {
			l.refused[l.key.String()]++
		}
	}
	return nil
}

func (l *forgivingLoader) allLosses() []Loss {
	for _, value := range slices.Sorted(maps.Keys(l.refused)) {
		problem := fmt.Sprintf("%d later operations are left out, since they build on what was lost", l.refused[value])
		l.losses = append(l.losses, Loss{problem, []string{value}})
	}
	return l.losses
}
