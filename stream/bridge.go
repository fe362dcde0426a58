package stream

import (
	"github.com/footfall/footfall/internal/journal"
	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/internal/streamcore/bridge"
	"github.com/footfall/footfall/internal/streamcore/consume"
)

// init lends a few private things to the other homes of a stream.
func init() {
	bridge.Consumer = func(c any) (consume.Config, error) { return c.(Consumer).config() }
	bridge.Trim = func(t, p any) (streamcore.Trim, error) { return t.(Threshold).with(p.(Policy)) }
	bridge.Keep = func(s any, key string, to func() *journal.Log) bridge.Kept { return keep(s.(*Stream), key, to) }
}
