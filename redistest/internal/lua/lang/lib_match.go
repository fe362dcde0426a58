package lang

import (
	"strings"

	glua "github.com/yuin/gopher-lua"

	"github.com/footfall/footfall/redistest/internal/lua/pattern"
)

// A search is a pattern at work on a subject, and its last match.
type search struct {
	pattern.Matcher
	l          *glua.LState
	pattern    string
	anchored   bool
	start, end int
}

// newSearch takes the subject and the pattern from the first two arguments.
func (s *State) newSearch(l *glua.LState) *search {
	m := &search{l: l}
	m.Subject = CheckString(l, 1)
	m.pattern, m.anchored = strings.CutPrefix(CheckString(l, 2), "^")
	m.Fail = func(message string) { Errorf(m.l, "%s", message) }
	m.Step = func() { s.Tick(m.l) }
	return m
}

// from finds the first match that starts at the given byte or later.
func (m *search) from(start int) bool {
	for m.start = start; m.start <= len(m.Subject); m.start++ {
		m.end = m.MatchAt(m.start, m.pattern)
		if m.end != pattern.NoMatch || m.anchored {
			return m.end != pattern.NoMatch
		}
	}
	return false
}

// next returns where to look for another match.
func (m *search) next() int { return max(m.end, m.start+1) }

func (m *search) whole() string { return m.Subject[m.start:m.end] }

// capture returns the ith capture. A pattern with none captures its whole match.
func (m *search) capture(i int) glua.LValue {
	if i == 0 && len(m.Captures) == 0 {
		return glua.LString(m.whole())
	}
	if i >= len(m.Captures) {
		m.Fail("invalid capture index")
	}
	if text, ok := m.Text(m.Captures[i]); ok {
		return glua.LString(text)
	}
	return glua.LNumber(m.Captures[i].Start + 1)
}

// captures returns all the captures, which are to be no fewer than least.
func (m *search) captures(least int) []glua.LValue {
	values := make([]glua.LValue, max(len(m.Captures), least))
	for i := range values {
		values[i] = m.capture(i)
	}
	return values
}

// offset returns the byte at which the third argument says to start.
func (m *search) offset() int { return max(position(m.l, 3, 1, len(m.Subject))-1, 0) }

func (s *State) find(l *glua.LState) int {
	m := s.newSearch(l)
	start, text := m.offset(), CheckString(l, 2)
	beforeZero, _, _ := strings.Cut(text, "\x00")
	if l.ToBool(4) || !strings.ContainsAny(beforeZero, "^$*+?.([%-") {
		i := strings.Index(m.Subject[start:], text)
		if i < 0 {
			return Return(l, glua.LNil)
		}
		return Return(l, glua.LNumber(start+i+1), glua.LNumber(start+i+len(text)))
	}
	if !m.from(start) {
		return Return(l, glua.LNil)
	}
	return Return(l, glua.LNumber(m.start+1), glua.LNumber(m.end)) + Return(l, m.captures(0)...)
}

func (s *State) match(l *glua.LState) int {
	m := s.newSearch(l)
	if !m.from(m.offset()) {
		return Return(l, glua.LNil)
	}
	return Return(l, m.captures(1)...)
}

func (s *State) gmatch(l *glua.LState) int {
	m := s.newSearch(l)
	m.pattern, m.anchored = CheckString(l, 2), false // here a caret is an ordinary byte
	start := 0
	return Return(l, l.NewFunction(func(l *glua.LState) int {
		m.l = l
		if !m.from(start) {
			return 0
		}
		start = m.next()
		return Return(l, m.captures(1)...)
	}))
}

func (s *State) gsub(l *glua.LState) int {
	m := s.newSearch(l)
	limit := OptInt(l, 4, len(m.Subject)+1)
	if m.anchored {
		limit = min(limit, 1)
	}
	with := l.Get(3)
	if !glua.LVCanConvToString(with) && with.Type() != glua.LTTable && with.Type() != glua.LTFunction {
		ArgError(l, 3, "string/function/table expected")
	}
	var out strings.Builder
	count, copied := 0, 0
	for start := 0; count < limit && m.from(start); start = m.next() {
		out.WriteString(m.Subject[copied:m.start])
		out.WriteString(s.replacement(m, with))
		CheckLength(l, int64(out.Len()))
		copied = m.end
		count++
	}
	out.WriteString(m.Subject[copied:])
	return Return(l, glua.LString(out.String()), glua.LNumber(count))
}

// replacement returns what gsub puts in place of the last match.
func (s *State) replacement(m *search, with glua.LValue) string {
	var v glua.LValue
	switch with.Type() {
	case glua.LTFunction:
		v = s.call(m.l, with, m.captures(1)...)
	case glua.LTTable:
		v = s.index(m.l, with, m.capture(0), unnamed)
	default:
		template, _ := ToString(with)
		return m.expand(template)
	}
	if glua.LVIsFalse(v) {
		return m.whole()
	}
	text, ok := ToString(v)
	if !ok {
		Errorf(m.l, "invalid replacement value (a %s)", v.Type())
	}
	return text
}

// expand puts captures in place of a template's %0 to %9.
func (m *search) expand(template string) string {
	var out strings.Builder
	for {
		plain, rest, found := strings.Cut(template, "%")
		out.WriteString(plain)
		switch {
		case !found:
			return out.String()
		case rest == "":
			return out.String() + "\x00" // Lua 5.1 reads the end of the C string
		case rest[0] == '0':
			out.WriteString(m.whole())
		case '1' <= rest[0] && rest[0] <= '9':
			text, _ := ToString(m.capture(int(rest[0] - '1')))
			out.WriteString(text)
		default:
			out.WriteByte(rest[0])
		}
		CheckLength(m.l, int64(out.Len()))
		template = rest[1:]
	}
}
