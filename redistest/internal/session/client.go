package session

import (
	"io"
	"maps"
	"slices"
	"strconv"
	"time"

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

	Addr, LocalAddr            string // of its end of the connection, and of the server's
	User                       string
	Name, LibName, LibVersion  string
	NoEvict, NoTouch, ReadOnly bool

	OnClose func() // if not nil, Close calls it last

	link          Link
	direct        bool // it is the test itself, so no fault applies and nothing blocks
	authenticated bool
	replies       ReplyMode
	muted         bool // the reply in hand is not to be sent
	quit          bool
	foundFull     bool // its command came to a server that was out of memory
	paused        bool // its command waits for CLIENT PAUSE to end

	connected, active int64 // Unix milliseconds
	last              *Spec
	calls             int64

	pushes  resp.Writer // held back, so as not to land inside a reply
	scratch []byte      // for the replies that a script reads

	tx            transaction
	cache         Tracking
	subscriptions [numTopics]map[string]bool
	waiting       *blockedCall
}

// A ReplyMode is a setting of CLIENT REPLY.
type ReplyMode int

// The reply modes.
const (
	RepliesOn ReplyMode = iota
	RepliesOff
	SkipNextReply
)

// A Link is a client's connection, as the server sees it. Its functions are
// called with the server locked, so they must not block.
type Link struct {
	Sink   io.Writer       // for replies and pushes
	Gone   <-chan struct{} // closed when the client goes, which ends any wait
	HangUp func()
	HungUp func() bool // whether the server's end is closed, by HangUp or otherwise

	// StepAside lets other clients' later commands go first, until comeBack is
	// called. It is nil if clients do not take turns.
	StepAside func() (comeBack func())

	Addr, LocalAddr string // empty for a connection in memory
}

// Connect returns a new client.
func (s *Server) Connect(link Link) *Client {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID++
	s.Stats.Connections++
	c := &Client{Server: s, ID: s.lastID, Addr: link.Addr, LocalAddr: link.LocalAddr, link: link}
	if c.Addr == "" {
		c.Addr, c.LocalAddr = "memory:"+strconv.FormatInt(c.ID, 10), "memory:6379"
	}
	c.connected = s.Time().UnixMilli()
	c.active = c.connected
	c.Reset()
	s.clients[c.ID] = c
	return c
}

// Reset makes c as it was when it connected.
func (c *Client) Reset() {
	c.EndTransaction()
	c.StopTracking()
	c.leaveAll()
	c.DB, c.Name, c.Out.RESP3 = c.Server.Space.DB(0), "", false
	c.NoEvict, c.NoTouch, c.ReadOnly = false, false, false
	c.SetReplies(RepliesOn)
	c.User, c.authenticated = DefaultUser, !c.Server.HasPasswords()
}

// SetReplies sets which replies c gets, starting with the one in hand.
func (c *Client) SetReplies(mode ReplyMode) { c.replies, c.muted = mode, mode != RepliesOn }

// Protocol returns the version of RESP that c speaks.
func (c *Client) Protocol() int64 {
	if c.Out.RESP3 {
		return 3
	}
	return 2
}

// Kill ends c's connection. If the command in hand is c's, it gets its reply first.
func (c *Client) Kill() {
	c.quit = true
	if c != c.Server.current {
		c.forget()
		c.link.HangUp()
	}
}

// Client returns the client with the given ID, or nil.
func (s *Server) Client(id int64) *Client { return s.clients[id] }

// Clients returns the clients, oldest first.
func (s *Server) Clients() []*Client {
	clients := make([]*Client, 0, len(s.clients))
	for _, id := range slices.Sorted(maps.Keys(s.clients)) {
		clients = append(clients, s.clients[id])
	}
	return clients
}

// Close forgets c. It is a step.
func (c *Client) Close() {
	c.Server.stepWhenFree(c.forget)
	if c.OnClose != nil {
		c.OnClose()
	}
}

func (c *Client) forget() {
	c.Unwatch()
	c.StopTracking()
	c.leaveAll()
	c.endWait()
	delete(c.Server.clients, c.ID)
}

// Run runs a command as a step, and writes its reply. If the command blocks,
// Run waits for that reply or for the client to go. It reports whether to go on.
func (c *Client) Run(args []string) (more bool) {
	var verdict Verdict
	if hook := c.hook(); hook != nil {
		verdict = c.consult(hook, args, c.Out.RESP3)
	}
	waiting, more := c.start(args, verdict)
	if waiting == nil {
		return more
	}
	select {
	case <-waiting.done:
		return more
	case <-c.link.Gone:
		return false
	}
}

// start is the part of Run that needs the lock.
func (c *Client) start(args []string, verdict Verdict) (waiting *blockedCall, more bool) {
	s := c.Server
	s.mu.Lock()
	defer s.mu.Unlock()
	for {
		free := s.awaitScript(s.Settings.BusyReplyThreshold)
		switch {
		case c.isGone() && c.link.HungUp():
			return nil, false // it was killed or dropped, and its unread commands go with it
		case !free:
			c.answerBusy(args)
			return nil, true
		case verdict.Answered || !c.mustPause(args):
			s.step(func() { c.answer(args, verdict) })
			return c.waiting, !c.quit
		}
		if !c.awaitUnpause() {
			return nil, false
		}
	}
}

// answer runs a command, unless a hook has answered it, and sends the reply.
func (c *Client) answer(args []string, verdict Verdict) {
	s := c.Server
	s.current = c
	c.active = c.Now()
	c.muted = c.replies != RepliesOn
	if c.replies == SkipNextReply {
		c.replies = RepliesOn
	}
	if verdict.Answered {
		c.answerInstead(args, verdict)
	} else {
		c.dispatch(args)
	}
	c.quit = c.quit || verdict.HangUp
	c.dropMutedReply()
	// Others hear of a write before its writer does, so that nothing it does
	// next can meet a stale cache.
	s.sendPushes()
	s.current = nil
	c.flush()
}

func (c *Client) dropMutedReply() {
	if c.muted {
		c.Out.Buf = c.Out.Buf[:0]
	}
}

// Now returns the time in Unix milliseconds. It stands still during a command.
func (c *Client) Now() int64 { return c.Server.Space.Now() }

// TTLNow is Now on the clock that TTLs follow. Expiries are kept in its time.
func (c *Client) TTLNow() int64 { return c.Server.Space.TTLNow() }

// TTLEpoch returns the Unix epoch on that clock. It is zero unless the two differ.
func (c *Client) TTLEpoch() int64 { return c.TTLNow() - c.Now() }

func (c *Client) stepAside() (comeBack func()) {
	if c.link.StepAside == nil {
		return func() {}
	}
	return c.link.StepAside()
}

// stepAsideAfter steps aside once d has passed, unless comeBack is called first.
func (c *Client) stepAsideAfter(d time.Duration) (comeBack func()) {
	stepped := make(chan func(), 1)
	timer := time.AfterFunc(d, func() { stepped <- c.stepAside() })
	return func() {
		if !timer.Stop() {
			undo := <-stepped
			undo()
		}
	}
}

func (c *Client) isGone() bool {
	select {
	case <-c.link.Gone:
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
