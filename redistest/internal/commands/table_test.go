package commands_test

import (
	"io"
	"testing"

	"github.com/footfall/footfall/internal/testkit/race"
	"github.com/footfall/footfall/redistest/internal/commands"
	"github.com/footfall/footfall/redistest/internal/session"
)

// The path from arguments to reply, which every command takes, allocates nothing.
func TestDispatchDoesNotAllocate(t *testing.T) {
	if race.Enabled {
		t.Skip("the race detector allocates")
	}
	c := session.NewServer(commands.Table()).Connect(session.Link{Sink: io.Discard})
	for _, args := range [][]string{{"PING"}, {"HSET", "h", "field", "value"}, {"HGET", "h", "field"}, {"GET", "none"}} {
		if n := testing.AllocsPerRun(100, func() { c.Run(args) }); n > 0 {
			t.Errorf("%s allocates %v times", args[0], n)
		}
	}
}
