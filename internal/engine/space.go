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
// No two lists of prefixes have the same text, and a hash tag stays as it is.
type Space string

const (
	subOpen  = "sub("
	subClose = "):"
)

var prefixEscaper = strings.NewReplacer("%", "%25", ")", "%29")

// escapePrefix also escapes braces that make no hash tag. They would spoil the tags that
// come later in a key.
func escapePrefix(prefix string) string {
	escaped := prefixEscaper.Replace(prefix)
	if _, inside, _ := strings.Cut(prefix, "{"); strings.Index(inside, "}") > 0 {
		return escaped
	}
	return strings.ReplaceAll(escaped, "{", "%7B")
}

// Sub returns the space that a prefix names inside s.
func (s Space) Sub(prefix string) Space {
	return s + Space(subOpen+escapePrefix(prefix)+subClose)
}

// CutSub undoes [Space.Sub] at the start of some text.
func CutSub(text string) (prefix, rest string, ok bool) {
	inside, opens := strings.CutPrefix(text, subOpen)
	escaped, rest, closes := strings.Cut(inside, subClose)
	prefix, err := url.PathUnescape(escaped)
	if !opens || !closes || err != nil || escapePrefix(prefix) != escaped {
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
