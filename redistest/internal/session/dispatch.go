package session

import (
	"errors"
	"slices"
	"strings"
)

// dispatch decides whether a client's command is refused, queued or run.
func (c *Client) dispatch(args []string) {
	spec, err := c.Server.Resolve(args)
	c.last, c.foundFull = spec, c.Server.isFull()
	c.countServed(args[0])
	if err == nil {
		err = c.admit(spec, args)
	}
	switch {
	case spec == nil && isHTTP(args[0]):
		c.quit = true
	case err != nil:
		c.reject(spec, err)
	case c.tx.open && !spec.Is(Immediate):
		c.tx.queue = append(c.tx.queue, queued{spec: spec, args: slices.Clone(args)})
		c.Out.Status("QUEUED")
	default:
		c.call(spec, args)
	}
	if c.cache.Opted && !c.tx.open && usesUpOpting(spec) {
		c.cache.Opted = false
	}
}

// errCrossSlot refuses keys that a cluster may keep on different nodes.
const errCrossSlot Error = "CROSSSLOT Keys in request don't hash to the same slot"

// admit returns the reason why c may not run a command now, if there is one.
func (c *Client) admit(spec *Spec, args []string) error {
	switch {
	case c.direct:
		return nil
	case c.NeedsAuth() && !spec.Is(NoAuth):
		return Error("NOAUTH Authentication required.")
	case c.Server.Cluster && c.crossesSlots(spec, args):
		return errCrossSlot
	}
	if err := c.refusal(spec, args); err != nil {
		return err
	}
	if !c.Out.RESP3 && c.Subscribed() && !spec.Is(WhileSubscribed) {
		return Errorf("Can't execute '%s': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context", spec.Name)
	}
	return c.Server.faultFor(spec)
}

// reject answers a command that will not run, which spoils any transaction.
// The spec is nil if there is no such command.
func (c *Client) reject(spec *Spec, err error) {
	text := err.Error()
	c.tx.refused = c.tx.open
	if spec != nil && spec.Name == "exec" {
		c.EndTransaction()
		if !errors.Is(err, errCrossSlot) {
			text = "EXECABORT Transaction discarded because of: " + strings.TrimPrefix(text, "ERR ")
		}
	}
	start := len(c.Out.Buf)
	c.Out.Error(text)
	c.Server.Stats.countError(c.Out.Buf[start:])
	if spec != nil {
		c.Server.Stats.of(spec).Rejected++
	}
}

// isHTTP reports whether name starts a line of an HTTP request. Redis hangs up on
// those, so that a web page cannot send it commands.
func isHTTP(name string) bool {
	name = Lower(CString(name))
	return name == "post" || name == "host:"
}

// call runs a handler. EXEC and scripts come back here for each of their commands.
func (c *Client) call(spec *Spec, args []string) {
	s, start := c.Server, len(c.Out.Buf)
	s.Space.NoTouch = spec.Is(NoTouch) || c.NoTouch && spec.Name != "touch"
	if err := spec.Run(c, args); err != nil {
		c.Out.Error(err.Error())
	}
	c.calls++
	stats := s.Stats.of(spec)
	stats.Calls++
	if reply := c.Out.Buf[start:]; len(reply) > 0 && reply[0] == '-' {
		stats.Failed++
		s.Stats.countError(reply)
	} else if spec.readsItself() {
		c.countLookups(spec.KeysOf(args))
	}
	if c.waiting != nil {
		c.waiting.spec, c.waiting.args = spec, args
	}
	c.rememberReads(spec, args)
}
