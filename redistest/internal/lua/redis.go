package lua

import (
	"math"
	"strconv"
	"strings"

	glua "github.com/yuin/gopher-lua"

	"github.com/footfall/footfall/redistest/internal/lua/lang"
)

const (
	logWarning   = 3 // the highest log level
	replicateAll = 3 // both bits: the append-only file and replicas
)

// commonRedis returns the part of the redis table that a library may use while it loads.
func (in *interpreter) commonRedis() *glua.LTable {
	t := in.Register(in.L.NewTable(), lang.Functions{"log": checkLog, "setresp": in.setProtocol})
	for level, name := range []string{"LOG_DEBUG", "LOG_VERBOSE", "LOG_NOTICE", "LOG_WARNING"} {
		t.RawSetString(name, glua.LNumber(level))
	}
	t.RawSetString("REDIS_VERSION", glua.LString("8.8.0"))
	t.RawSetString("REDIS_VERSION_NUM", glua.LNumber(0x08_08_00))
	return t
}

func (in *interpreter) openRedis() {
	t := in.Register(in.commonRedis(), lang.Functions{
		"call":          func(l *glua.LState) int { return lang.Return(l, raiseIfError(l, in.call(l))) },
		"pcall":         func(l *glua.LState) int { return lang.Return(l, in.call(l)) },
		"acl_check_cmd": in.checkCommand,
		"error_reply":   errorReply,
		"status_reply":  statusReply,
		"sha1hex":       digest,
		"set_repl":      checkReplication,
	})
	for name, bits := range map[string]glua.LNumber{
		"REPL_NONE": 0, "REPL_AOF": 1, "REPL_SLAVE": 2, "REPL_REPLICA": 2, "REPL_ALL": replicateAll,
	} {
		t.RawSetString(name, bits)
	}
	in.Globals().RawSetString("redis", t)
}

// errorTable returns an error as redis.pcall does.
func errorTable(l *glua.LState, text string) *glua.LTable {
	return lang.Record(l, "err", glua.LString(text))
}

// raise raises an error reply, which has no line number. It does not return.
func raise(l *glua.LState, message string) { l.Error(errorTable(l, "ERR "+message), 0) }

func raiseIfError(l *glua.LState, reply glua.LValue) glua.LValue {
	if t, ok := reply.(*glua.LTable); ok && t.RawGetString("err") != glua.LNil {
		l.Error(t, 0)
	}
	return reply
}

func (in *interpreter) call(l *glua.LState) glua.LValue {
	args, err := commandArgs(l)
	if err != nil {
		return errorTable(l, err.Error())
	}
	return fromReply(l, in.host.Call(args, in.resp3))
}

func commandArgs(l *glua.LState) ([]string, error) {
	if l.GetTop() == 0 {
		return nil, errorf("Please specify at least one argument for this redis lib call")
	}
	args := make([]string, l.GetTop())
	for i := range args {
		switch v := l.Get(i + 1).(type) {
		case glua.LString:
			args[i] = string(v)
		case glua.LNumber:
			args[i] = numberArg(v)
		default:
			return nil, errorf("Lua redis lib command arguments must be strings or integers")
		}
	}
	return args, nil
}

// numberArg spells a whole number out, so that commands take it as an integer.
func numberArg(n glua.LNumber) string {
	f := float64(n)
	switch {
	case math.IsNaN(f):
		return lang.FormatFloat(f, 'g', lang.Digits)
	case f == math.Trunc(f) && math.Abs(f) <= math.MaxInt64/2:
		return strconv.FormatInt(int64(f), 10)
	}
	return formatDouble(n)
}

func (in *interpreter) checkCommand(l *glua.LState) int {
	args, err := commandArgs(l)
	if err == nil {
		err = in.host.Check(args)
	}
	if err != nil {
		l.Error(errorTable(l, err.Error()), 0)
	}
	return lang.Return(l, glua.LTrue) // there are no users who may do less
}

func statusReply(l *glua.LState) int {
	if l.GetTop() != 1 || l.Get(1).Type() != glua.LTString {
		return lang.Return(l, errorTable(l, "ERR wrong number or type of arguments"))
	}
	return lang.Return(l, lang.Record(l, "ok", l.Get(1)))
}

func errorReply(l *glua.LState) int {
	if l.GetTop() != 1 || l.Get(1).Type() != glua.LTString {
		return statusReply(l)
	}
	text := strings.TrimPrefix(cString(l.ToString(1)), "-")
	code, message, hasCode := strings.Cut(text, " ")
	if !hasCode {
		code, message = "ERR", text
	}
	return lang.Return(l, errorTable(l, code+" "+strings.Trim(message, "\r\n")))
}

func digest(l *glua.LState) int {
	if l.GetTop() != 1 {
		raise(l, "wrong number of arguments")
	}
	text, _ := lang.ToString(l.Get(1))
	return lang.Return(l, glua.LString(sha1Hex(text)))
}

func (in *interpreter) setProtocol(l *glua.LState) int {
	if l.GetTop() != 1 {
		raise(l, "redis.setresp() requires one argument.")
	}
	version, _ := lang.ToNumber(l.Get(1))
	if version != 2 && version != 3 {
		raise(l, "RESP version must be 2 or 3.")
	}
	in.resp3 = version == 3
	return 0
}

// checkLog is redis.log for a server that keeps no log.
func checkLog(l *glua.LState) int {
	level, ok := lang.ToNumber(l.Get(1))
	switch {
	case l.GetTop() < 2:
		raise(l, "redis.log() requires two arguments or more.")
	case !ok:
		raise(l, "First argument must be a number (log level).")
	case level < 0 || level > logWarning:
		raise(l, "Invalid log level.")
	}
	return 0
}

// checkReplication is redis.set_repl for a server that has no replicas.
func checkReplication(l *glua.LState) int {
	if l.GetTop() != 1 {
		raise(l, "redis.set_repl() requires one argument.")
	}
	bits, _ := lang.ToNumber(l.Get(1))
	if bits < 0 || bits > replicateAll {
		raise(l, "Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.")
	}
	return 0
}
