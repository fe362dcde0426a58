package transport

import (
	"io"
	"slices"
	"sync"
	"time"

	"github.com/footfall/footfall/redistest/internal/memconn"
)

// A line makes connections take turns, in the order of their clients' writes.
//
// Redis has one thread, so a command whose reply nobody waited for still runs
// before one that is sent next on another connection. Here each connection has a
// goroutine. So each write gets a number, and a goroutine's Read returns only
// when its oldest write is the oldest of all. Its turn lasts until it reads again,
// having run the commands, or until it steps aside to wait for something.
type line struct {
	mu      sync.Mutex
	writes  uint64   // how many there have been
	waiting []*inbox // those with writes to read
	turn    *inbox   // whose it is, or nil
}

// An inbox is the server's end of a connection.
type inbox struct {
	*memconn.Conn
	line   *line
	called chan struct{} // signalled when it gets the turn

	// The line's lock guards these.
	unread []write
	aside  int // how many reasons it has to be passed over
	left   bool
}

type write struct {
	number uint64
	size   int
}

// An outbox is the client's end of a connection.
type outbox struct {
	*memconn.Conn
	peer *inbox
}

func (l *line) join(conn *memconn.Conn) *inbox {
	return &inbox{Conn: conn, line: l, called: make(chan struct{}, 1)}
}

// update makes a change under the lock, and then gives away the turn if it is free.
func (l *line) update(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
	if l.turn != nil {
		return
	}
	for _, in := range l.waiting {
		if in.aside == 0 && (l.turn == nil || in.unread[0].number < l.turn.unread[0].number) {
			l.turn = in
		}
	}
	if l.turn != nil {
		select {
		case l.turn.called <- struct{}{}:
		default:
		}
	}
}

// catchUp waits until what clients have written so far has run, so that a call of
// the test's own comes after it. It gives up on a server that is held up.
func (l *line) catchUp(patience time.Duration) {
	marker := l.join(nil)
	defer marker.leave()
	l.update(func() { marker.add(0) })
	select {
	case <-marker.called:
	case <-time.After(patience):
	}
}

// Write implements [net.Conn]. It never waits for the server.
func (out *outbox) Write(b []byte) (n int, err error) {
	out.peer.line.update(func() {
		n, err = out.Conn.Write(b)
		if n > 0 && !out.peer.left {
			out.peer.add(n)
		}
	})
	return n, err
}

// add numbers a write. It needs the lock.
func (in *inbox) add(size int) {
	l := in.line
	if len(in.unread) == 0 {
		l.waiting = append(l.waiting, in)
	}
	l.writes++
	in.unread = append(in.unread, write{l.writes, size})
}

// drop forgets the n oldest writes. It needs the lock.
func (in *inbox) drop(n int) {
	in.unread = in.unread[n:]
	if len(in.unread) == 0 {
		in.line.waiting = slices.DeleteFunc(in.line.waiting, func(other *inbox) bool { return other == in })
	}
}

// endTurn needs the lock.
func (in *inbox) endTurn() {
	if in.line.turn == in {
		in.line.turn = nil
	}
}

// Read implements [net.Conn]. It returns bytes of one write, when that is the oldest.
func (in *inbox) Read(b []byte) (int, error) {
	in.line.update(in.endTurn)
	for ended := in.Ended(); ; {
		size, more := in.take(len(b))
		switch {
		case size > 0:
			return in.Conn.Read(b[:size])
		case ended == nil && !more:
			return 0, io.EOF
		}
		select {
		case <-in.called:
		case <-ended:
			ended = nil // what it wrote before it went still has its turn
		}
	}
}

// take returns how many bytes may be read now, up to limit, and whether any wait.
func (in *inbox) take(limit int) (size int, more bool) {
	in.line.mu.Lock()
	defer in.line.mu.Unlock()
	if in.line.turn == in {
		oldest := &in.unread[0]
		size = min(limit, oldest.size)
		oldest.size -= size
		if oldest.size == 0 {
			in.drop(1)
		}
	}
	return size, len(in.unread) > 0
}

// stepAside lets the other connections go ahead, until comeBack is called.
func (in *inbox) stepAside() (comeBack func()) {
	in.line.update(func() {
		in.aside++
		in.endTurn()
	})
	return func() { in.line.update(func() { in.aside-- }) }
}

// leave takes in out of the line for good.
func (in *inbox) leave() {
	in.line.update(func() {
		in.left = true
		in.drop(len(in.unread))
		in.endTurn()
	})
}
