// Package bridge lends the other homes of a stream, a directory and Redis, the
// few things that package stream keeps private. That package sets the
// variables here as it is loaded. It imports this one, so its own types have to
// appear as any.
package bridge

import (
	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/internal/streamcore/consume"
)

var (
	// Consumer checks a stream.Consumer, and puts it in the runner's terms.
	Consumer func(consumer any) (consume.Config, error)

	// Trim checks a stream.Threshold and a stream.Policy, and joins them.
	Trim func(threshold, policy any) (streamcore.Trim, error)
)

// A Log keeps the records of one stream's writes.
type Log interface {
	// Append adds a record, under the stream's lock. It does not keep the slice.
	// Positions rise, from 1. After an error the record is not in the log.
	Append(record []byte) (position uint64, err error)

	// Wait returns once the records up to position are safe. After an error, the
	// record there is lost, and so is every later one.
	Wait(position uint64) error
}
