package session

import (
	"fmt"
	"strings"
)

// An Error is the whole text of an error reply.
type Error string

func (e Error) Error() string { return string(e) }

// Errorf returns an error of the general kind, ERR.
func Errorf(format string, args ...any) error { return Error("ERR " + fmt.Sprintf(format, args...)) }

// ErrArity returns the error for a call with too many arguments, or too few.
func ErrArity(name string) error { return Errorf("wrong number of arguments for '%s' command", name) }

// ErrLacks returns the error for something that Redis has and the fake has not.
func ErrLacks(what string) error {
	return Errorf("redistest lacks %s: it is not implemented in this fake", strings.ToUpper(strings.ReplaceAll(what, "|", " ")))
}

// CString returns s as C sees it: up to its first zero byte.
func CString(s string) string {
	s, _, _ = strings.Cut(s, "\x00")
	return s
}

// clip returns what C's printf shows of s, given room for n bytes.
func clip(s string, n int) string { return CString(s[:min(n, len(s))]) }

// Lower is strings.ToLower for ASCII alone, so that "K" (the kelvin) is no "k".
func Lower(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return 'A' <= r && r <= 'Z' }) {
		return s
	}
	var buf [32]byte
	return string(appendLower(buf[:0], s))
}

func appendLower(b []byte, s string) []byte {
	for i := range len(s) {
		c := s[i]
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		b = append(b, c)
	}
	return b
}
