// Package redisinfo is what a running Redis 8.8 says about itself: its commands,
// its settings, and the fields of INFO. Each list is parsed when first needed.
// Tests of package redistest hold them to a live Redis.
package redisinfo

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/footfall/footfall/redistest/internal/resp"
)

// Each line is a name, and its entry of COMMAND INFO in RESP3 as a quoted string,
// less its subcommands, which have lines of their own.
//
//go:embed commands.txt
var commandsText string

var commands = sync.OnceValue(func() map[string]string {
	entries := map[string]string{}
	for line := range strings.Lines(commandsText) {
		name, entry, _ := strings.Cut(strings.TrimSpace(line), " ")
		entries[name], _ = strconv.Unquote(entry)
	}
	return entries
})

// HasCommand reports whether Redis has a command, such as "get" or "client|id".
func HasCommand(name string) bool { return commands()[name] != "" }

// The places of some items in an entry of COMMAND INFO.
const (
	Flags      = 2
	Categories = 6
	keySpecs   = 8
)

// Command returns the items of COMMAND INFO's entry for a command that Redis
// has, but for the last, its subcommands.
func Command(name string) []resp.Reply {
	entry, _ := resp.ParseReply(commands()[name])
	return entry.Items
}

// HasFlag reports whether a command that Redis has bears a flag, such as "denyoom".
func HasFlag(name, flag string) bool {
	return slices.ContainsFunc(Command(name)[Flags].Items, func(r resp.Reply) bool { return r.Text == flag })
}

// KeyFlags returns how a command uses its i'th key. No command that the fake has
// treats its keys in more than two ways: the first, and all the rest.
func KeyFlags(name string, i int) []string {
	specs := Command(name)[keySpecs].Items
	spec := specs[0]
	if i > 0 {
		spec = specs[len(specs)-1]
	}
	label := slices.IndexFunc(spec.Items, func(r resp.Reply) bool { return r.Text == "flags" })
	var flags []string
	for _, flag := range spec.Items[label+1].Items {
		flags = append(flags, flag.Text)
	}
	return flags
}

// A Kind is the kind of value that a setting takes.
type Kind string

// The kinds of setting.
const (
	Immutable Kind = "immutable"
	Protected Kind = "protected"
	Bool      Kind = "bool"
	Int       Kind = "int"
	Memory    Kind = "memory" // a size, such as 2kb
	Enum      Kind = "enum"
	Text      Kind = "text"
)

// A Setting is one name of CONFIG GET.
type Setting struct {
	Name     string // for an alias, the name that it stands for
	Kind     Kind
	Default  string
	Min, Max int64    // of an Int or a Memory
	Choices  []string // of an Enum
}

// Each line is a name, the name that it stands for, its kind, its default, and
// its bounds or choices.
//
//go:embed settings.txt
var settingsText string

// Settings returns every setting by name. The caller must not change the map.
var Settings = sync.OnceValue(func() map[string]Setting {
	settings := map[string]Setting{}
	for line := range strings.Lines(settingsText) {
		words, _ := resp.Split(strings.TrimSpace(line))
		s := Setting{Name: words[1], Kind: Kind(words[2]), Default: words[3], Choices: words[4:]}
		if s.Kind == Int || s.Kind == Memory {
			s.Min, _ = resp.ParseInt(words[4])
			s.Max, _ = resp.ParseInt(words[5])
		}
		settings[words[0]] = s
	}
	return settings
})

// Info is the reply to INFO EVERYTHING from a server that has done nothing, and
// uses no memory or time. Its lines end in "\n", and an empty one parts sections.
//
//go:embed info.txt
var Info string
