package lang

import (
	"math"
	"slices"
	"strings"

	glua "github.com/yuin/gopher-lua"
)

func (s *State) openString() {
	library := s.Library("string", Functions{
		"byte":    stringBytes,
		"char":    stringOfBytes,
		"dump":    func(l *glua.LState) int { Errorf(l, "unable to dump given function"); return 0 },
		"find":    s.find,
		"format":  format,
		"gfind":   s.gmatch,
		"gmatch":  s.gmatch,
		"gsub":    s.gsub,
		"len":     func(l *glua.LState) int { return Return(l, glua.LNumber(len(CheckString(l, 1)))) },
		"lower":   changeCase('A', 'a'),
		"match":   s.match,
		"rep":     repeat,
		"reverse": reverse,
		"sub": func(l *glua.LState) int {
			CheckString(l, 1)
			CheckNumber(l, 2)
			return Return(l, glua.LString(slice(l, -1)))
		},
		"upper": changeCase('a', 'A'),
	})
	metatable := Record(s.L, "__index", library)
	s.L.SetMetatable(glua.LString(""), metatable)
	s.Freeze(metatable)
}

// position returns argument n as a place in a string, counted from 1. A negative
// one counts from the end. The result is from 0 to length+1.
func position(l *glua.LState, n, otherwise, length int) int {
	place := int64(otherwise)
	if l.Get(n) != glua.LNil {
		place = Truncate(CheckNumber(l, n))
	}
	if place < 0 {
		place += int64(length) + 1
	}
	return int(min(max(place, 0), int64(length)+1))
}

// slice returns the part of argument 1 from argument 2 to argument 3, or to end.
func slice(l *glua.LState, end int) string {
	text := CheckString(l, 1)
	first := max(position(l, 2, 1, len(text)), 1)
	last := min(position(l, 3, end, len(text)), len(text))
	if first > last {
		return ""
	}
	return text[first-1 : last]
}

func stringBytes(l *glua.LState) int {
	part := slice(l, position(l, 2, 1, len(CheckString(l, 1))))
	if len(part) > MaxResults {
		Errorf(l, "stack overflow (string slice too long)")
	}
	for _, c := range []byte(part) {
		l.Push(glua.LNumber(c))
	}
	return len(part)
}

func stringOfBytes(l *glua.LState) int {
	text := make([]byte, l.GetTop())
	for i := range text {
		c := CheckInt(l, i+1)
		if c < 0 || c > math.MaxUint8 {
			ArgError(l, i+1, "invalid value")
		}
		text[i] = byte(c)
	}
	return Return(l, glua.LString(text))
}

// changeCase maps one ASCII alphabet to the other, and leaves other bytes alone.
func changeCase(from, to byte) glua.LGFunction {
	return func(l *glua.LState) int {
		text := []byte(CheckString(l, 1))
		for i, c := range text {
			if letter := c - from; letter <= 'z'-'a' {
				text[i] = to + letter
			}
		}
		return Return(l, glua.LString(text))
	}
}

func repeat(l *glua.LState) int {
	text, count := CheckString(l, 1), max(CheckInt(l, 2), 0)
	CheckLength(l, int64(len(text))*int64(count))
	return Return(l, glua.LString(strings.Repeat(text, count)))
}

func reverse(l *glua.LState) int {
	text := []byte(CheckString(l, 1))
	slices.Reverse(text)
	return Return(l, glua.LString(text))
}
