package lang

import glua "github.com/yuin/gopher-lua"

// coroutines guards gopher-lua's coroutines against the uses that Lua refuses
// and that would corrupt their stacks.
type coroutines struct {
	state   *State
	native  *glua.LTable
	running map[*glua.LState]int // the state's nesting when each was resumed
}

func (s *State) openCoroutine() {
	glua.OpenCoroutine(s.L)
	c := &coroutines{s, s.L.ToTable(-1), map[*glua.LState]int{}}
	s.L.Pop(1)
	library := s.Library("coroutine", Functions{
		"create":  c.create,
		"resume":  c.resume,
		"running": c.current,
		"status":  c.function("status"),
		"wrap":    c.wrap,
	})
	library.RawSetString("yield", s.withoutTailCall(c.yield))
}

// withoutTailCall returns a Lua function that calls f and then returns its
// results. gopher-lua cannot resume a coroutine that yielded in a tail call.
func (s *State) withoutTailCall(f glua.LGFunction) glua.LValue {
	const source = "local f, pass = ... return function(...) return pass(f(...)) end"
	maker, err := s.Load(source, "coroutine", s.Globals())
	if err != nil {
		panic(err) // the source is a constant
	}
	return s.call(s.L, maker, s.L.NewFunction(f), s.L.NewFunction((*glua.LState).GetTop))
}

func (c *coroutines) function(name string) glua.LGFunction {
	return c.native.RawGetString(name).(*glua.LFunction).GFunction
}

func (c *coroutines) create(l *glua.LState) int {
	if f, ok := l.Get(1).(*glua.LFunction); !ok || f.IsG {
		ArgError(l, 1, "Lua function expected")
	}
	l.Options.CallStackSize = fewFrames // for the threads that l makes
	return c.function("create")(l)
}

func (c *coroutines) resume(l *glua.LState) int {
	thread, ok := l.Get(1).(*glua.LState)
	switch {
	case !ok:
		ArgError(l, 1, "coroutine expected")
	case thread.Dead:
		return Return(l, glua.LFalse, glua.LString("cannot resume dead coroutine"))
	case c.running[thread] != 0:
		return Return(l, glua.LFalse, glua.LString("cannot resume running coroutine"))
	}
	nesting := c.state.nesting
	c.state.enter(l)
	c.running[thread] = c.state.nesting
	defer delete(c.running, thread)
	n := c.function("resume")(l)
	c.state.nesting = nesting
	c.state.checkStopped(l)
	if l.Get(-n) == glua.LFalse {
		l.Replace(-1, reword(l.Get(-1)))
	}
	return n
}

func (c *coroutines) current(l *glua.LState) int {
	if c.running[l] == 0 {
		return Return(l, glua.LNil)
	}
	return Return(l, l)
}

func (c *coroutines) yield(l *glua.LState) int {
	if c.running[l] != c.state.nesting {
		Raise(l, "attempt to yield across metamethod/C-call boundary")
	}
	return c.function("yield")(l)
}

func (c *coroutines) wrap(l *glua.LState) int {
	c.create(l)
	thread := l.Get(-1)
	return Return(l, l.NewFunction(func(l *glua.LState) int {
		l.Insert(thread, 1)
		n := c.resume(l)
		if l.Get(-n) == glua.LTrue {
			return n - 1
		}
		if text, ok := ToString(l.Get(-1)); ok {
			Errorf(l, "%s", text)
		}
		l.Error(l.Get(-1), 0)
		return 0
	}))
}
