package session

import (
	"slices"
	"strings"
)

// dispatch decides whether a client's command is refused, queued or run.
func (c *Client) dispatch(args []string) {
	spec, err := c.Server.Resolve(args)
	if err == nil {
		err = c.admit(spec)
	}
	switch {
	case spec == nil && isHTTP(args[0]):
		c.quit = true
	case err != nil:
		c.reject(spec, err)
	case c.tx.open && !spec.Is(Immediate):
		c.tx.queue = append(c.tx.queue, queued{spec, slices.Clone(args)})
		c.Out.Status("QUEUED")
	default:
		c.call(spec, args)
	}
	if c.cache.opted && !c.tx.open && (spec == nil || spec.Parent() != "client") {
		c.cache.opted = false
	}
}

// admit returns the reason why c may not run a command now, if there is one.
func (c *Client) admit(spec *Spec) error {
	if c.direct {
		return nil
	}
	return c.Server.faultFor(spec)
}

// reject answers a command that will not run, which spoils any transaction.
// The spec is nil if there is no such command.
func (c *Client) reject(spec *Spec, err error) {
	if spec != nil && spec.Name == "exec" {
		c.EndTransaction()
		c.Out.Error("EXECABORT Transaction discarded because of: " + strings.TrimPrefix(err.Error(), "ERR "))
		return
	}
	c.tx.refused = c.tx.open
	c.Out.Error(err.Error())
}

// isHTTP reports whether name starts a line of an HTTP request. Redis hangs up on
// those, so that a web page cannot send it commands.
func isHTTP(name string) bool {
	name = Lower(CString(name))
	return name == "post" || name == "host:"
}

// call runs a handler. EXEC and scripts come back here for each of their commands.
func (c *Client) call(spec *Spec, args []string) {
	space := c.Server.Space
	space.NoTouch = spec.Is(NoTouch)
	if err := spec.Run(c, args); err != nil {
		c.Out.Error(err.Error())
	}
	if c.waiting != nil {
		c.waiting.spec, c.waiting.args = spec, args
	}
	c.rememberReads(spec, args)
}
