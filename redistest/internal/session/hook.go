package session

import (
	"bytes"
	"io"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/footfall/footfall/redistest/internal/resp"
)

// A Hook sees each command of a client or of its script first, and may answer in
// the server's place. It runs on the client's goroutine with nothing locked. A
// reply goes to the client in RESP3 if resp3 is true, and otherwise in RESP2.
type Hook func(c *Client, args []string, resp3 bool) Verdict

// A Verdict is what a hook decides. The zero Verdict lets the command run.
type Verdict struct {
	Answered bool   // the command does not run
	Err      error  // if Answered: it is refused, as the server would refuse it...
	Reply    []byte // ...or else this is sent, which may be nothing
	HangUp   bool   // the connection closes after the command
}

// SetHook replaces the hook. Nil removes it.
func (s *Server) SetHook(h Hook) { s.hook.Store(&h) }

// Sink returns c's connection, for a hook to write to at any time.
func (c *Client) Sink() io.Writer { return c.link.Sink }

// hookPatience is how long a hook may take before other clients go ahead.
const hookPatience = time.Millisecond

// hook returns the hook that applies to c, or nil.
func (c *Client) hook() Hook {
	if h := c.Server.hook.Load(); h != nil && !c.direct {
		return *h
	}
	return nil
}

func (c *Client) consult(hook Hook, args []string, resp3 bool) Verdict {
	comeBack := c.stepAsideAfter(hookPatience)
	defer comeBack()
	return hook(c, slices.Clone(args), resp3)
}

// calledByHook reports whether consult is among the callers. Only the stack tells a
// hook's call of the server from one that the test makes at the same time.
func calledByHook() bool {
	var stack [64]uintptr // from deeper down, a hook only waits for hookPatience
	callers := stack[:runtime.Callers(1, stack[:])]
	return slices.ContainsFunc(callers, func(pc uintptr) bool {
		return strings.HasSuffix(runtime.FuncForPC(pc-1).Name(), "/session.(*Client).consult")
	})
}

// stubbed stands in for the spec of a queued command that a hook has answered.
var stubbed = new(Spec)

// answerInstead gives a hook's answer. After MULTI, that is kept for EXEC.
func (c *Client) answerInstead(args []string, v Verdict) {
	spec, _ := c.Server.Resolve(args)
	switch {
	case v.Err != nil:
		c.reject(spec, v.Err)
		return
	case spec != nil && spec.Name == "exec":
		c.EndTransaction()
	case len(v.Reply) == 0 || v.Reply[0] == '-':
		c.tx.refused = c.tx.open
	case c.tx.open && (spec == nil || !spec.Is(Immediate)):
		c.tx.queue = append(c.tx.queue, queued{spec: stubbed, reply: v.Reply})
		c.Out.Status("QUEUED")
		return
	}
	c.Out.Buf = append(c.Out.Buf, v.Reply...)
}

// Intercept shows the hook a command of the running script, and returns the
// hook's answer if it gives one. The hook may take steps: see [Server.Step].
func (c *Client) Intercept(args []string, resp3 bool) (reply resp.Reply, answered bool) {
	s, hook := c.Server, c.hook()
	if hook == nil {
		return resp.Reply{}, false
	}
	s.mu.Lock()
	s.script.inHook = true
	s.mu.Unlock()
	v := c.consult(hook, args, resp3)
	s.mu.Lock()
	s.script.inHook = false
	c.quit = c.quit || v.HangUp
	s.mu.Unlock()
	switch {
	case !v.Answered:
		return resp.Reply{}, false
	case v.Err != nil:
		return errorReply(v.Err), true
	}
	reply, err := resp.NewReader(bytes.NewReader(v.Reply)).Reply()
	if err != nil {
		return errorReply(Errorf("the hook gave no whole reply: %v", err)), true
	}
	return reply, true
}

func errorReply(err error) resp.Reply { return resp.Reply{Kind: '-', Text: err.Error()} }
