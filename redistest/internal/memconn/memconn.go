// Package memconn is a network connection in memory. Unlike net.Pipe, it
// buffers without limit, so a write never waits for the reader. It blocks only
// in ways that testing/synctest understands.
package memconn

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"time"
)

// A Conn is one end of a connection.
type Conn struct{ in, out *pipe }

// New returns the two ends of a connection.
func New() (*Conn, *Conn) {
	a, b := newPipe(), newPipe()
	return &Conn{a, b}, &Conn{b, a}
}

// A pipe carries bytes one way.
type pipe struct {
	mu      sync.Mutex
	changed sync.Cond
	buf     bytes.Buffer

	readClosed, writeClosed     bool
	ended                       chan struct{} // closed along with either side
	readDeadline, writeDeadline time.Time
	alarm                       *time.Timer // wakes readers...
	alarmAt                     time.Time   // ...at this time
}

func newPipe() *pipe {
	p := &pipe{ended: make(chan struct{})}
	p.changed.L = &p.mu
	return p
}

// update changes p, and wakes its readers to look again.
func (p *pipe) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	wasOpen := !p.readClosed && !p.writeClosed
	change()
	if wasOpen && (p.readClosed || p.writeClosed) {
		close(p.ended)
	}
	p.changed.Broadcast()
}

func passed(deadline time.Time) bool { return !deadline.IsZero() && time.Until(deadline) <= 0 }

func opError(op string, err error) error {
	return &net.OpError{Op: op, Net: address{}.Network(), Addr: address{}, Err: err}
}

// maxIdleBuffer is the most memory that an empty pipe holds on to.
const maxIdleBuffer = 1 << 20

// Read implements [net.Conn].
func (c *Conn) Read(b []byte) (int, error) {
	p := c.in
	p.mu.Lock()
	defer p.mu.Unlock()
	for {
		switch {
		case p.readClosed:
			return 0, opError("read", net.ErrClosed)
		case passed(p.readDeadline):
			return 0, opError("read", os.ErrDeadlineExceeded)
		case p.buf.Len() > 0 || len(b) == 0:
			n, _ := p.buf.Read(b)
			if p.buf.Len() == 0 && p.buf.Cap() > maxIdleBuffer {
				p.buf = bytes.Buffer{}
			}
			return n, nil
		case p.writeClosed:
			return 0, io.EOF
		}
		p.wait()
	}
}

// wait waits for a change, or until the read deadline at the latest. Clients
// put that off before each command, so an alarm that is early is left alone: a
// reader that it wakes sets it again.
func (p *pipe) wait() {
	if !p.readDeadline.IsZero() && (p.alarm == nil || p.readDeadline.Before(p.alarmAt)) {
		p.stopAlarm()
		p.alarm = time.AfterFunc(time.Until(p.readDeadline), func() { p.update(p.stopAlarm) })
		p.alarmAt = p.readDeadline
	}
	p.changed.Wait()
}

func (p *pipe) stopAlarm() {
	if p.alarm != nil {
		p.alarm.Stop()
		p.alarm = nil
	}
}

// Write implements [net.Conn]. As on a socket, bytes sent to a peer that has
// gone are lost, and it is the next read that finds out.
func (c *Conn) Write(b []byte) (int, error) {
	p := c.out
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.writeClosed:
		return 0, opError("write", net.ErrClosed)
	case passed(p.writeDeadline):
		return 0, opError("write", os.ErrDeadlineExceeded)
	case !p.readClosed:
		p.buf.Write(b)
		p.changed.Broadcast()
	}
	return len(b), nil
}

// CloseWrite lets the peer read what has been written, and then io.EOF.
func (c *Conn) CloseWrite() { c.out.update(func() { c.out.writeClosed = true }) }

// Close implements [net.Conn].
func (c *Conn) Close() error {
	c.CloseWrite()
	p := c.in
	p.update(func() {
		p.readClosed, p.buf = true, bytes.Buffer{}
		p.stopAlarm()
	})
	return nil
}

// Closed reports whether this end has been closed.
func (c *Conn) Closed() bool {
	c.in.mu.Lock()
	defer c.in.mu.Unlock()
	return c.in.readClosed
}

// Ended returns a channel that is closed once no more bytes can arrive.
func (c *Conn) Ended() <-chan struct{} { return c.in.ended }

// SetReadDeadline implements [net.Conn].
func (c *Conn) SetReadDeadline(t time.Time) error {
	c.in.update(func() { c.in.readDeadline = t })
	return nil
}

// SetWriteDeadline implements [net.Conn].
func (c *Conn) SetWriteDeadline(t time.Time) error {
	c.out.mu.Lock()
	defer c.out.mu.Unlock()
	c.out.writeDeadline = t
	return nil
}

// SetDeadline implements [net.Conn].
func (c *Conn) SetDeadline(t time.Time) error {
	return errors.Join(c.SetReadDeadline(t), c.SetWriteDeadline(t))
}

// LocalAddr implements [net.Conn].
func (*Conn) LocalAddr() net.Addr { return address{} }

// RemoteAddr implements [net.Conn].
func (*Conn) RemoteAddr() net.Addr { return address{} }

type address struct{}

func (address) Network() string { return "memory" }
func (address) String() string  { return "memory:0" }
