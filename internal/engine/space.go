package engine

import (
	"net/url"
	"strings"
)

// A Space is the part of a home that one DB.Sub has to itself. The zero Space is
// the DB's own. Its text goes in files and in Redis's keys, so it never changes:
//
//	db.Sub("acme").Sub("{eu}")   sub(acme):sub({eu}):
//
// No two lists of prefixes have the same text, and braces stay, as a hash tag needs.
type Space string

const (
	subOpen  = "sub("
	subClose = "):"
)

var prefixEscaper = strings.NewReplacer("%", "%25", ")", "%29")

// Sub returns the space that a prefix names inside s.
func (s Space) Sub(prefix string) Space {
	return s + Space(subOpen+prefixEscaper.Replace(prefix)+subClose)
}

// CutSub undoes [Space.Sub] at the start of some text.
func CutSub(text string) (prefix, rest string, ok bool) {
	inside, opens := strings.CutPrefix(text, subOpen)
	escaped, rest, closes := strings.Cut(inside, subClose)
	prefix, err := url.PathUnescape(escaped)
	if !opens || !closes || err != nil || prefixEscaper.Replace(prefix) != escaped {
		return "", text, false
	}
	return prefix, rest, true
}

// Child returns the prefix of the sub of s that other is, or lies in.
func (s Space) Child(other Space) (prefix string, ok bool) {
	rest, inside := strings.CutPrefix(string(other), string(s))
	prefix, _, ok = CutSub(rest)
	return prefix, inside && ok
}
