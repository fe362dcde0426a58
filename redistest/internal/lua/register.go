package lua

import (
	"slices"
	"strings"

	glua "github.com/yuin/gopher-lua"

	"github.com/footfall/footfall/redistest/internal/lua/lang"
)

// register is redis.register_function.
func (f *Functions) register(l *glua.LState) int {
	if f.loading == nil {
		raise(l, "redis.register_function can only be called on FUNCTION LOAD command")
	}
	var function *Function
	switch l.GetTop() {
	case 1:
		function = namedArguments(l)
	case 2:
		function = positionalArguments(l)
	default:
		raise(l, "wrong number of arguments to redis.register_function")
	}
	if !validName.MatchString(function.Name) {
		raise(l, badName)
	}
	if slices.ContainsFunc(f.loading.Functions, func(other *Function) bool { return other.Name == function.Name }) {
		raise(l, "Function already exists in the library")
	}
	f.loading.Functions = append(f.loading.Functions, function)
	return 0
}

func positionalArguments(l *glua.LState) *Function {
	name, ok := lang.ToString(l.Get(1))
	if !ok {
		raise(l, "first argument to redis.register_function must be a string")
	}
	callback, ok := l.Get(2).(*glua.LFunction)
	if !ok {
		raise(l, "second argument to redis.register_function must be a function")
	}
	return &Function{Name: name, callback: callback}
}

func namedArguments(l *glua.LState) *Function {
	arguments, ok := l.Get(1).(*glua.LTable)
	if !ok {
		raise(l, "calling redis.register_function with a single argument is only applicable to Lua table (representing named arguments).")
	}
	function, named := &Function{}, false
	for key, v := range lang.Pairs(arguments) {
		name, ok := lang.ToString(key)
		if !ok {
			raise(l, "named argument key given to redis.register_function is not a string")
		}
		name = strings.ToLower(name)
		if want := function.set(l, name, v); want != "" {
			raise(l, name+" argument given to redis.register_function must be a "+want)
		}
		named = named || name == "function_name"
	}
	if !named {
		raise(l, "redis.register_function must get a function name argument")
	}
	if function.callback == nil {
		raise(l, "redis.register_function must get a callback argument")
	}
	return function
}

// set takes one named argument. If v has the wrong type, it returns the right one.
func (f *Function) set(l *glua.LState, name string, v glua.LValue) (want string) {
	text, ok := lang.ToString(v)
	want = "string"
	switch name {
	case "function_name":
		f.Name = text
	case "description":
		f.Description = &text
	case "callback":
		want = "function"
		f.callback, ok = v.(*glua.LFunction)
	case "flags":
		want = "table representing function flags"
		var flags *glua.LTable
		flags, ok = v.(*glua.LTable)
		for i := 1; ok && flags.RawGetInt(i) != glua.LNil; i++ {
			if !f.Flags.add(strings.ToLower(flags.RawGetInt(i).String())) {
				raise(l, "unknown flag given")
			}
		}
	default:
		raise(l, "unknown argument given to redis.register_function")
	}
	if ok {
		return ""
	}
	return want
}
