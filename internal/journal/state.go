package journal

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
)

// A State is what a [Log] keeps: any number of values, each under a key.
type State interface {
	// Load takes one value from a file. It is called once for each key, for
	// several keys at a time.
	Load(Value) error

	// Save hands every value to the Saver, while writes go on.
	Save(*Saver) error
}

// A Value is all that a file holds under one key. The bytes are lent.
type Value struct {
	Key     string
	Version byte     // of the file
	Base    []byte   // nil if the value is newer than the last checkpoint
	Records [][]byte // the changes since Base, in order

	savedAt uint64 // the position of the last record that Base reflects
}

// loadAll hands the values to load, on as many cores as there are.
func loadAll(values []*Value, load func(Value) error) error {
	failures := make([]error, min(len(values), runtime.GOMAXPROCS(0)))
	var taken atomic.Int64
	var workers sync.WaitGroup
	for worker := range failures {
		workers.Go(func() {
			for failures[worker] == nil {
				i := int(taken.Add(1)) - 1
				if i >= len(values) {
					return
				}
				failures[worker] = loadOne(values[i], load)
			}
		})
	}
	workers.Wait()
	return errors.Join(failures...)
}

func loadOne(v *Value, load func(Value) error) error {
	err := load(*v)
	if err != nil && v.Key != "" {
		return fmt.Errorf("the value %.100q: %w", v.Key, err)
	}
	return err
}
