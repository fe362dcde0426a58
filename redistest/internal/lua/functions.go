package lua

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	glua "github.com/yuin/gopher-lua"

	"github.com/footfall/footfall/redistest/internal/lua/lang"
	"github.com/footfall/footfall/redistest/internal/resp"
)

// loadPolls is how long a library may take to load. Redis allows half a second,
// but a count of work gives the same answer on a busy machine.
const loadPolls = 5000

const badName = "Library names can only contain letters, numbers, or underscores(_) and must be at least one character long"

var validName = regexp.MustCompile(`^\w+$`)

// A Library is a loaded piece of code, and the functions that it registered.
type Library struct {
	Name, Code string
	Functions  []*Function
}

// A Function is one that FCALL can call.
type Function struct {
	Name        string
	Description *string // nil if it has none
	Flags       Flags
	callback    *glua.LFunction
}

// Functions holds the libraries behind FCALL. The zero value is empty, and has
// no Lua state until it needs one. It is not safe for concurrent use.
type Functions struct {
	in        *interpreter
	libraries map[string]*Library
	byName    map[string]*Function // in lower case

	// Libraries share one table of globals. It leads to loadGlobals while
	// one loads, and otherwise to the interpreter's.
	globals, loadGlobals *glua.LTable
	loading              *Library
}

// Libraries returns the libraries in order of name.
func (f *Functions) Libraries() []*Library {
	return slices.SortedFunc(maps.Values(f.libraries), func(a, b *Library) int { return strings.Compare(a.Name, b.Name) })
}

// Len returns how many functions there are.
func (f *Functions) Len() int { return len(f.byName) }

// Find returns the function with a name, in either case, or nil.
func (f *Functions) Find(name string) *Function { return f.byName[strings.ToLower(name)] }

// Run calls a function that f holds.
func (f *Functions) Run(function *Function, run Run) (resp.Reply, error) {
	return f.in.run(run.Host, function.Name, function.callback, f.in.list(run.Keys), f.in.list(run.Args))
}

// Delete removes a library, and reports whether it was there.
func (f *Functions) Delete(name string) bool {
	library := f.libraries[name]
	if library == nil {
		return false
	}
	for _, function := range library.Functions {
		delete(f.byName, strings.ToLower(function.Name))
	}
	delete(f.libraries, name)
	return true
}

// Load adds a library, and returns its name. After an error nothing has changed.
func (f *Functions) Load(code string, replace bool) (string, error) {
	name, body, err := readMetadata(code)
	if err != nil {
		return "", err
	}
	old := f.libraries[name]
	if old != nil && !replace {
		return "", errorf("Library '%s' already exists", name)
	}
	library := &Library{Name: name, Code: code}
	if err := f.evaluate(library, body); err != nil {
		return "", err
	}
	for _, function := range library.Functions {
		other := f.Find(function.Name)
		if other != nil && (old == nil || !slices.Contains(old.Functions, other)) {
			return "", errorf("Function %s already exists", function.Name)
		}
	}
	f.Delete(name)
	f.libraries[name] = library
	for _, function := range library.Functions {
		f.byName[strings.ToLower(function.Name)] = function
	}
	return name, nil
}

// Restore adds every library or, after an error, changes nothing. With flush,
// they take the place of all the old ones.
func (f *Functions) Restore(codes []string, flush, replace bool) (err error) {
	before := *f
	defer func() {
		if err != nil {
			*f = before
		}
	}()
	f.libraries, f.byName = maps.Clone(f.libraries), maps.Clone(f.byName)
	if flush {
		*f = Functions{}
	}
	for _, code := range codes {
		if name, _, _ := readMetadata(code); !replace && f.libraries[name] != nil {
			return errorf("Library %s already exists", name)
		}
		if _, err := f.Load(code, replace); err != nil {
			return err
		}
	}
	return nil
}

// readMetadata takes the name from a first line such as "#!lua name=shop".
func readMetadata(code string) (name, body string, err error) {
	if !strings.HasPrefix(code, "#!") {
		return "", "", errorf("Missing library metadata")
	}
	words, body, ok := cutShebang(code)
	if !ok {
		return "", "", errorf("Invalid library metadata")
	}
	for i, option := range words[1:] {
		key, value, found := strings.Cut(option, "=")
		if !found || !strings.EqualFold(key, "name") {
			return "", "", errorf("Invalid metadata value given: %s", option)
		}
		if i > 0 {
			return "", "", errorf("Invalid metadata value, name argument was given multiple times")
		}
		name = value
	}
	switch engine := strings.TrimPrefix(words[0], "#!"); {
	case len(words) == 1:
		return "", "", errorf("Library name was not given")
	case !validName.MatchString(name):
		return "", "", errorf(badName)
	case !strings.EqualFold(engine, "lua"):
		return "", "", errorf("Engine '%s' not found", engine)
	}
	return name, body, nil
}

func (f *Functions) start() {
	f.in, f.libraries, f.byName = newInterpreter(), map[string]*Library{}, map[string]*Function{}
	f.in.Seal(f.in.Globals())
	redis := f.in.Register(f.in.commonRedis(), lang.Functions{"register_function": f.register})
	f.in.Seal(redis)
	f.loadGlobals = lang.Record(f.in.L, "redis", redis)
	f.in.Seal(f.loadGlobals)
	f.globals = f.in.L.NewTable()
	f.globals.Metatable = lang.Record(f.in.L, "__index", f.in.Globals())
}

// evaluate runs a library's code, which registers its functions.
func (f *Functions) evaluate(library *Library, body string) error {
	if f.in == nil {
		f.start()
	}
	chunk, err := f.in.Load(body, "user_function", f.globals)
	if err != nil {
		return errorf("Error compiling function: %v", err)
	}
	polls := 0
	f.in.Poll = func() error {
		polls++
		if polls > loadPolls {
			return Error("FUNCTION LOAD timeout")
		}
		return nil
	}
	metatable := f.globals.Metatable.(*glua.LTable)
	metatable.RawSetString("__index", f.loadGlobals)
	f.loading = library
	failure := f.in.Protect(func(l *glua.LState) {
		l.Push(chunk)
		l.Call(0, 0)
	})
	f.loading = nil
	metatable.RawSetString("__index", f.in.Globals())

	if failure != nil {
		return errorf("Error registering functions: %s", errorText(failure.Value))
	}
	if len(library.Functions) == 0 {
		return errorf("No functions registered")
	}
	return nil
}
