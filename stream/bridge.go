package stream

import (
	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/internal/streamcore/bridge"
	"github.com/footfall/footfall/internal/streamcore/consume"
)

func init() {
	bridge.Consumer = func(c any) (consume.Config, error) { return c.(Consumer).config() }
	bridge.Trim = func(t, p any) (streamcore.Trim, error) { return t.(Threshold).with(p.(Policy)) }
}
