package libs

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	glua "github.com/yuin/gopher-lua"

	"github.com/footfall/footfall/redistest/internal/lua/lang"
)

// Tokens go by the names that cjson's errors give them. One that is not here
// describes a fault.
const (
	tokenObject    = "T_OBJ_BEGIN"
	tokenObjectEnd = "T_OBJ_END"
	tokenArray     = "T_ARR_BEGIN"
	tokenArrayEnd  = "T_ARR_END"
	tokenColon     = "T_COLON"
	tokenComma     = "T_COMMA"
	tokenString    = "T_STRING"
	tokenNumber    = "T_NUMBER"
	tokenBoolean   = "T_BOOLEAN"
	tokenNull      = "T_NULL"
	tokenEnd       = "T_END"
)

var punctuation = [256]string{
	'{': tokenObject, '}': tokenObjectEnd, '[': tokenArray, ']': tokenArrayEnd,
	':': tokenColon, ',': tokenComma, 0: tokenEnd,
}

var (
	// cNumber is what C's strtod reads, and notJSON the part of that which JSON forbids.
	cNumber = regexp.MustCompile(`^(?i)[+-]?(inf(inity)?|nan|0x[\da-f]+\.?[\da-f]*(p[+-]?\d+)?|(\d+\.?\d*|\.\d+)(e[+-]?\d+)?)`)
	notJSON = regexp.MustCompile(`^(?i)(\+|-?(0[\dx]|[in]))`)
)

// A jsonDecoder reads JSON as leniently as cjson, with its error messages.
type jsonDecoder struct {
	*json
	l    *glua.LState
	data string
	next int // the first byte not yet read

	token  string
	start  int         // of the token
	scalar glua.LValue // its value, if it has one
}

func (j *json) decode(l *glua.LState) int {
	if l.GetTop() != 1 {
		lang.ArgError(l, 1, "expected 1 argument")
	}
	d := jsonDecoder{json: j, l: l, data: lang.CheckString(l, 1)}
	if len(d.data) >= 2 && strings.Contains(d.data[:2], "\x00") {
		lang.Errorf(l, "JSON parser does not support UTF-16 or UTF-32")
	}
	d.scan()
	v := d.value(1)
	d.expect(tokenEnd, "the end")
	return lang.Return(l, v)
}

func (d *jsonDecoder) unexpected(want string) {
	lang.Errorf(d.l, "Expected %s but found %s at character %d", want, d.token, d.start+1)
}

// expect passes the current token, which must be the given one.
func (d *jsonDecoder) expect(token, description string) {
	if d.token != token {
		d.unexpected(description)
	}
	d.scan()
}

// value reads the value that starts with the current token.
func (d *jsonDecoder) value(depth int) glua.LValue {
	v := d.scalar
	isTable := d.token == tokenObject || d.token == tokenArray
	switch {
	case isTable && depth > min(d.decodeDepth.value, maxJSONDepth):
		lang.Errorf(d.l, "Found too many nested data structures (%d) at character %d", depth, d.next)
	case d.token == tokenObject:
		v = d.object(depth)
	case d.token == tokenArray:
		v = d.array(depth)
	case v == nil:
		d.unexpected("value")
	}
	d.scan()
	return v
}

func (d *jsonDecoder) object(depth int) glua.LValue {
	t := d.l.CreateTable(0, 1)
	d.scan()
	for first := true; d.token != tokenObjectEnd; first = false {
		if !first {
			d.expect(tokenComma, "comma or object end")
		}
		key := d.scalar
		d.expect(tokenString, "object key string")
		d.expect(tokenColon, "colon")
		t.RawSet(key, d.value(depth+1))
	}
	return t
}

func (d *jsonDecoder) array(depth int) glua.LValue {
	t := d.l.CreateTable(1, 0)
	if d.markArrays.value == 1 {
		t.Metatable = lang.Record(d.l, arrayMark, glua.LTrue)
	}
	d.scan()
	for d.token != tokenArrayEnd {
		if t.Len() > 0 {
			d.expect(tokenComma, "comma or array end")
		}
		t.Append(d.value(depth + 1))
	}
	return t
}

// scan moves to the next token.
func (d *jsonDecoder) scan() {
	rest := strings.TrimLeft(d.data[d.next:], " \t\r\n")
	d.start, d.scalar = len(d.data)-len(rest), nil
	found := func(token string, length int, v glua.LValue) { d.token, d.next, d.scalar = token, d.start+length, v }
	switch {
	case rest == "":
		found(tokenEnd, 0, nil)
	case punctuation[rest[0]] != "":
		found(punctuation[rest[0]], 1, nil)
	case rest[0] == '"':
		d.scanString()
	case strings.HasPrefix(rest, "true"):
		found(tokenBoolean, len("true"), glua.LTrue)
	case strings.HasPrefix(rest, "false"):
		found(tokenBoolean, len("false"), glua.LFalse)
	case strings.HasPrefix(rest, "null"):
		found(tokenNull, len("null"), d.null)
	default:
		text := cNumber.FindString(rest)
		f, ok := lang.ParseNumber(text)
		switch {
		case ok && text[0] != '.' && (d.decodeInvalid.value == 1 || !notJSON.MatchString(text)):
			found(tokenNumber, len(text), glua.LNumber(f))
		case strings.IndexByte("-0123456789", rest[0]) >= 0:
			d.token = "invalid number"
		default:
			d.token = "invalid token"
		}
	}
}

func (d *jsonDecoder) scanString() {
	var text []byte
	fail := func(fault string) { d.token, d.start = fault, d.next }
	for d.next = d.start + 1; ; {
		rest := d.data[d.next:]
		switch {
		case rest == "" || rest[0] == 0:
			fail("unexpected end of string")
			return
		case rest[0] == '"':
			d.token, d.scalar = tokenString, glua.LString(text)
			d.next++
			return
		case rest[0] != '\\':
			text = append(text, rest[0])
			d.next++
		case strings.HasPrefix(rest, `\u`):
			r, length := unicodeEscape(rest)
			if length == 0 {
				fail("invalid unicode escape code")
				return
			}
			text = utf8.AppendRune(text, r)
			d.next += length
		case len(rest) == 1 || rest[1] == 0 || bytes.IndexByte(escapes[:], rest[1]) < 0:
			fail("invalid escape code")
			return
		default:
			text = append(text, byte(bytes.IndexByte(escapes[:], rest[1])))
			d.next += 2
		}
	}
}

// unicodeEscape reads \uXXXX, or a surrogate pair of them. Length 0 is a fault.
func unicodeEscape(s string) (r rune, length int) {
	const size = len(`\u0000`)
	unit := func(s string) (rune, bool) {
		if len(s) < size || !strings.HasPrefix(s, `\u`) {
			return 0, false
		}
		n, err := strconv.ParseUint(s[2:size], 16, 16)
		return rune(n), err == nil
	}
	first, ok := unit(s)
	if !ok {
		return 0, 0
	}
	if !utf16.IsSurrogate(first) {
		return first, size
	}
	second, _ := unit(s[size:])
	r = utf16.DecodeRune(first, second)
	if r == utf8.RuneError {
		return 0, 0
	}
	return r, 2 * size
}
