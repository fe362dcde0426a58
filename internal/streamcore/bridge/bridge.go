// Package bridge lends the other homes of a stream, a directory and Redis, the
// few things that package stream keeps private. That package sets the
// variables here as it is loaded. It imports this one, so its own types have to
// appear as any.
package bridge

import (
	"github.com/footfall/footfall/internal/journal"
	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/internal/streamcore/consume"
)

var (
	// Consumer checks a stream.Consumer, and puts it in the runner's terms.
	Consumer func(consumer any) (consume.Config, error)

	// Trim checks a stream.Threshold and a stream.Policy, and joins them.
	Trim func(threshold, policy any) (streamcore.Trim, error)

	// Keep makes a new *stream.Stream write to a journal that it shares with
	// other values, under key. The journal is not asked for until the first
	// write, so it can still be loading.
	Keep func(stream any, key string, log func() *journal.Log) Kept
)

// A Kept is the side of a stream that its journal's owner sees. Its Load takes
// the stream's own value, before any write, and its Save saves that alone.
type Kept interface {
	journal.State

	// Replace makes the stream a copy of a *stream.Stream, in one write.
	Replace(with any) error

	// Blank reports whether the stream is as a new one is.
	Blank() bool
}
