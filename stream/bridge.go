package stream

import (
	"github.com/footfall/footfall/internal/bridge"
	"github.com/footfall/footfall/internal/journal"
	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/internal/streamcore/consume"
)

// lent is what the other homes of a stream get from [bridge.Into].
type lent struct{}

type lender = bridge.Lender[lent]

// Config checks c, and puts it in the runner's terms.
func (lent) Config(c Consumer) (consume.Config, error) { return c.config() }

// Trim checks t and p, and joins them.
func (lent) Trim(t Threshold, p Policy) (streamcore.Trim, error) { return t.with(p) }

// Keep makes s, which is new, write to a journal that it shares with other
// values, under key. The journal is not asked for until the first write, so it
// can still be loading.
func (lent) Keep(s *Stream, key string, to func() *journal.Log) kept { return keep(s, key, to) }
