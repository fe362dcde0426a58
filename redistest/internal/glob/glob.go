// Package glob matches names against Redis's patterns.
package glob

import "strings"

// Match reports whether s matches a pattern of KEYS: * and ? are wildcards,
// [a-c] and [^a] are sets, and a backslash quotes. Package path's patterns
// differ: they stop at slashes, and refuse what Redis tolerates.
func Match(pattern, s string) bool {
	if s == "" {
		return pattern == "" || pattern == "*"
	}
	// Only the latest star ever needs to take more, so one bookmark will do.
	var afterStar, resume string
	starred := false
	for s != "" {
		if pattern != "" && pattern[0] == '*' {
			pattern = pattern[1:]
			afterStar, resume, starred = pattern, s, true
		} else if rest, ok := matchByte(pattern, s[0]); ok {
			pattern, s = rest, s[1:]
		} else if starred {
			resume = resume[1:]
			pattern, s = afterStar, resume
		} else {
			return false
		}
	}
	return strings.Trim(pattern, "*") == ""
}

// matchByte matches c to the first item of pattern, which is not a star.
func matchByte(pattern string, c byte) (rest string, ok bool) {
	switch {
	case pattern == "":
		return "", false
	case pattern[0] == '[':
		return matchSet(pattern[1:], c)
	case pattern[0] == '\\' && len(pattern) > 1:
		return pattern[2:], pattern[1] == c
	}
	return pattern[1:], pattern[0] == '?' || pattern[0] == c
}

func matchSet(set string, c byte) (rest string, ok bool) {
	set, negated := strings.CutPrefix(set, "^")
	for set != "" && set[0] != ']' {
		match, size := set[0] == c, 1
		if set[0] == '\\' && len(set) > 1 {
			match, size = set[1] == c, 2
		} else if len(set) > 2 && set[1] == '-' {
			a, b := int8(set[0]), int8(set[2]) // C's char is signed on x86
			match, size = min(a, b) <= int8(c) && int8(c) <= max(a, b), 3
		}
		ok, set = ok || match, set[size:]
	}
	return strings.TrimPrefix(set, "]"), ok != negated
}
