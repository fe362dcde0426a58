package session

import "github.com/footfall/footfall/redistest/internal/resp"

// push starts a message of n items that answers no command, and returns the
// writer for those. It is sent when the step ends, behind any reply.
func (c *Client) push(n int) *resp.Writer {
	if len(c.pushes.Buf) == 0 {
		c.Server.pushed = append(c.Server.pushed, c)
	}
	c.pushes.RESP3 = c.SpeaksRESP3()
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
		_, _ = c.link.Sink.Write(c.Out.Buf) // a closed connection is the reader's to notice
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
