// Package lua runs Redis's scripts and functions. It knows nothing of keys or
// clients: a script reaches the server only through a [Host].
//
// The text of each error is the reply that Redis would send.
package lua

import (
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"strings"

	glua "github.com/yuin/gopher-lua"

	"github.com/footfall/footfall/redistest/internal/lua/lang"
	"github.com/footfall/footfall/redistest/internal/lua/libs"
	"github.com/footfall/footfall/redistest/internal/resp"
)

// A Host is the server, as one run of a script sees it.
type Host interface {
	// Call runs a command, and returns its reply.
	Call(args []string, resp3 bool) resp.Reply
	// Check returns why args is not a command, or nil.
	Check(args []string) error
	// Poll is called often while the script runs. An error ends the script.
	Poll() error
}

// A Run is one call of a script or a function.
type Run struct {
	Host       Host
	Keys, Args []string
}

// An Error is an error reply, which starts with its code.
type Error string

func (e Error) Error() string { return string(e) }

func errorf(format string, args ...any) error { return Error("ERR " + fmt.Sprintf(format, args...)) }

// An interpreter is a Lua state with Redis's libraries.
type interpreter struct {
	*lang.State
	host  Host // of the script that is running
	resp3 bool // the protocol that it has chosen for its calls
}

// newInterpreter returns an interpreter whose globals have yet to be sealed.
func newInterpreter() *interpreter {
	in := &interpreter{State: lang.NewState()}
	libs.Open(in.State)
	in.openRedis()
	return in
}

// run calls f, which error messages call name, and returns its result as a reply.
func (in *interpreter) run(host Host, name string, f *glua.LFunction, args ...glua.LValue) (resp.Reply, error) {
	in.host, in.resp3, in.Poll = host, false, host.Poll
	var reply resp.Reply
	failure := in.Protect(func(l *glua.LState) {
		l.Push(f)
		l.Call(lang.Return(l, args...), 1)
		reply = in.toReply(l, l.Get(-1), 0)
	})
	in.host, in.Poll = nil, nil
	switch {
	case failure == nil:
		return reply, nil
	case failure.Where == "":
		return reply, Error(errorText(failure.Value))
	}
	return reply, Error(fmt.Sprintf("%s script: %s, on @%s.", errorText(failure.Value), name, failure.Where))
}

// errorText returns the reply for a value that was raised as an error.
func errorText(v glua.LValue) string {
	if t, ok := v.(*glua.LTable); ok {
		if text, ok := lang.ToString(t.RawGetString("err")); ok {
			return cString(text)
		}
		return "ERR unknown error"
	}
	if text, ok := lang.ToString(v); ok {
		return "ERR " + cString(text)
	}
	return "ERR " + v.String()
}

func cString(s string) string {
	s, _, _ = strings.Cut(s, "\x00")
	return s
}

func (in *interpreter) list(items []string) *glua.LTable {
	t := in.L.CreateTable(len(items), 0)
	for _, item := range items {
		t.Append(glua.LString(item))
	}
	return t
}

func sha1Hex(s string) string {
	sum := sha1.Sum([]byte(s))
	return hex.EncodeToString(sum[:])
}
