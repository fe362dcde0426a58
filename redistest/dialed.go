package redistest

import (
	"bytes"
	"time"

	"github.com/footfall/footfall/redistest/internal/memconn"
)

// dialed is the client's end of a connection in memory.
//
// Clients such as go-redis do not wait for the reply to SUBSCRIBE. On Redis, a
// PUBLISH that they send next on another connection still comes second. Here each
// connection has its own goroutine, so the write of a subscription waits for it.
type dialed struct{ *memconn.Conn }

// subscribePatience is how long that write waits for a server that is held up by
// a hook, a pause or a script.
const subscribePatience = 250 * time.Millisecond

// Write implements [net.Conn].
func (d dialed) Write(b []byte) (int, error) {
	n, err := d.Conn.Write(b)
	if err == nil && startsWithSubscribe(b) {
		d.Drain(subscribePatience)
	}
	return n, err
}

// startsWithSubscribe reports whether the first command in b is one that subscribes.
func startsWithSubscribe(b []byte) bool {
	lineEnd := []byte("\r\n")
	if bytes.HasPrefix(b, []byte("*")) {
		_, b, _ = bytes.Cut(b, lineEnd) // the number of arguments
		_, b, _ = bytes.Cut(b, lineEnd) // the length of the first
	}
	for _, name := range []string{"subscribe", "psubscribe", "ssubscribe"} {
		if len(b) >= len(name) && bytes.EqualFold(b[:len(name)], []byte(name)) {
			return true
		}
	}
	return false
}
