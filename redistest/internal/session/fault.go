package session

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
	err   Error
	names []string // as in the command table; none: every command
}

// Fail makes the named commands, or all if none is named, fail with the given
// reply until restore is called. It refuses a name that is not in the table.
func (s *Server) Fail(reply string, names []string) (restore func(), err error) {
	f := &fault{err: Error(reply)}
	for _, name := range names {
		key := strings.Join(strings.Fields(Lower(name)), "|")
		if s.Table.Spec(key) == nil {
			return func() {}, fmt.Errorf("%w %q", ErrCommand, name)
		}
		f.names = append(f.names, key)
	}
	s.Step(func() { s.faults = append(s.faults, f) })
	return func() {
		s.Step(func() { s.faults = slices.DeleteFunc(s.faults, func(g *fault) bool { return g == f }) })
	}, nil
}

// faultFor returns the error of the newest fault that applies to spec, if any.
func (s *Server) faultFor(spec *Spec) error {
	for _, f := range slices.Backward(s.faults) {
		if len(f.names) == 0 || slices.Contains(f.names, spec.Name) || slices.Contains(f.names, spec.Parent()) {
			return f.err
		}
	}
	return nil
}
