package session

import (
	"io"
	"maps"
	"slices"

	"github.com/footfall/footfall/redistest/internal/keyspace"
	"github.com/footfall/footfall/redistest/internal/resp"
)

// A Client is the server's side of one connection. Only one goroutine may call
// its Run, Refuse and Close.
type Client struct {
	Server *Server
	ID     int64
	DB     *keyspace.DB
	Out    resp.Writer // the reply to the command in hand

	Name, LibName, LibVersion string

	sink   io.Writer
	gone   <-chan struct{}
	direct bool // it is the test itself, so no fault applies and nothing blocks
	quit   bool

	pushes  resp.Writer // held back, so as not to land inside a reply
	scratch []byte      // for the replies that a script reads

	tx      transaction
	cache   Tracking
	waiting *blockedCall
}

// Connect returns a new client, whose replies and pushes go to sink. Writes to
// sink happen with the server locked, so they must not block. Closing gone ends
// the wait of a command that is blocked.
func (s *Server) Connect(sink io.Writer, gone <-chan struct{}) *Client {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID++
	c := &Client{Server: s, ID: s.lastID, DB: s.Space.DB(0), sink: sink, gone: gone}
	s.clients[c.ID] = c
	return c
}

// Do runs one command on a connection of its own, and writes the reply to sink.
// It is a step.
func (s *Server) Do(sink io.Writer, args []string) {
	c := s.Connect(sink, nil)
	defer c.Close()
	c.direct = true
	s.Step(func() { c.answer(args) })
}

// Clients returns the clients, oldest first.
func (s *Server) Clients() []*Client {
	clients := make([]*Client, 0, len(s.clients))
	for _, id := range slices.Sorted(maps.Keys(s.clients)) {
		clients = append(clients, s.clients[id])
	}
	return clients
}

// Close forgets c. It is a step.
func (c *Client) Close() { c.Server.stepWhenFree(c.forget) }

func (c *Client) forget() {
	c.Unwatch()
	c.StopTracking()
	c.endWait()
	delete(c.Server.clients, c.ID)
}

// Run runs a command as a step, and writes its reply. If the command blocks,
// Run waits for that reply or for the client to go. It reports whether to go on.
func (c *Client) Run(args []string) (more bool) {
	waiting, more := c.start(args)
	if waiting == nil {
		return more
	}
	select {
	case <-waiting.done:
		return more
	case <-c.gone:
		return false
	}
}

// start is the part of Run that needs the lock.
func (c *Client) start(args []string) (waiting *blockedCall, more bool) {
	s := c.Server
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.awaitScript() {
		c.answerBusy(args)
		return nil, true
	}
	s.step(func() { c.answer(args) })
	return c.waiting, !c.quit
}

// answer runs a command and sends its reply.
func (c *Client) answer(args []string) {
	s := c.Server
	s.current = c
	c.dispatch(args)
	// Others hear of a write before its writer does, so that nothing it does
	// next can meet a stale cache.
	s.sendPushes()
	s.current = nil
	c.flush()
}

// Now returns the time in Unix milliseconds. It stands still during a command.
func (c *Client) Now() int64 { return c.Server.Space.Now() }

// Quit ends the connection once the reply is sent.
func (c *Client) Quit() { c.quit = true }

func (c *Client) isGone() bool {
	select {
	case <-c.gone:
		return true
	default:
		return false
	}
}

// Refuse writes the error that ends a connection. It is a step.
func (c *Client) Refuse(err error) {
	c.Server.stepWhenFree(func() {
		c.Out.Error(err.Error())
		c.flush()
	})
}

// push starts a message of n items that answers no command, and returns the
// writer for those. It is sent when the step ends, behind any reply.
func (c *Client) push(n int) *resp.Writer {
	if len(c.pushes.Buf) == 0 {
		c.Server.pushed = append(c.Server.pushed, c)
	}
	c.pushes.RESP3 = c.Out.RESP3
	c.pushes.Push(n)
	return &c.pushes
}

// sendPushes sends the queued messages. The current client's go behind what it
// has been told so far, and are left for its flush.
func (s *Server) sendPushes() {
	s.queueBroadcasts()
	for _, c := range s.pushed {
		c.Out.Buf = append(c.Out.Buf, c.pushes.Buf...)
		c.pushes.Buf = emptied(c.pushes.Buf)
		if c != s.current {
			c.flush()
		}
	}
	clear(s.pushed)
	s.pushed = s.pushed[:0]
}

func (c *Client) flush() {
	if len(c.Out.Buf) > 0 {
		_, _ = c.sink.Write(c.Out.Buf) // a closed connection is the reader's to notice
	}
	c.Out.Buf = emptied(c.Out.Buf)
}

// emptied returns buf for use again, unless it is too much memory to hold on to.
func emptied(buf []byte) []byte {
	const maxIdle = 1 << 20
	if cap(buf) > maxIdle {
		return nil
	}
	return buf[:0]
}
