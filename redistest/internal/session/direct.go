package session

import (
	"io"

	"github.com/footfall/footfall/redistest/internal/resp"
)

// Direct returns a client for the test's own commands, whose pushes go to sink.
// No other client can see it, it never blocks, and no password, hook or failure
// applies to it.
func (s *Server) Direct(sink io.Writer) *Client {
	return &Client{Server: s, DB: s.Space.DB(0), User: DefaultUser, link: Link{Sink: sink}, direct: true}
}

// Ask runs a command for a direct client, and returns its first reply. It must
// be called inside [Server.Step].
func (c *Client) Ask(args ...string) resp.Reply {
	s := c.Server
	outer := s.current
	s.current, c.active = c, c.Now()
	c.dispatch(args)
	s.current = outer
	reply, _ := resp.ParseReply(string(c.Out.Buf))
	c.Out.Buf = emptied(c.Out.Buf)
	return reply
}
