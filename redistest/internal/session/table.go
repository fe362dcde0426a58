package session

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// A Handler runs a command, whose name is args[0]. It either writes one reply,
// or blocks, or writes nothing and returns an error.
type Handler func(c *Client, args []string) error

// A Spec is a row of the command table.
type Spec struct {
	Name  string // in lower case; a subcommand is like "client|id"
	Arity int    // how many arguments, its name included; -n means n or more
	Flags Flags
	Keys  func(args []string) []string // nil if it takes none
	Run   Handler                      // nil if it only has subcommands

	// Declared returns the effect of a call that runs a script, by the script's
	// flags. It is nil for other commands.
	Declared func(s *Server, args []string) Effect

	subcommands map[string]*Spec
}

// Flags say when a command may run, and what follows from it.
type Flags uint16

// The flags. The first five are Redis's, as COMMAND INFO gives them.
const (
	Write           Flags = 1 << iota // it may change a key
	ReadOnly                          // it reads keys, and a client may cache the reply
	NoScript                          // a script may not call it
	Blocking                          // it may wait
	NoAuth                            // it needs no password
	MayReplicate                      // to a read-only script or CLIENT PAUSE, it is a write
	Immediate                         // it runs at once, even after MULTI
	WhileSubscribed                   // a RESP2 subscriber may send it
	WhileBusy                         // it runs even while a script does
	NoTouch                           // it leaves the idle time of keys alone
)

// Is reports whether the command has any of the given flags.
func (s *Spec) Is(flags Flags) bool { return s.Flags&flags != 0 }

// readsItself reports whether the command only reads, and not through a script.
func (s *Spec) readsItself() bool { return s.Is(ReadOnly) && !s.Is(NoScript) }

// Parent returns the first word of the command's name.
func (s *Spec) Parent() string {
	parent, _, _ := strings.Cut(s.Name, "|")
	return parent
}

// KeysOf returns the keys in a call of the right arity. That goes by where they
// stand, even if the command would fail before it looked at them.
func (s *Spec) KeysOf(args []string) []string {
	if s.Keys == nil {
		return nil
	}
	return s.Keys(args)
}

// A Table is a set of commands. It never changes, so servers can share one.
type Table struct {
	specs map[string]*Spec
	names func() []string // sorted when first needed
	lacks func(name string) bool
}

// NewTable returns a table of the specs, which it keeps. Lacks reports whether
// Redis has a command that is not among them, given a name as in a [Spec].
func NewTable(specs []Spec, lacks func(name string) bool) *Table {
	t := &Table{lacks: lacks, specs: make(map[string]*Spec, len(specs))}
	t.names = sync.OnceValue(func() []string { return slices.Sorted(maps.Keys(t.specs)) })
	for i := range specs {
		t.specs[specs[i].Name] = &specs[i]
	}
	for name, spec := range t.specs {
		parentName, word, ok := strings.Cut(name, "|")
		if !ok {
			continue
		}
		parent := t.specs[parentName]
		if parent.subcommands == nil {
			parent.subcommands = map[string]*Spec{}
		}
		parent.subcommands[word] = spec
	}
	return t
}

// Spec returns the command of the given name, or nil.
func (t *Table) Spec(name string) *Spec { return t.specs[name] }

// Names returns the names of the commands and subcommands, in order. The caller
// must not change them.
func (t *Table) Names() []string { return t.names() }

// Resolve finds the command that args call, and checks their number. If only
// that is wrong, it returns the command along with the error.
func (s *Server) Resolve(args []string) (*Spec, error) {
	spec := findSpec(s.Table.specs, args[0])
	switch {
	case strings.Contains(args[0], "|"), spec == nil && !s.Table.lacks(Lower(args[0])):
		return nil, errUnknown(args)
	case spec == nil:
		return nil, ErrLacks(args[0])
	}
	if spec.subcommands != nil && len(args) > 1 {
		parent := spec
		spec = findSpec(parent.subcommands, args[1])
		if spec == nil {
			return nil, s.Table.errUnknownSubcommand(parent.Name, args[1])
		}
	}
	if len(args) != spec.Arity && (spec.Arity > 0 || len(args) < -spec.Arity) {
		return spec, ErrArity(spec.Name)
	}
	return spec, nil
}

// findSpec looks up a name in either case, without allocating.
func findSpec(specs map[string]*Spec, name string) *Spec {
	var buf [32]byte
	return specs[string(appendLower(buf[:0], name))]
}

// maxQuoted is how much of a client's text Redis puts in an error.
const maxQuoted = 128

func errUnknown(args []string) error {
	if len(args) == 1 {
		return Errorf("unknown command '%s'", clip(args[0], maxQuoted))
	}
	var quoted strings.Builder
	for _, arg := range args[1:] {
		if room := maxQuoted - quoted.Len(); room > 0 {
			quoted.WriteString("'" + clip(arg, room) + "' ")
		}
	}
	return Errorf("unknown command '%s', with args beginning with: %s", clip(args[0], maxQuoted), &quoted)
}

func (t *Table) errUnknownSubcommand(parent, word string) error {
	if name := parent + "|" + Lower(word); t.lacks(name) {
		return ErrLacks(name)
	}
	return Errorf("unknown subcommand '%s'. Try %s HELP.", clip(word, maxQuoted), strings.ToUpper(parent))
}
