// Package lang is Lua 5.1 as Redis runs it, built on gopher-lua's parser,
// compiler and virtual machine.
//
// Left alone, gopher-lua differs from Lua in assignment, conversions, error
// texts and most of its library. So a chunk is rewritten before it is compiled,
// and what would differ is done by this package:
//
//	source ─parse→ tree ─rewrite.go→ tree ─compile→ code
//	                                                 │ calls
//	                        operators.go, table.go ←─┤
//	                                      lib_*.go ←─┘
//
// Nothing here reaches a file, a process or the network.
package lang

import (
	"fmt"
	"regexp"
	"strings"

	glua "github.com/yuin/gopher-lua"
)

const (
	maxNesting   = 200   // calls from Go into Lua, which use Go's stack; Lua has the same limit
	maxFrames    = 20000 // calls from Lua to Lua, as in Lua
	deepThreads  = 3     // how many nested protected calls may have that many
	fewFrames    = 500   // for the others and for coroutines, which bounds the sum
	maxRegisters = 1 << 20
	ticksPerPoll = 1024

	// MaxResults is the most values that a library function returns.
	MaxResults = 8000
	// MaxString is the length of the longest string that a script can build.
	MaxString = 512 << 20
)

// A State is a Lua interpreter. It is not safe for concurrent use.
type State struct {
	// L makes values. Code runs on other threads: see Protect.
	L *glua.LState
	// Poll is called often while code runs. An error stops the code, and pcall
	// cannot catch it.
	Poll func() error

	operators []glua.LValue
	frozen    map[*glua.LTable]bool
	threads   []*glua.LState // one for each level of protected call
	protected int            // how many of them are in use
	nesting   int
	ticks     uint
	stopped   error
}

// NewState returns an interpreter whose globals are Lua's safe libraries.
func NewState() *State {
	s := &State{frozen: map[*glua.LTable]bool{}}
	s.L = glua.NewState(glua.Options{
		SkipOpenLibs:        true,
		MinimizeStackMemory: true,
		CallStackSize:       fewFrames,
		RegistrySize:        256,
		RegistryGrowStep:    8192,
		RegistryMaxSize:     maxRegisters,
	})
	for _, op := range s.operatorTable() {
		s.operators = append(s.operators, s.L.NewFunction(op))
	}
	s.openBase()
	s.openString()
	s.openTable()
	s.openMath()
	s.openCoroutine()
	return s
}

// Globals returns the table of global variables.
func (s *State) Globals() *glua.LTable { return s.L.G.Global }

// Functions are the members of a library, by name.
type Functions map[string]glua.LGFunction

// Register adds functions to t, and returns it. Each keeps its name in an
// upvalue, for ArgError.
func (s *State) Register(t *glua.LTable, functions Functions) *glua.LTable {
	for name, f := range functions {
		t.RawSetString(name, s.L.NewClosure(f, glua.LString(name)))
	}
	return t
}

// Library makes a global table of functions, and returns it.
func (s *State) Library(name string, functions Functions) *glua.LTable {
	t := s.Register(s.L.NewTable(), functions)
	s.Globals().RawSetString(name, t)
	return t
}

// Freeze makes v read-only if it is a table, with every table that it reaches.
func (s *State) Freeze(v glua.LValue) {
	t, ok := v.(*glua.LTable)
	if !ok || s.frozen[t] {
		return
	}
	s.frozen[t] = true
	s.Freeze(t.Metatable)
	t.ForEach(func(_, member glua.LValue) { s.Freeze(member) })
}

// Tick counts a step of work, and raises an error if the code must stop.
func (s *State) Tick(l *glua.LState) {
	s.ticks++
	if s.ticks%ticksPerPoll == 0 && s.stopped == nil && s.Poll != nil {
		s.stopped = s.Poll()
	}
	s.checkStopped(l)
}

func (s *State) checkStopped(l *glua.LState) {
	if s.stopped != nil {
		Raise(l, s.stopped.Error())
	}
}

// enter counts a call that grows Go's stack. The caller undoes it on return,
// and Protect does so after an error.
func (s *State) enter(l *glua.LState) {
	s.Tick(l)
	if s.nesting >= maxNesting {
		Raise(l, "C stack overflow")
	}
	s.nesting++
}

// call calls f, and returns its first result.
func (s *State) call(l *glua.LState, f glua.LValue, args ...glua.LValue) glua.LValue {
	s.enter(l)
	l.Push(f)
	Return(l, args...)
	l.Call(len(args), 1)
	s.nesting--
	result := l.Get(-1)
	l.Pop(1)
	return result
}

// A Failure is an error that Lua code raised.
type Failure struct {
	Value glua.LValue
	Where string // such as "user_script:3", or empty
}

// Protect runs body, and returns the error that it raised, or nil. No panic
// gets past it.
//
// The body runs on a thread of its own, because an error makes gopher-lua
// detach every closure on the thread from the variables that it shares, even
// those of functions that are still running.
func (s *State) Protect(body func(l *glua.LState)) (failure *Failure) {
	if s.protected == 0 {
		s.stopped = nil
	}
	thread, nesting := s.thread(s.protected), s.nesting
	s.protected++
	thread.Push(thread.NewFunction(func(l *glua.LState) int {
		defer func() {
			if cause := recover(); cause != nil {
				failure = newFailure(l, cause)
				// With a trace in place, gopher-lua builds none, which takes quadratic time.
				panic(&glua.ApiError{Object: failure.Value, StackTrace: "none"})
			}
		}()
		s.enter(l)
		body(l)
		return 0
	}))
	_ = thread.PCall(0, 0, nil) // failure says more than its error does
	s.protected--
	s.nesting = nesting
	return failure
}

func (s *State) thread(level int) *glua.LState {
	if level == len(s.threads) {
		if level < deepThreads {
			s.L.Options.CallStackSize = maxFrames
		}
		thread, _ := s.L.NewThread()
		s.L.Options.CallStackSize = fewFrames
		s.threads = append(s.threads, thread)
	}
	return s.threads[level]
}

// newFailure describes a panic, while the frames that led to it are still on l.
func newFailure(l *glua.LState, cause any) *Failure {
	failure := &Failure{Where: where(l, 0)}
	if failure.Where == "" {
		failure.Where = where(l, 1)
	}
	if raised, ok := cause.(*glua.ApiError); ok {
		failure.Value = raised.Object
	} else {
		failure.Value = glua.LString(fmt.Sprintf("%s: %v", failure.Where, cause))
	}
	failure.Value = reword(failure.Value)
	return failure
}

var comparison = regexp.MustCompile(`attempt to compare (\w+) with (\w+)$`)

// rewordings are the errors that the virtual machine still raises, in its
// words and in Lua's.
var rewordings = [][2]string{
	{"lua callstack overflow", "stack overflow"},
	{"registry overflow", "stack overflow"},
	{"attempt to call a non-function object", "attempt to call a nil value"},
}

// reword puts an error of the virtual machine in Lua's words.
func reword(v glua.LValue) glua.LValue {
	text, ok := v.(glua.LString)
	if !ok {
		return v
	}
	if m := comparison.FindStringSubmatch(string(text)); m != nil && m[1] == m[2] {
		return glua.LString(strings.TrimSuffix(string(text), m[0]) + "attempt to compare two " + m[1] + " values")
	}
	for _, words := range rewordings {
		if prefix, found := strings.CutSuffix(string(text), words[0]); found {
			return glua.LString(prefix + words[1])
		}
	}
	return v
}
