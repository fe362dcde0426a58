package lang

import (
	"errors"
	"strconv"
	"strings"
	"time"

	glua "github.com/yuin/gopher-lua"
)

func (s *State) openBase() {
	globals := s.Register(s.Globals(), Functions{
		"assert":         assert,
		"collectgarbage": func(l *glua.LState) int { return Return(l, glua.LNumber(0)) }, // Go collects it
		"gcinfo":         func(l *glua.LState) int { return Return(l, glua.LNumber(0)) },
		"error":          raiseValue,
		"getmetatable":   func(l *glua.LState) int { return Return(l, l.GetMetatable(checkAny(l, 1))) },
		"ipairs":         ipairs(s.L.NewFunction(nextIndex)),
		"load":           s.loadPieces,
		"loadstring":     func(l *glua.LState) int { return s.loadString(l, CheckString(l, 1), CheckString(l, 1)) },
		"next":           next,
		"pairs":          pairs,
		"pcall":          s.pcall,
		"rawequal":       func(l *glua.LState) int { return Return(l, glua.LBool(checkAny(l, 1) == checkAny(l, 2))) },
		"rawget":         func(l *glua.LState) int { return Return(l, Get(checkTable(l), checkAny(l, 2))) },
		"rawset":         s.rawSet,
		"select":         selectArgs,
		"setmetatable":   s.setMetatable,
		"tonumber":       toNumber,
		"tostring":       s.toString,
		"type":           func(l *glua.LState) int { return Return(l, glua.LString(checkAny(l, 1).Type().String())) },
		"unpack":         unpack,
		"xpcall":         s.xpcall,
	})
	globals.RawSetString("_G", globals)
	globals.RawSetString("_VERSION", glua.LString("Lua 5.1"))
	start := time.Now()
	s.Library("os", Functions{"clock": func(l *glua.LState) int {
		return Return(l, glua.LNumber(time.Since(start).Seconds()))
	}})
}

func assert(l *glua.LState) int {
	switch {
	case glua.LVAsBool(checkAny(l, 1)):
	case l.Get(2) == glua.LNil:
		Errorf(l, "assertion failed!")
	default:
		Errorf(l, "%s", CheckString(l, 2))
	}
	return l.GetTop()
}

func raiseValue(l *glua.LState) int {
	level := OptInt(l, 2, 1)
	if text, ok := ToString(l.Get(1)); ok && level > 0 {
		raiseAt(l, level, text)
	}
	l.Error(l.Get(1), 0)
	return 0
}

// try calls f, and returns its results or the error that it raised.
func (s *State) try(l *glua.LState, f glua.LValue, args ...glua.LValue) (results []glua.LValue, ok bool) {
	failure := s.Protect(func(thread *glua.LState) {
		checkCallable(thread, f, unnamed)
		thread.Push(f)
		thread.Call(Return(thread, args...), glua.MultRet)
		results = Args(thread, 1)
	})
	s.checkStopped(l)
	if failure != nil {
		return []glua.LValue{failure.Value}, false
	}
	return results, true
}

// pcall is Redis's, which turns an error reply into its text.
func (s *State) pcall(l *glua.LState) int {
	results, ok := s.try(l, checkAny(l, 1), Args(l, 2)...)
	if !ok {
		if reply, isTable := results[0].(*glua.LTable); isTable && glua.LVCanConvToString(reply.RawGetString("err")) {
			results[0] = reply.RawGetString("err")
		}
	}
	l.Push(glua.LBool(ok))
	return 1 + Return(l, results...)
}

func (s *State) xpcall(l *glua.LState) int {
	handler := checkAny(l, 2)
	results, ok := s.try(l, l.Get(1))
	if ok {
		l.Push(glua.LTrue)
		return 1 + Return(l, results...)
	}
	results, ok = s.try(l, handler, results[0])
	if !ok {
		return Return(l, glua.LFalse, glua.LString("error in error handling"))
	}
	return Return(l, glua.LFalse, append(results, glua.LNil)[0])
}

func (s *State) loadString(l *glua.LState, source, name string) int {
	if l.Get(2) != glua.LNil {
		name = CheckString(l, 2)
	}
	f, err := s.Load(source, chunkName(name), s.Globals())
	if err != nil {
		return Return(l, glua.LNil, glua.LString(err.Error()))
	}
	return Return(l, f)
}

func (s *State) loadPieces(l *glua.LState) int {
	reader := checkFunction(l, 1)
	var source strings.Builder
	for {
		piece, _ := ToString(s.call(l, reader))
		if piece == "" {
			return s.loadString(l, source.String(), "=(load)")
		}
		CheckLength(l, int64(source.Len())+int64(len(piece)))
		source.WriteString(piece)
	}
}

