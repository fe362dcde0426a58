package lang

import (
	"fmt"
	"strconv"

	glua "github.com/yuin/gopher-lua"
)

// where returns the chunk and line of the function so many calls up the stack,
// or nothing if it is not written in Lua.
func where(l *glua.LState, level int) string {
	frame, ok := l.GetStack(level)
	if !ok || level < 0 {
		return ""
	}
	if _, err := l.GetInfo("Sl", frame, nil); err != nil || frame.CurrentLine < 0 {
		return ""
	}
	return frame.Source + ":" + strconv.Itoa(frame.CurrentLine)
}

func raiseAt(l *glua.LState, level int, message string) {
	if place := where(l, level); place != "" {
		message = place + ": " + message
	}
	Raise(l, message)
}

// Raise raises an error with exactly this text. It does not return.
func Raise(l *glua.LState, message string) { l.Error(glua.LString(message), 0) }

// Errorf raises an error that starts with the caller's line. It does not return.
func Errorf(l *glua.LState, format string, args ...any) {
	raiseAt(l, 1, fmt.Sprintf(format, args...))
}

// ArgError blames argument n of a registered function. It does not return.
func ArgError(l *glua.LState, n int, problem string) {
	name := l.Get(glua.UpvalueIndex(1)).String()
	frame, _ := l.GetStack(0)
	if _, err := l.GetInfo("n", frame, nil); err != nil || where(l, 1) == "" {
		name = "?"
	} else if frame.Name == name {
		n-- // after rewriting only a method call has a name, and self is not counted
	}
	Errorf(l, "bad argument #%d to '%s' (%s)", n, name, problem)
}

func typeError(l *glua.LState, n int, want string) {
	got := "no value"
	if n <= l.GetTop() {
		got = l.Get(n).Type().String()
	}
	ArgError(l, n, want+" expected, got "+got)
}

// Return pushes a function's results, and counts them.
func Return(l *glua.LState, values ...glua.LValue) int {
	for _, v := range values {
		l.Push(v)
	}
	return len(values)
}

// Args returns the arguments from the nth on.
func Args(l *glua.LState, n int) []glua.LValue {
	var args []glua.LValue
	for ; n <= l.GetTop(); n++ {
		args = append(args, l.Get(n))
	}
	return args
}

func checkAny(l *glua.LState, n int) glua.LValue {
	if n > l.GetTop() {
		ArgError(l, n, "value expected")
	}
	return l.Get(n)
}

// CheckString returns argument n, which must be a string or a number.
func CheckString(l *glua.LState, n int) string {
	text, ok := ToString(l.Get(n))
	if !ok {
		typeError(l, n, "string")
	}
	return text
}

// CheckNumber returns argument n, which must be a number or spell one.
func CheckNumber(l *glua.LState, n int) float64 {
	f, ok := ToNumber(l.Get(n))
	if !ok {
		typeError(l, n, "number")
	}
	return f
}

// CheckInt returns argument n as a C int: its low 32 bits.
func CheckInt(l *glua.LState, n int) int { return int(int32(Truncate(CheckNumber(l, n)))) }

// OptInt is CheckInt for an argument that may be nil or absent.
func OptInt(l *glua.LState, n, otherwise int) int {
	if l.Get(n) == glua.LNil {
		return otherwise
	}
	return CheckInt(l, n)
}

// checkTable returns the first argument, which must be a table.
func checkTable(l *glua.LState) *glua.LTable {
	t, ok := l.Get(1).(*glua.LTable)
	if !ok {
		typeError(l, 1, "table")
	}
	return t
}

func checkFunction(l *glua.LState, n int) glua.LValue {
	if l.Get(n).Type() != glua.LTFunction {
		typeError(l, n, "function")
	}
	return l.Get(n)
}

// CheckLength raises an error if a string of n bytes is too long to build.
func CheckLength(l *glua.LState, n int64) {
	if n > MaxString {
		Raise(l, "not enough memory")
	}
}
