package lua

import (
	"slices"
	"strings"

	glua "github.com/yuin/gopher-lua"

	"github.com/footfall/footfall/redistest/internal/lua/lang"
	"github.com/footfall/footfall/redistest/internal/resp"
)

// Flags are what a script or a function declares about itself.
type Flags uint8

// The flags, in the order of flagNames.
const (
	NoWrites Flags = 1 << iota
	AllowOOM
	AllowStale
	NoCluster
	AllowCrossSlotKeys
)

var flagNames = []string{"no-writes", "allow-oom", "allow-stale", "no-cluster", "allow-cross-slot-keys"}

// add sets the named flag, and reports whether there is one.
func (f *Flags) add(name string) bool {
	i := slices.Index(flagNames, name)
	if i >= 0 {
		*f |= 1 << i
	}
	return i >= 0
}

// Names returns the names of the flags that are set.
func (f Flags) Names() []string {
	var names []string
	for i, name := range flagNames {
		if f&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// A Script is a compiled script.
type Script struct {
	SHA      string
	Flags    Flags
	Declared bool // it starts with #!, which holds it to its flags
	code     *glua.LFunction
}

// Scripts is the cache behind EVAL. The zero value is empty, and has no Lua
// state until it needs one. It is not safe for concurrent use.
type Scripts struct {
	in    *interpreter
	bySHA map[string]*Script
}

// Len returns how many scripts are cached.
func (s *Scripts) Len() int { return len(s.bySHA) }

// Find returns the script with a digest, in either case, or nil.
func (s *Scripts) Find(sha string) *Script { return s.bySHA[strings.ToLower(sha)] }

// Load compiles and caches a script, unless it is cached already.
func (s *Scripts) Load(source string) (*Script, error) {
	sha := sha1Hex(source)
	if script := s.bySHA[sha]; script != nil {
		return script, nil
	}
	script := &Script{SHA: sha}
	body, err := script.readShebang(source)
	if err != nil {
		return nil, err
	}
	if s.in == nil {
		s.start()
	}
	script.code, err = s.in.Load(body, "user_script", s.in.Globals())
	if err != nil {
		return nil, errorf("Error compiling script (new function): %v", err)
	}
	s.bySHA[sha] = script
	return script, nil
}

func (s *Scripts) start() {
	s.in, s.bySHA = newInterpreter(), map[string]*Script{}
	globals := s.in.Globals()
	s.in.Register(globals.RawGetString("redis").(*glua.LTable), lang.Functions{
		"replicate_commands": func(l *glua.LState) int { return lang.Return(l, glua.LTrue) },
		// These two act only in the debugger.
		"breakpoint": func(l *glua.LState) int { return lang.Return(l, glua.LFalse) },
		"debug":      func(*glua.LState) int { return 0 },
	})
	s.in.Seal(globals)
}

// Run runs a script that s holds.
func (s *Scripts) Run(script *Script, run Run) (resp.Reply, error) {
	s.in.Globals().RawSetString("KEYS", s.in.list(run.Keys))
	s.in.Globals().RawSetString("ARGV", s.in.list(run.Args))
	return s.in.run(run.Host, script.SHA, script.code)
}

// FlagsOf returns the flags of a script, if it starts with a valid "#!" line.
func FlagsOf(source string) (flags Flags, declared bool) {
	var script Script
	_, err := script.readShebang(source)
	return script.Flags, script.Declared && err == nil
}

// cutShebang splits source into the words of its first line and the rest, which
// keeps the line break so that line numbers hold.
func cutShebang(source string) (words []string, body string, ok bool) {
	end := strings.IndexByte(source, '\n')
	if end < 0 {
		return nil, "", false
	}
	words, ok = resp.Split(source[:end])
	return words, source[end:], ok
}

// readShebang takes the flags from a first line such as "#!lua flags=no-writes".
func (s *Script) readShebang(source string) (body string, err error) {
	s.Declared = strings.HasPrefix(source, "#!")
	if !s.Declared {
		return source, nil
	}
	words, body, ok := cutShebang(source)
	if !ok {
		return "", errorf("Invalid script shebang")
	}
	if words[0] != "#!lua" {
		return "", errorf("Unexpected engine in script shebang: %s", words[0])
	}
	for _, option := range words[1:] {
		names, ok := strings.CutPrefix(option, "flags=")
		if !ok {
			return "", errorf("Unknown lua shebang option: %s", option)
		}
		for name := range strings.SplitSeq(names, ",") {
			if names != "" && !s.Flags.add(name) {
				return "", errorf("Unexpected flag in script shebang: %s", name)
			}
		}
	}
	return body, nil
}
