package engine

import (
	"maps"
	"slices"
	"strings"
)

// A handler runs a command, whose name is args[0]. It either writes one reply,
// or writes nothing and returns an error.
type handler func(c *Client, args []string) error

// A command is a row of the command table.
type command struct {
	name  string // in lower case; a subcommand is like "client|id"
	arity int    // how many arguments, its name included; -n means n or more
	kind  kind
	run   handler // nil if it only has subcommands
}

type kind int

const (
	other   kind = iota
	control      // it runs at once, even after MULTI

	// These only read, so a client may cache the reply.
	read        // its first argument is a key
	readAll     // every argument is a key
	readStreams // its keys follow STREAMS
)

// keysRead returns the keys on which a cached reply depends. That goes by where
// they stand in args, even if the command failed before it looked at them.
func (cmd *command) keysRead(args []string) []string {
	args = args[1+strings.Count(cmd.name, "|"):]
	switch cmd.kind {
	case read:
		return args[:1]
	case readAll:
		return args
	case readStreams:
		return streamKeys(args)
	default:
		return nil
	}
}

var commands = map[string]*command{}

func register(family []command) {
	for i := range family {
		commands[family[i].name] = &family[i]
	}
}

// Commands returns the names in the command table, in order. A subcommand is
// like "client|id", and stands in for its parent, except for CLUSTER, whose
// subcommands are all refused.
func Commands() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(commands)), func(name string) bool {
		return strings.HasPrefix(name, "cluster|") || commands[name].run == nil && name != "cluster"
	})
}

// resolve finds the command that args call, and checks their number.
func resolve(args []string) (*command, error) {
	name := lower(args[0])
	cmd := commands[name]
	switch {
	case strings.Contains(name, "|"), cmd == nil && !isLacking(name):
		return nil, errUnknown(args)
	case cmd == nil:
		return nil, errLacks(name)
	case cmd.run == nil && len(args) > 1:
		sub := name + "|" + lower(args[1])
		if cmd = commands[sub]; cmd == nil && isLacking(sub) {
			return nil, errLacks(sub)
		} else if cmd == nil {
			return nil, errorf("unknown subcommand '%s'. Try %s HELP.", clip(args[1], 128), strings.ToUpper(name))
		}
	}
	if len(args) != cmd.arity && (cmd.arity > 0 || len(args) < -cmd.arity) {
		return cmd, errArity(cmd.name)
	}
	return cmd, nil
}

func errUnknown(args []string) error {
	if len(args) == 1 {
		return errorf("unknown command '%s'", clip(args[0], 128))
	}
	var quoted strings.Builder
	for _, arg := range args[1:] {
		if room := 128 - quoted.Len(); room > 0 {
			quoted.WriteString("'" + clip(arg, room) + "' ")
		}
	}
	return errorf("unknown command '%s', with args beginning with: %s", clip(args[0], 128), &quoted)
}

// cString returns s as C sees it: up to its first zero byte.
func cString(s string) string {
	s, _, _ = strings.Cut(s, "\x00")
	return s
}

// clip returns what C's printf shows of s, given room for n bytes.
func clip(s string, n int) string { return cString(s[:min(n, len(s))]) }

// lower is strings.ToLower for ASCII alone, so that "K" (the kelvin) is no "k".
func lower(s string) string {
	b := []byte(s)
	for i, c := range b {
		if 'A' <= c && c <= 'Z' {
			b[i] = c - 'A' + 'a'
		}
	}
	return string(b)
}
