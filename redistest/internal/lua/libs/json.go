package libs

import (
	"fmt"
	"math"

	glua "github.com/yuin/gopher-lua"

	"github.com/footfall/footfall/redistest/internal/lua/lang"
)

const (
	usualJSONDepth = 1000
	maxJSONDepth   = lang.MaxResults // whatever the settings say

	// arrayMark in a table's metatable makes it an array, even when it is empty.
	arrayMark = "__is_cjson_array"
)

// json is one instance of the cjson library.
type json struct {
	state *lang.State
	null  glua.LValue

	encodeDepth, decodeDepth, precision     setting
	sparseAsObject, sparseRatio, sparseSafe setting
	encodeInvalid, decodeInvalid            setting // numbers such as NaN
	markArrays, keepBuffer                  setting
}

// A setting is a number in a range, or one of some words, counted from 0.
type setting struct {
	value       int
	least, most int
	words       []string
}

func newJSON(s *lang.State, null glua.LValue) *glua.LTable {
	off := setting{words: []string{"off", "on"}}
	on := setting{value: 1, words: off.words}
	j := &json{
		state: s, null: null,
		encodeDepth:    setting{value: usualJSONDepth, least: 1, most: math.MaxInt32},
		decodeDepth:    setting{value: usualJSONDepth, least: 1, most: math.MaxInt32},
		precision:      setting{value: lang.Digits, least: 1, most: lang.Digits},
		sparseAsObject: off,
		sparseRatio:    setting{value: 2, most: math.MaxInt32},
		sparseSafe:     setting{value: 10, most: math.MaxInt32},
		encodeInvalid:  setting{words: []string{"off", "on", "null"}},
		decodeInvalid:  on,
		markArrays:     off,
		keepBuffer:     on,
	}
	library := s.Register(s.L.NewTable(), lang.Functions{
		"encode":                     j.encode,
		"decode":                     j.decode,
		"new":                        func(l *glua.LState) int { return lang.Return(l, newJSON(s, null)) },
		"encode_max_depth":           configure(&j.encodeDepth),
		"decode_max_depth":           configure(&j.decodeDepth),
		"encode_number_precision":    configure(&j.precision),
		"encode_sparse_array":        configure(&j.sparseAsObject, &j.sparseRatio, &j.sparseSafe),
		"encode_invalid_numbers":     configure(&j.encodeInvalid),
		"decode_invalid_numbers":     configure(&j.decodeInvalid),
		"decode_array_with_array_mt": configure(&j.markArrays),
		"encode_keep_buffer":         configure(&j.keepBuffer),
	})
	library.RawSetString("null", null)
	library.RawSetString("_NAME", glua.LString("cjson"))
	library.RawSetString("_VERSION", glua.LString("2.1.0"))
	return library
}

// configure returns a function that changes the settings it is given values
// for, and returns them all.
func configure(settings ...*setting) glua.LGFunction {
	return func(l *glua.LState) int {
		if l.GetTop() > len(settings) {
			lang.ArgError(l, len(settings)+1, "found too many arguments")
		}
		l.SetTop(len(settings))
		for i, s := range settings {
			if l.Get(i+1) != glua.LNil {
				s.value = s.parse(l, i+1)
			}
			switch {
			case s.words == nil:
				l.Push(glua.LNumber(s.value))
			case s.value <= 1:
				l.Push(glua.LBool(s.value == 1))
			default:
				l.Push(glua.LString(s.words[s.value]))
			}
		}
		return len(settings)
	}
}

func (s *setting) parse(l *glua.LState, arg int) int {
	switch {
	case s.words == nil:
		n := lang.CheckInt(l, arg)
		if n < s.least || n > s.most {
			lang.ArgError(l, 1, fmt.Sprintf("expected integer between %d and %d", s.least, s.most))
		}
		return n
	case l.Get(arg) == glua.LFalse:
		return 0
	case l.Get(arg) == glua.LTrue:
		return 1
	}
	return l.CheckOption(arg, s.words)
}

type jsonEncoder struct {
	*json
	l   *glua.LState
	out []byte
}

