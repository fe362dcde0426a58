package resp

import (
	"strconv"
	"strings"
)

// ParseReply returns the first reply in what a [Writer] wrote, and the rest. It
// checks nothing, and copies no text, so it is the fast twin of [Reader.Reply].
func ParseReply(wire string) (reply Reply, rest string) {
	line, rest, _ := strings.Cut(wire[1:], "\r\n")
	reply.Kind = wire[0]
	if strings.IndexByte("$=*>%~", reply.Kind) < 0 {
		reply.Text, reply.Null = line, reply.Kind == '_'
		return reply, rest
	}
	n, _ := strconv.Atoi(line)
	switch {
	case n < 0:
		reply.Null = true
		return reply, rest
	case reply.Kind == '$' || reply.Kind == '=':
		reply.Text = rest[:n]
		return reply, rest[n+len("\r\n"):]
	case reply.Kind == '%':
		n *= 2
	}
	if n > 0 {
		reply.Items = make([]Reply, n)
	}
	for i := range reply.Items {
		reply.Items[i], rest = ParseReply(rest)
	}
	return reply, rest
}