// chunkName returns what error messages call a chunk that a script loaded.
func chunkName(name string) string {
	const longest = 43
	if strings.HasPrefix(name, "=") || strings.HasPrefix(name, "@") {
		return name[1:]
	}
	line, _, _ := strings.Cut(name[:min(len(name), longest)], "\n")
	if line != name {
		line += "..."
	}
	return `[string "` + line + `"]`
}

func ipairs(step glua.LValue) glua.LGFunction {
	return func(l *glua.LState) int { return Return(l, step, checkTable(l), glua.LNumber(0)) }
}

func nextIndex(l *glua.LState) int {
	i := glua.LNumber(CheckInt(l, 2) + 1)
	v := Get(checkTable(l), i)
	if v == glua.LNil {
		return 0
	}
	return Return(l, i, v)
}

func (c *cursor) step(l *glua.LState) int {
	key, v := c.next()
	if key == glua.LNil {
		return Return(l, key)
	}
	return Return(l, key, v)
}

func next(l *glua.LState) int {
	c := cursor{checkTable(l), l.Get(2)}
	if n, ok := c.stored.(glua.LNumber); ok && c.table.RawGetH(sparseKey{n}) != glua.LNil {
		c.stored = sparseKey{n}
	}
	return c.step(l)
}

func pairs(l *glua.LState) int {
	c := &cursor{checkTable(l), glua.LNil}
	return Return(l, l.NewFunction(c.step), c.table, glua.LNil)
}

// checkWritable returns the first argument, a table that is not frozen.
func (s *State) checkWritable(l *glua.LState) *glua.LTable {
	t := checkTable(l)
	if s.frozen[t] {
		Raise(l, readOnly)
	}
	return t
}

func (s *State) rawSet(l *glua.LState) int {
	Set(l, s.checkWritable(l), checkAny(l, 2), checkAny(l, 3))
	return Return(l, l.Get(1))
}

func (s *State) setMetatable(l *glua.LState) int {
	t, metatable := s.checkWritable(l), l.Get(2)
	if l.GetTop() < 2 || metatable != glua.LNil && metatable.Type() != glua.LTTable {
		ArgError(l, 2, "nil or table expected")
	}
	if l.GetMetaField(t, "__metatable") != glua.LNil {
		Errorf(l, "cannot change a protected metatable")
	}
	t.Metatable = metatable
	return Return(l, t)
}

func selectArgs(l *glua.LState) int {
	count := l.GetTop() - 1
	if l.Get(1) == glua.LString("#") {
		return Return(l, glua.LNumber(count))
	}
	first := CheckInt(l, 1)
	if first < 0 {
		first += count + 1
	}
	if first < 1 {
		ArgError(l, 1, "index out of range")
	}
	return max(count-first+1, 0)
}

func toNumber(l *glua.LState) int {
	base := OptInt(l, 2, 10)
	if base == 10 {
		if f, ok := ToNumber(checkAny(l, 1)); ok {
			return Return(l, glua.LNumber(f))
		}
		return Return(l, glua.LNil)
	}
	text := strings.ToLower(strings.Trim(CheckString(l, 1), spaces))
	if base < 2 || base > 36 {
		ArgError(l, 2, "base out of range")
	}
	// The rest is C's strtoul.
	text, negative := strings.CutPrefix(strings.TrimPrefix(text, "+"), "-")
	if base == 16 {
		text = strings.TrimPrefix(text, "0x")
	}
	n, err := strconv.ParseUint(text, base, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return Return(l, glua.LNil)
	}
	if negative && err == nil {
		n = -n
	}
	return Return(l, glua.LNumber(n))
}

func (s *State) toString(l *glua.LState) int {
	v := checkAny(l, 1)
	if handler := l.GetMetaField(v, "__tostring"); handler != glua.LNil {
		return Return(l, s.call(l, handler, v))
	}
	if text, ok := ToString(v); ok {
		return Return(l, glua.LString(text))
	}
	return Return(l, glua.LString(v.String()))
}

func unpack(l *glua.LState) int {
	t := checkTable(l)
	first, last := int64(OptInt(l, 2, 1)), int64(OptInt(l, 3, t.Len()))
	count := max(last-first+1, 0)
	if count+int64(l.GetTop()) > MaxResults {
		Errorf(l, "too many results to unpack")
	}
	for i := first; i <= last; i++ {
		l.Push(Get(t, glua.LNumber(i)))
	}
	return int(count)
}
