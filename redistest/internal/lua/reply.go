package lua

import (
	"math"
	"slices"
	"strconv"
	"strings"

	glua "github.com/yuin/gopher-lua"

	"github.com/footfall/footfall/redistest/internal/lua/lang"
	"github.com/footfall/footfall/redistest/internal/resp"
)

// formatLength is that of a verbatim string's format, such as "txt".
const formatLength = 3

// fromReply converts a command's reply to Lua.
func fromReply(l *glua.LState, reply resp.Reply) glua.LValue {
	switch {
	case reply.Kind == '_':
		return glua.LNil
	case reply.Null:
		return glua.LFalse
	case reply.IsAggregate():
		return fromAggregate(l, reply)
	}
	switch reply.Kind {
	case '+':
		return lang.Record(l, "ok", glua.LString(reply.Text))
	case '-':
		return errorTable(l, reply.Text)
	case ':':
		n, _ := resp.ParseInt(reply.Text)
		return glua.LNumber(n)
	case ',':
		f, _ := lang.ParseNumber(reply.Text)
		return lang.Record(l, "double", glua.LNumber(f))
	case '(':
		return lang.Record(l, "big_number", glua.LString(reply.Text))
	case '#':
		return glua.LBool(reply.Text == "t")
	case '=':
		verbatim := lang.Record(l, "string", glua.LString(reply.Text[formatLength+1:]))
		verbatim.RawSetString("format", glua.LString(reply.Text[:formatLength]))
		return lang.Record(l, "verbatim_string", verbatim)
	}
	return glua.LString(reply.Text)
}

func fromAggregate(l *glua.LState, reply resp.Reply) glua.LValue {
	t := l.CreateTable(len(reply.Items), 0)
	switch reply.Kind {
	case '%':
		for pair := range slices.Chunk(reply.Items, 2) {
			lang.Set(l, t, fromReply(l, pair[0]), fromReply(l, pair[1]))
		}
		return lang.Record(l, "map", t)
	case '~':
		for _, member := range reply.Items {
			lang.Set(l, t, fromReply(l, member), glua.LTrue)
		}
		return lang.Record(l, "set", t)
	}
	for i, item := range reply.Items {
		t.RawSetInt(i+1, fromReply(l, item))
	}
	return t
}

// toReply converts a script's result to a reply of RESP3's kinds.
func (in *interpreter) toReply(l *glua.LState, v glua.LValue, depth int) resp.Reply {
	const maxDepth = lang.MaxResults - 4 // where Redis runs out of stack
	in.Tick(l)
	if depth > maxDepth {
		return resp.Reply{Kind: '-', Text: "ERR reached lua stack limit"}
	}
	switch v := v.(type) {
	case glua.LString:
		return resp.Reply{Kind: '$', Text: string(v)}
	case glua.LNumber:
		return resp.Reply{Kind: ':', Text: strconv.FormatInt(lang.Truncate(float64(v)), 10)}
	case glua.LBool:
		if in.resp3 {
			return resp.Reply{Kind: '#', Text: v.String()[:1]}
		}
		if v {
			return resp.Reply{Kind: ':', Text: "1"}
		}
	case *glua.LTable:
		if reply, ok := taggedReply(v); ok {
			return reply
		}
		return in.aggregateReply(l, v, depth+1)
	}
	return resp.Reply{Kind: '_', Null: true}
}

var lineBreaks = strings.NewReplacer("\r", " ", "\n", " ")

// taggedReply converts a table that stands for one value, such as {ok = "OK"}.
func taggedReply(t *glua.LTable) (resp.Reply, bool) {
	if text, ok := t.RawGetString("err").(glua.LString); ok {
		return resp.Reply{Kind: '-', Text: strings.Trim(cString(string(text)), "\r\n")}, true
	}
	if text, ok := t.RawGetString("ok").(glua.LString); ok {
		return resp.Reply{Kind: '+', Text: lineBreaks.Replace(cString(string(text)))}, true
	}
	if f, ok := t.RawGetString("double").(glua.LNumber); ok {
		return resp.Reply{Kind: ',', Text: formatDouble(f)}, true
	}
	if text, ok := t.RawGetString("big_number").(glua.LString); ok {
		return resp.Reply{Kind: '(', Text: lineBreaks.Replace(string(text))}, true
	}
	if verbatim, ok := t.RawGetString("verbatim_string").(*glua.LTable); ok {
		format, hasFormat := verbatim.RawGetString("format").(glua.LString)
		text, hasText := verbatim.RawGetString("string").(glua.LString)
		padded := (cString(string(format)) + "   ")[:formatLength]
		return resp.Reply{Kind: '=', Text: padded + ":" + string(text)}, hasFormat && hasText
	}
	return resp.Reply{}, false
}

func (in *interpreter) aggregateReply(l *glua.LState, t *glua.LTable, depth int) resp.Reply {
	var items []resp.Reply
	add := func(v glua.LValue) { items = append(items, in.toReply(l, v, depth)) }
	if pairs, ok := t.RawGetString("map").(*glua.LTable); ok {
		for key, v := range lang.Pairs(pairs) {
			add(key)
			add(v)
		}
		return resp.Reply{Kind: '%', Items: items}
	}
	if members, ok := t.RawGetString("set").(*glua.LTable); ok {
		for member := range lang.Pairs(members) {
			add(member)
		}
		return resp.Reply{Kind: '~', Items: items}
	}
	for i := 1; t.RawGetInt(i) != glua.LNil; i++ {
		add(t.RawGetInt(i))
	}
	return resp.Reply{Kind: '*', Items: items}
}

// formatDouble keeps every digit of a number, which tostring does not.
func formatDouble(n glua.LNumber) string {
	if math.IsNaN(float64(n)) {
		return "nan"
	}
	return string(resp.AppendDouble(nil, float64(n)))
}
