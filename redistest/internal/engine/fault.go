package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrCommand reports a name that is not in the command table.
var ErrCommand = errors.New("no such command")

// A fault makes some commands fail.
type fault struct {
	err   replyError
	names []string // as in the command table; none: every command
}

// Fail makes the named commands, or all if none is named, fail with the given
// reply until restore is called. It refuses a name that is not in the table.
func (e *Engine) Fail(reply string, names []string) (restore func(), err error) {
	f := &fault{err: replyError(reply)}
	for _, name := range names {
		key := strings.Join(strings.Fields(lower(name)), "|")
		if commands[key] == nil {
			return func() {}, fmt.Errorf("%w %q", ErrCommand, name)
		}
		f.names = append(f.names, key)
	}
	e.step(func() { e.faults = append(e.faults, f) })
	return func() {
		e.step(func() { e.faults = slices.DeleteFunc(e.faults, func(g *fault) bool { return g == f }) })
	}, nil
}

// faultFor returns the error of the newest fault that applies to cmd, if any.
func (e *Engine) faultFor(cmd *command) error {
	for _, f := range slices.Backward(e.faults) {
		parent, _, _ := strings.Cut(cmd.name, "|")
		if len(f.names) == 0 || slices.Contains(f.names, cmd.name) || slices.Contains(f.names, parent) {
			return f.err
		}
	}
	return nil
}
