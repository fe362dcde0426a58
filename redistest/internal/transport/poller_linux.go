package transport

import (
	"errors"
	"io"
	"net"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// A poller reads sockets in the order in which their bytes arrived.
//
// Go wakes the readers of several sockets in any order, but epoll lists them as
// they became ready, which is where Redis gets its order. So the sockets are also
// in an epoll of our own, and whichever reader wakes first reads all that it lists.
type poller struct {
	mu      sync.Mutex
	epoll   int               // open while there are sources
	sources map[int32]*source // by the ID in their events
	lastID  int32
	events  []unix.EpollEvent
	buf     []byte
}

// A source is a socket, and where its bytes go.
type source struct {
	socket syscall.RawConn
	conn   io.Writer
	ended  bool
}

// relay copies from socket to conn, until the socket ends or is closed.
func (p *poller) relay(conn io.Writer, socket net.Conn) {
	src := &source{conn: conn}
	id, err := p.add(src, socket)
	defer p.remove(id)
	if err != nil {
		_, _ = io.Copy(conn, socket)
		return
	}
	// Read calls the function each time that the socket may have become ready.
	_ = src.socket.Read(func(fd uintptr) (done bool) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.drainReady()
		// Go's epoll may have heard of bytes or a reset before ours, and will not say so twice.
		if _, _, err := unix.Recvfrom(int(fd), p.buf[:1], unix.MSG_PEEK); !errors.Is(err, unix.EAGAIN) {
			p.drainReady()
			p.drain(src, int(fd), true)
		}
		return src.ended
	})
}

func (p *poller) add(src *source, socket net.Conn) (id int32, err error) {
	switch socket := socket.(type) {
	case *net.TCPConn:
		src.socket, err = socket.SyscallConn()
	case *net.UnixConn:
		src.socket, err = socket.SyscallConn()
	default:
		err = errors.ErrUnsupported // a wrapper's own Read must be called
	}
	if err != nil {
		return 0, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.sources) == 0 {
		p.epoll, err = unix.EpollCreate1(unix.EPOLL_CLOEXEC)
		if err != nil {
			return 0, err
		}
		p.sources, p.events, p.buf = map[int32]*source{}, make([]unix.EpollEvent, 64), make([]byte, 32<<10)
	}
	p.lastID++
	p.sources[p.lastID] = src
	event := unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLRDHUP | unix.EPOLLET, Fd: p.lastID}
	closed := src.socket.Control(func(fd uintptr) { err = unix.EpollCtl(p.epoll, unix.EPOLL_CTL_ADD, int(fd), &event) })
	return p.lastID, errors.Join(closed, err)
}

// remove forgets a source. The epoll does so when the socket closes.
func (p *poller) remove(id int32) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.sources[id] == nil {
		return
	}
	delete(p.sources, id)
	if len(p.sources) == 0 {
		_ = unix.Close(p.epoll)
	}
}

// sweep passes on what has arrived on any socket.
func (p *poller) sweep() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.drainReady()
}

func (p *poller) drainReady() {
	for more := len(p.sources) > 0; more; {
		n, err := unix.EpollWait(p.epoll, p.events, 0)
		more = n == len(p.events) || errors.Is(err, unix.EINTR)
		for _, event := range p.events[:max(n, 0)] {
			if src := p.sources[event.Fd]; src != nil {
				// No event follows a hang-up. Control fails only once the socket is closed.
				hungUp := event.Events&unix.EPOLLRDHUP != 0
				_ = src.socket.Control(func(fd uintptr) { p.drain(src, int(fd), hungUp) })
			}
		}
	}
}

// drain reads a socket. Unless told to read all, it stops at a short read: what
// comes after that has an event of its own, behind those of other sockets.
func (p *poller) drain(src *source, fd int, all bool) {
	for {
		n, err := unix.Read(fd, p.buf)
		if n <= 0 {
			src.ended = !errors.Is(err, unix.EAGAIN)
			return
		}
		_, _ = src.conn.Write(p.buf[:n]) // if conn is closed, the socket is about to be
		if n < len(p.buf) && !all {
			return
		}
	}
}
