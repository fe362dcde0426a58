package redistest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/footfall/footfall/redistest/internal/resp"
	"github.com/footfall/footfall/redistest/internal/session"
	"github.com/footfall/footfall/redistest/internal/transport"
)

// Fail makes commands, such as "SETBIT" or "XGROUP CREATE", answer with an error
// instead of running, until restore is called. With none named, all do. The
// reply should start with an error code: "LOADING Redis is loading". After
// MULTI, such a failure aborts the transaction. It also reaches the commands that
// a script calls.
func (s *Server) Fail(reply string, commands ...string) (restore func(), err error) {
	restore, err = s.core().Fail(reply, commands)
	if err != nil {
		err = fmt.Errorf("redistest: %w", err)
	}
	return restore, err
}

// SetReplica makes s a read-only replica, which answers writes with READONLY, or
// a master again. Its data stay, and [Server.Do] can still write.
func (s *Server) SetReplica(replica bool) {
	master := ""
	if replica {
		master = transport.AnyPort // it has no real one
	}
	core := s.core()
	core.Step(func() { core.SetMaster(master) })
}

// OnCommand has hook called before each command that a client sends or its script
// calls, in place of any earlier hook; nil removes it. If hook returns an error,
// its text is the reply and the command does not run, as with [Server.Fail]. To
// give any other reply, hook returns the result of [Reply].
//
// The hook runs on the connection's goroutine with nothing locked, so it may
// sleep, or call s's methods but for Close, Stop and Restart. It must be safe
// for concurrent use. It does not see [Server.Do]. While it holds up a script,
// other clients wait, but s's methods run at once and see the script half done.
func (s *Server) OnCommand(hook func(args []string) error) {
	if hook == nil {
		s.core().SetHook(nil)
		return
	}
	s.core().SetHook(func(_ *session.Client, args []string, resp3 bool) session.Verdict {
		err := hook(args)
		reply, isStub := errors.AsType[stubError](err)
		if !isStub {
			return session.Verdict{Answered: err != nil, Err: err}
		}
		w := resp.Writer{RESP3: resp3}
		writeValue(&w, reply.value)
		return session.Verdict{Answered: true, Reply: w.Buf}
	})
}

// Reply returns what a hook of [Server.OnCommand] returns to answer a command
// with value, even a command that the fake lacks. After MULTI, the reply comes
// with those of EXEC.
//
// The value may be nil, a string, []byte, [Status], int, int64, float64, bool or
// error, or a []string, []any or map[string]any. For any other type the client
// gets an error that names it.
func Reply(value any) error { return stubError{value} }

// A Status is a simple string, such as "OK", for [Reply].
type Status string

// A stubError carries a reply out of a hook.
type stubError struct{ value any }

func (e stubError) Error() string { return fmt.Sprintf("redistest: the reply %v", e.value) }

var oneLine = strings.NewReplacer("\r", " ", "\n", " ")

func writeValue(w *resp.Writer, value any) {
	switch v := value.(type) {
	case nil:
		w.Null()
	case string:
		w.Bulk(v)
	case []byte:
		w.Bytes(v)
	case Status:
		w.Status(oneLine.Replace(string(v)))
	case int:
		w.Count(v)
	case int64:
		w.Int(v)
	case float64:
		w.Double(v)
	case bool:
		w.Reply(resp.Reply{Kind: '#', Text: fmt.Sprint(v)[:1]})
	case error:
		w.Error(v.Error())
	case []string:
		w.Bulks(v)
	case []any:
		w.Array(len(v))
		for _, item := range v {
			writeValue(w, item)
		}
	case map[string]any:
		w.Map(len(v))
		for _, key := range slices.Sorted(maps.Keys(v)) {
			writeValue(w.Key(key), v[key])
		}
	default:
		w.Error(fmt.Sprintf("ERR redistest: Reply cannot send a %T", v))
	}
}
