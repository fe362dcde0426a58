//go:build !linux

package transport

import (
	"io"
	"net"
)

// A poller reads sockets. Only the one for Linux keeps their order.
type poller struct{}

// relay copies from socket to conn, until the socket ends or is closed.
func (*poller) relay(conn io.Writer, socket net.Conn) { _, _ = io.Copy(conn, socket) }

func (*poller) sweep() {}
