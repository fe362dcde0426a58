// Package pattern matches the patterns of Lua 5.1, which its manual describes
// in section 5.4.1, against bytes.
//
// As in Lua, a pattern is not compiled, so a fault in it is reported only if
// matching gets that far.
package pattern

import "strings"

const (
	maxCaptures = 32
	maxDepth    = 20000 // of nested attempts, which live on Go's stack

	// NoMatch is the end of a match that failed.
	NoMatch = -1

	// Lengths of captures that hold no text.
	unfinished = -1
	position   = -2
)

// A Capture is what a pair of parentheses matched.
type Capture struct {
	Start  int
	length int
}

// A Matcher matches patterns against one subject.
type Matcher struct {
	Subject  string
	Fail     func(message string) // reports a bad pattern, and does not return
	Step     func()               // called for each attempt, so that a slow match can be stopped
	Captures []Capture            // of the last match
	depth    int
}

// Text returns what c holds, or false if it marks a position.
func (m *Matcher) Text(c Capture) (string, bool) {
	switch c.length {
	case position:
		return "", false
	case unfinished:
		m.Fail("unfinished capture")
	}
	return m.Subject[c.Start : c.Start+c.length], true
}

// MatchAt returns the end of a match that starts at the given byte, or NoMatch.
func (m *Matcher) MatchAt(at int, pattern string) int {
	m.Captures = m.Captures[:0]
	pattern, _, _ = strings.Cut(pattern, "\x00") // Lua 5.1 reads it as a C string
	return m.attempt(at, pattern)
}

// attempt is a match that the caller may back out of.
func (m *Matcher) attempt(at int, p string) int {
	m.Step()
	if m.depth == maxDepth {
		m.Fail("pattern too complex")
	}
	m.depth++
	end := m.match(at, p)
	m.depth--
	return end
}

func (m *Matcher) match(at int, p string) int {
	for p != "" && at != NoMatch {
		switch {
		case strings.HasPrefix(p, "()"):
			return m.openCapture(at, p[2:], position)
		case p[0] == '(':
			return m.openCapture(at, p[1:], unfinished)
		case p[0] == ')':
			return m.closeCapture(at, p[1:])
		case p == "$" && at == len(m.Subject):
			return at
		case p == "$":
			return NoMatch
		case strings.HasPrefix(p, "%b"):
			at, p = m.balanced(at, p[2:])
		case strings.HasPrefix(p, "%f"):
			at, p = m.frontier(at, p[2:])
		case len(p) > 1 && p[0] == '%' && isDigit(p[1]):
			at, p = m.backReference(at, int(p[1])-'1'), p[2:]
		default:
			class, rest := m.cutClass(p)
			if rest != "" && strings.IndexByte("?*+-", rest[0]) >= 0 {
				return m.repeat(at, class, rest[0], rest[1:])
			}
			if !m.has(at, class) {
				return NoMatch
			}
			at, p = at+1, rest
		}
	}
	return at
}

// repeat matches a run of bytes in class, and then the rest of the pattern.
func (m *Matcher) repeat(at int, class string, quantifier byte, rest string) int {
	if quantifier == '-' {
		for ; ; at++ {
			end := m.attempt(at, rest)
			if end != NoMatch || !m.has(at, class) {
				return end
			}
		}
	}
	least, most := 0, len(m.Subject)
	switch quantifier {
	case '+':
		least = 1
	case '?':
		most = 1
	}
	n := 0
	for n < most && m.has(at+n, class) {
		n++
	}
	for ; n >= least; n-- {
		if end := m.attempt(at+n, rest); end != NoMatch {
			return end
		}
	}
	return NoMatch
}

func (m *Matcher) openCapture(at int, rest string, length int) int {
	if len(m.Captures) == maxCaptures {
		m.Fail("too many captures")
	}
	m.Captures = append(m.Captures, Capture{at, length})
	end := m.attempt(at, rest)
	if end == NoMatch {
		m.Captures = m.Captures[:len(m.Captures)-1]
	}
	return end
}

func (m *Matcher) closeCapture(at int, rest string) int {
	i := len(m.Captures) - 1
	for i >= 0 && m.Captures[i].length != unfinished {
		i--
	}
	if i < 0 {
		m.Fail("invalid pattern capture")
	}
	m.Captures[i].length = at - m.Captures[i].Start
	end := m.attempt(at, rest)
	if end == NoMatch {
		m.Captures[i].length = unfinished
	}
	return end
}

// balanced matches %bxy, given the pattern from x on.
func (m *Matcher) balanced(at int, p string) (end int, rest string) {
	if len(p) < 2 {
		m.Fail("unbalanced pattern")
	}
	if !strings.HasPrefix(m.Subject[at:], p[:1]) {
		return NoMatch, ""
	}
	open := 1
	for at++; at < len(m.Subject); at++ {
		switch m.Subject[at] {
		case p[1]:
			open--
		case p[0]:
			open++
		}
		if open == 0 {
			return at + 1, p[2:]
		}
	}
	return NoMatch, ""
}

// frontier matches %f[set], given the pattern from the set on.
func (m *Matcher) frontier(at int, p string) (end int, rest string) {
	if !strings.HasPrefix(p, "[") {
		m.Fail("missing '[' after '%f' in pattern")
	}
	class, rest := m.cutClass(p)
	var before, after byte
	if at > 0 {
		before = m.Subject[at-1]
	}
	if at < len(m.Subject) {
		after = m.Subject[at]
	}
	if inClass(before, class) || !inClass(after, class) {
		return NoMatch, ""
	}
	return at, rest
}

func (m *Matcher) backReference(at, i int) int {
	if i < 0 || i >= len(m.Captures) || m.Captures[i].length == unfinished {
		m.Fail("invalid capture index")
	}
	text, ok := m.Text(m.Captures[i])
	if !ok || !strings.HasPrefix(m.Subject[at:], text) {
		return NoMatch
	}
	return at + len(text)
}

func (m *Matcher) has(at int, class string) bool {
	return at < len(m.Subject) && inClass(m.Subject[at], class)
}
