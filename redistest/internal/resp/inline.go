package resp

import (
	"encoding/hex"
	"strings"
)

const spaces = " \t\n\v\f\r"

// Split splits an inline command into arguments, with redis-cli's quoting. It
// fails if a quote is left open, or closes in the middle of an argument.
func Split(line string) (args []string, ok bool) {
	for {
		line = strings.TrimLeft(line, spaces)
		if line == "" {
			return args, true
		}
		end := strings.IndexAny(line, " \t\n\r\"'")
		if end < 0 {
			end = len(line)
		}
		arg := line[:end]
		line = line[end:]
		if line != "" && (line[0] == '"' || line[0] == '\'') {
			var quoted string
			quoted, line, ok = unquote(line)
			if !ok {
				return nil, false
			}
			arg += quoted
		}
		args = append(args, arg)
	}
}

// unquote reads the quoted text that s starts with.
func unquote(s string) (text, rest string, ok bool) {
	var b []byte
	quote := s[0]
	for s = s[1:]; s != ""; {
		c, size := s[0], 1
		switch {
		case c == quote:
			return string(b), s[1:], len(s) == 1 || strings.Contains(spaces, s[1:2])
		case c != '\\' || len(s) == 1:
		case quote == '"':
			c, size = unescape(s)
		case s[1] == quote:
			c, size = quote, 2
		}
		b, s = append(b, c), s[size:]
	}
	return "", "", false
}

// unescape reads the backslash escape that s starts with.
func unescape(s string) (c byte, size int) {
	if s[1] == 'x' && len(s) >= 4 {
		if b, err := hex.DecodeString(s[2:4]); err == nil {
			return b[0], 4
		}
	}
	if i := strings.IndexByte("nrtba", s[1]); i >= 0 {
		return "\n\r\t\b\a"[i], 2
	}
	return s[1], 2
}
