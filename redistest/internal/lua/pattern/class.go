package pattern

import "strings"

// cutClass splits off the class that starts p: a byte, an escape or a set.
func (m *Matcher) cutClass(p string) (class, rest string) {
	switch {
	case p == "%":
		m.Fail("malformed pattern (ends with '%')")
	case p[0] == '%':
		return p[:2], p[2:]
	case p[0] != '[':
		return p[:1], p[1:]
	}
	first := 1 // a bracket in this place is a member
	if strings.HasPrefix(p, "[^") {
		first++
	}
	for i := first; i < len(p); i++ {
		if p[i] == '%' {
			i++
		} else if p[i] == ']' && i > first {
			return p[:i+1], p[i+1:]
		}
	}
	m.Fail("malformed pattern (missing ']')")
	return "", ""
}

func inClass(c byte, class string) bool {
	switch class[0] {
	case '.':
		return true
	case '%':
		return inEscape(c, class[1])
	case '[':
		members, negated := strings.CutPrefix(class[1:len(class)-1], "^")
		return inSet(c, members) != negated
	}
	return c == class[0]
}

func inSet(c byte, members string) bool {
	for members != "" {
		found, width := c == members[0], 1
		if len(members) > 1 && members[0] == '%' {
			found, width = inEscape(c, members[1]), 2
		} else if len(members) > 2 && members[1] == '-' {
			found, width = members[0] <= c && c <= members[2], 3
		}
		if found {
			return true
		}
		members = members[width:]
	}
	return false
}

// inEscape reports whether c is in a class such as %d, in the C locale.
func inEscape(c, name byte) bool {
	const caseBit = 'a' - 'A'
	letter := isLower(c | caseBit)
	var in bool
	switch name | caseBit {
	case 'a':
		in = letter
	case 'c':
		in = c < ' ' || c == 0x7f
	case 'd':
		in = isDigit(c)
	case 'l':
		in = isLower(c)
	case 'p':
		in = '!' <= c && c <= '~' && !letter && !isDigit(c)
	case 's':
		in = c == ' ' || '\t' <= c && c <= '\r'
	case 'u':
		in = letter && !isLower(c)
	case 'w':
		in = letter || isDigit(c)
	case 'x':
		in = isDigit(c) || letter && c|caseBit <= 'f'
	case 'z':
		in = c == 0
	default:
		return c == name
	}
	return in == isLower(name) // a capital names the complement
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
