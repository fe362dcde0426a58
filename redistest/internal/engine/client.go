package engine

import (
	"io"
	"slices"
	"strings"

	"github.com/footfall/footfall/redistest/internal/resp"
)

// A Client is the server's side of one connection. Only one goroutine may call
// its methods.
type Client struct {
	engine *Engine
	id     int64
	db     *db
	direct bool // it is the test itself, so no fault applies and nothing blocks

	out  resp.Writer
	sink io.Writer
	gone <-chan struct{}

	name, libName, libVersion string

	tx      transaction
	cache   cache
	waiting *blockedCall
	quit    bool
}

// Connect returns a new client, whose replies and pushes go to sink. Writes to
// sink happen with the engine locked, so they must not block. Closing gone ends
// the wait of a command that is blocked.
func (e *Engine) Connect(sink io.Writer, gone <-chan struct{}) *Client {
	c := &Client{engine: e, db: &e.dbs[0], sink: sink, gone: gone}
	e.step(func() {
		e.lastID++
		c.id, e.clients[e.lastID] = e.lastID, c
	})
	return c
}

// Do runs one command on a connection of its own, and writes the reply to sink.
func (e *Engine) Do(sink io.Writer, args []string) {
	c := e.Connect(sink, nil)
	defer c.Close()
	c.direct = true
	c.Run(args)
}

// Close forgets c.
func (c *Client) Close() {
	c.engine.step(func() {
		c.unwatch()
		c.stopTracking()
		c.engine.unblock(c.waiting)
		delete(c.engine.clients, c.id)
	})
}

// Run runs a command and writes its reply. If the command blocks, Run waits for
// that reply or for the client to go. It reports whether to go on.
func (c *Client) Run(args []string) (more bool) {
	var waiting *blockedCall
	c.engine.step(func() {
		c.engine.current = c
		c.dispatch(args)
		c.engine.current, waiting = nil, c.waiting
		// Others hear of a write before its writer does, so that nothing it
		// does next can meet a stale cache.
		c.engine.sendInvalidations(c)
		c.flush()
	})
	if waiting != nil {
		select {
		case <-waiting.done:
		case <-c.gone:
			return false
		}
	}
	return !c.quit
}

func (c *Client) isGone() bool {
	select {
	case <-c.gone:
		return true
	default:
		return false
	}
}

// Refuse writes the error that ends a connection.
func (c *Client) Refuse(err error) {
	c.engine.step(func() {
		c.out.Error(err.Error())
		c.flush()
	})
}

// maxIdleReply is the most memory that a client's reply buffer holds on to.
const maxIdleReply = 1 << 20

func (c *Client) flush() {
	if len(c.out.Buf) > 0 {
		_, _ = c.sink.Write(c.out.Buf) // a closed connection is the reader's to notice
	}
	if c.out.Buf = c.out.Buf[:0]; cap(c.out.Buf) > maxIdleReply {
		c.out.Buf = nil
	}
}

func (c *Client) dispatch(args []string) {
	cmd, err := resolve(args)
	if err == nil && !c.direct {
		err = c.engine.faultFor(cmd)
	}
	switch {
	case cmd == nil && isHTTP(args[0]):
		c.quit = true
	case err != nil && cmd != nil && cmd.name == "exec":
		c.endTransaction()
		c.out.Error("EXECABORT Transaction discarded because of: " + strings.TrimPrefix(err.Error(), "ERR "))
	case err != nil:
		c.tx.refused = c.tx.open
		c.out.Error(err.Error())
	case c.tx.open && cmd.kind != control:
		c.tx.queue = append(c.tx.queue, queued{cmd, slices.Clone(args)})
		c.out.Status("QUEUED")
	default:
		c.call(cmd, args)
	}
	if !c.tx.open && (cmd == nil || !strings.HasPrefix(cmd.name, "client|")) {
		c.cache.opted = false
	}
}

// isHTTP reports whether name starts a line of an HTTP request. Redis hangs up on
// those, so that a web page cannot send it commands.
func isHTTP(name string) bool { return keyword(name) == "post" || keyword(name) == "host:" }

func (c *Client) call(cmd *command, args []string) {
	if err := cmd.run(c, args); err != nil {
		c.out.Error(err.Error())
	}
	if c.cache.on {
		c.rememberReads(cmd.keysRead(args))
	}
}
