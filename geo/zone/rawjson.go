package zone

import (
	"bytes"
	"encoding/json"
	"iter"
	"strings"
)

// A value is the text of a valid JSON value, with no space around it, or nil for
// a member that is missing. Its parts are slices of the same text.
//
// Package encoding/json checks the text and decodes the leaves. It cannot do the
// walking: it copies a value at each level, and takes "ID" for "id".
type value []byte

func (v value) isNull() bool   { return len(v) == 0 || string(v) == "null" }
func (v value) isObject() bool { return len(v) > 0 && v[0] == '{' }
func (v value) isArray() bool  { return len(v) > 0 && v[0] == '[' }
func (v value) isString() bool { return len(v) > 0 && v[0] == '"' }
func (v value) isNumber() bool { return len(v) > 0 && (v[0] == '-' || '0' <= v[0] && v[0] <= '9') }

// text returns a string's text or a number's digits, or else "".
func (v value) text() string {
	switch {
	case v.isNumber():
		return string(v)
	case !v.isString():
		return ""
	case !bytes.ContainsRune(v, '\\'):
		return string(v[1 : len(v)-1])
	}
	var text string
	_ = json.Unmarshal(v, &text) // a valid string always decodes
	return text
}

// elements yields an array's values, or an object's keys and values in turn.
func (v value) elements() iter.Seq[value] {
	return func(yield func(value) bool) {
		rest := v[1 : len(v)-1]
		for {
			rest = bytes.TrimLeft(rest, ",: \t\r\n")
			n := valueLen(rest)
			if n == 0 || !yield(rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// members yields an object's keys and values. Other values have none.
func (v value) members() iter.Seq2[string, value] {
	return func(yield func(string, value) bool) {
		if !v.isObject() {
			return
		}
		var key value
		for element := range v.elements() {
			if key == nil {
				key = element
				continue
			}
			if !yield(key.text(), element) {
				return
			}
			key = nil
		}
	}
}

// property returns the member with the given key, or else one whose key differs
// only in letter case.
func (v value) property(key string) value {
	var exact, alike value
	for k, member := range v.members() {
		switch {
		case k == key:
			exact = member
		case alike == nil && strings.EqualFold(k, key):
			alike = member
		}
	}
	if exact == nil {
		return alike
	}
	return exact
}

// valueLen returns the length of the value that text starts with. If text is not
// valid JSON, the length still takes in the fault.
func valueLen(text []byte) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = closingQuote(text, i)
			if depth == 0 {
				return min(i+1, len(text))
			}
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth <= 0 {
				return i + 1
			}
		case ',', ' ', '\t', '\r', '\n':
			if depth == 0 {
				return max(i, 1)
			}
		}
	}
	return len(text)
}

func closingQuote(text []byte, opening int) int {
	i := opening + 1
	for ; i < len(text) && text[i] != '"'; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return i
}

// decodedBytes estimates the memory that v would take as maps and slices.
func (v value) decodedBytes() int64 {
	const (
		perObject  = 272 // with one member's, the smallest map
		perMember  = 56  // on top of an element's
		perArray   = 48
		perElement = 32
	)
	size := int64(len(v))
	for i := 0; i < len(v); i++ {
		switch v[i] {
		case '"':
			i = closingQuote(v, i)
		case '{':
			size += perObject
		case ':':
			size += perMember
		case '[':
			size += perArray
		case ',':
			size += perElement
		}
	}
	return size
}
