package session

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"github.com/footfall/footfall/redistest/internal/resp"
)

// Why a script's context ends, as [context.Cause] gives it.
var (
	ErrKilled = Error("Script killed by user with SCRIPT KILL...")
	ErrClosed = errors.New("server closed")
)

// A ScriptKind is the command whose KILL stops a script.
type ScriptKind string

// The kinds of EVAL and of FCALL.
const (
	Script   ScriptKind = "SCRIPT"
	Function ScriptKind = "FUNCTION"
)

// A script is one that is running. It holds the lock only inside Call, so that
// it can be stopped, but no other step starts until it is done.
type script struct {
	kind    ScriptKind
	client  *Client
	resp3   bool // its client's protocol
	started time.Time
	ctx     context.Context
	stop    context.CancelCauseFunc
	done    chan struct{}
	wrote   bool

	declared bool // it has flags, by which it was admitted
	inHook   bool // it waits for the hook
}

// RunScript calls run, which may use [Client.Call], and must return soon after
// ctx ends. A SELECT inside it does not outlast it. Declared says that the
// script has flags, even if none is set.
func (c *Client) RunScript(kind ScriptKind, declared bool, run func(ctx context.Context) error) error {
	s, db := c.Server, c.DB
	if s.script != nil { // this one comes from that one's hook
		return s.script.errBusy()
	}
	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	if s.closed {
		stop(ErrClosed)
	}
	if c.direct { // the test waits for this one, so nobody else would stop it
		limit := time.AfterFunc(millis(s.testPatience()), func() { stop(ErrKilled) })
		defer limit.Stop()
	}
	comeBack := c.stepAsideAfter(millis(s.testPatience())) // for others to get BUSY
	defer comeBack()
	s.script = &script{
		kind: kind, client: c, resp3: c.Out.RESP3, declared: declared,
		started: time.Now(), ctx: ctx, stop: stop, done: make(chan struct{}),
	}
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		close(s.script.done)
		s.script, c.DB = nil, db
	}()
	return run(ctx)
}

// InScript reports whether the running command is a script's.
func (c *Client) InScript() bool { return c.Server.script != nil && c.Server.script.client == c }

// SpeaksRESP3 reports the protocol of c's connection, which its pushes are in.
// While c runs a script, c.Out has the script's protocol instead.
func (c *Client) SpeaksRESP3() bool {
	if running := c.Server.script; running != nil && running.client == c {
		return running.resp3
	}
	return c.Out.RESP3
}

// Call runs a command for a script, inside [Client.RunScript], and returns the
// reply in RESP2 or RESP3. It never blocks.
func (c *Client) Call(spec *Spec, args []string, resp3 bool) resp.Reply {
	s := c.Server
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.script.ctx.Err() != nil {
		// It was killed for having written nothing, and that must stay true.
		return resp.Reply{Kind: '-', Text: "ERR " + ErrKilled.Error()}
	}
	c.countServed(args[0])
	if err := c.refusalInScript(spec); err != nil {
		s.Stats.of(spec).Rejected++
		return errorReply(err)
	}
	s.script.wrote = s.script.wrote || spec.Is(Write)

	outer := c.Out
	c.Out = resp.Writer{Buf: c.scratch, RESP3: resp3}
	c.call(spec, args)
	reply, _ := resp.ParseReply(string(c.Out.Buf))
	c.scratch, c.Out = emptied(c.Out.Buf), outer
	return reply
}

// BusyUnless returns the BUSY error if a script of another kind is running.
func (s *Server) BusyUnless(kind ScriptKind) error {
	if s.script == nil || s.script.kind == kind {
		return nil
	}
	return s.script.errBusy()
}

func (s *script) errBusy() error {
	return Error("BUSY Redis is busy running a script. You can only call " + string(s.kind) + " KILL or SHUTDOWN NOSAVE.")
}

// KillScript stops the running script, unless it has written.
func (s *Server) KillScript(kind ScriptKind) error {
	if err := s.BusyUnless(kind); err != nil {
		return err
	}
	switch {
	case s.script == nil:
		return Error("NOTBUSY No scripts in execution right now.")
	case s.script.wrote:
		return Error("UNKILLABLE Sorry the script already executed write commands against the dataset. " +
			"You can either wait the script termination or kill the server in a hard way using the SHUTDOWN NOSAVE command.")
	}
	s.script.stop(ErrKilled)
	return nil
}

// stopScript stops the running script, whatever it has done, and waits for it.
func (s *Server) stopScript(cause error) {
	s.script.stop(cause)
	s.waitFor(s.script, nil)
}

// testPatience returns for how many milliseconds a script may hold up the test's
// own calls. Unlike clients, those never wait for ever.
func (s *Server) testPatience() int64 {
	return cmp.Or(s.Settings.BusyReplyThreshold, defaultSettings.BusyReplyThreshold)
}

// awaitScript waits until no script is running. It gives up, and returns false,
// on one that has run for limit milliseconds, unless that is zero. One that has
// been killed is about to end, so it is waited for.
func (s *Server) awaitScript(limit int64) bool {
	for s.script != nil {
		if s.script.ctx.Err() != nil {
			s.waitFor(s.script, nil)
			continue
		}
		left := millis(cmp.Or(limit, math.MaxInt64)) - time.Since(s.script.started)
		if left <= 0 {
			return false
		}
		s.waitFor(s.script, time.After(left))
	}
	return true
}

// waitFor gives up the lock until a script ends or the timeout comes.
func (s *Server) waitFor(running *script, timeout <-chan time.Time) {
	s.mu.Unlock()
	defer s.mu.Lock()
	select {
	case <-running.done:
	case <-timeout:
	}
}

// answerBusy answers a command that comes while another client's script is slow.
func (c *Client) answerBusy(args []string) {
	spec, err := c.Server.Resolve(args)
	switch {
	case err != nil:
	case spec.Is(WhileBusy):
		err = spec.Run(c, args)
	default:
		err = c.Server.script.errBusy()
	}
	if err != nil {
		c.reject(spec, err)
	}
	c.flush()
}