func (j *json) encode(l *glua.LState) int {
	if l.GetTop() != 1 {
		lang.ArgError(l, 1, "expected 1 argument")
	}
	e := jsonEncoder{json: j, l: l}
	e.value(l.Get(1), 1)
	return lang.Return(l, glua.LString(e.out))
}

func (e *jsonEncoder) refuse(v glua.LValue, reason string) {
	lang.Errorf(e.l, "Cannot serialise %s: %s", v.Type(), reason)
}

func (e *jsonEncoder) value(v glua.LValue, depth int) {
	e.state.Tick(e.l)
	lang.CheckLength(e.l, int64(len(e.out)))
	switch v := v.(type) {
	case glua.LBool:
		e.out = append(e.out, v.String()...)
	case glua.LNumber:
		e.out = append(e.out, e.number(v)...)
	case glua.LString:
		e.text(string(v))
	case *glua.LTable:
		e.table(v, depth)
	default:
		if v != glua.LNil && v != e.null {
			e.refuse(v, "type not supported")
		}
		e.out = append(e.out, "null"...)
	}
}

func (e *jsonEncoder) number(n glua.LNumber) string {
	f := float64(n)
	if math.IsNaN(f) || math.IsInf(f, 0) {
		switch e.encodeInvalid.words[e.encodeInvalid.value] {
		case "off":
			e.refuse(n, "must not be NaN or Inf")
		case "null":
			return "null"
		}
	}
	if math.IsNaN(f) {
		return "nan"
	}
	return lang.FormatFloat(f, 'g', e.precision.value)
}

// escapes are the letters that follow a backslash, by the byte they stand for.
var escapes = [256]byte{'"': '"', '\\': '\\', '/': '/', '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't'}

// text quotes s. Unlike encoding/json, it passes bytes that are not UTF-8.
func (e *jsonEncoder) text(s string) {
	e.out = append(e.out, '"')
	for _, c := range []byte(s) {
		switch {
		case escapes[c] != 0:
			e.out = append(e.out, '\\', escapes[c])
		case c < ' ' || c == 0x7f:
			e.out = fmt.Appendf(e.out, `\u%04x`, c)
		default:
			e.out = append(e.out, c)
		}
	}
	e.out = append(e.out, '"')
}

func (e *jsonEncoder) table(t *glua.LTable, depth int) {
	if depth > min(e.encodeDepth.value, maxJSONDepth) {
		lang.Errorf(e.l, "Cannot serialise, excessive nesting (%d)", depth)
	}
	count, largest, indexes := shape(t)
	tooSparse := e.sparseRatio.value > 0 &&
		largest > max(float64(count)*float64(e.sparseRatio.value), float64(e.sparseSafe.value))
	switch {
	case glua.LVAsBool(e.l.GetMetaField(t, arrayMark)):
		e.array(t, float64(t.Len()), depth)
	case count == 0 || !indexes || tooSparse && e.sparseAsObject.value == 1:
		e.object(t, depth)
	case tooSparse:
		e.refuse(t, "excessively sparse array")
	default:
		e.array(t, largest, depth)
	}
}

func (e *jsonEncoder) array(t *glua.LTable, length float64, depth int) {
	e.out = append(e.out, '[')
	for i := 1.0; i <= length; i++ {
		if i > 1 {
			e.out = append(e.out, ',')
		}
		e.value(lang.Get(t, glua.LNumber(i)), depth+1)
	}
	e.out = append(e.out, ']')
}

func (e *jsonEncoder) object(t *glua.LTable, depth int) {
	e.out = append(e.out, '{')
	separator := ""
	for key, v := range lang.Pairs(t) {
		e.out = append(e.out, separator...)
		separator = ","
		switch key := key.(type) {
		case glua.LString:
			e.text(string(key))
		case glua.LNumber:
			e.text(e.number(key))
		default:
			e.refuse(key, "table key must be a number or string")
		}
		e.out = append(e.out, ':')
		e.value(v, depth+1)
	}
	e.out = append(e.out, '}')
}
