package resp

import (
	"fmt"
	"strconv"
	"strings"
)

// A Reply is one value as a server sent it.
type Reply struct {
	Kind  byte    // its first byte on the wire
	Null  bool    // a missing string or array, or RESP3's null
	Text  string  // of a string, an error or a number
	Items []Reply // of an array or a push, or a map's keys and values in turn
}

// Reply reads one reply, from a server that is trusted not to nest without end.
func (r *Reader) Reply() (Reply, error) {
	line, err := r.in.ReadString('\n')
	if err != nil {
		return Reply{}, err
	}
	reply, text := Reply{Kind: line[0]}, strings.TrimSuffix(line[1:], "\r\n")
	if strings.IndexByte("+-:,_#(", reply.Kind) >= 0 {
		reply.Text, reply.Null = text, reply.Kind == '_'
		return reply, nil
	}
	n, ok := ParseInt(text)
	switch {
	case !ok || n < -1 || n > 2*MaxBulk || strings.IndexByte("$=*>%~", reply.Kind) < 0:
		return Reply{}, fmt.Errorf("resp: bad reply %q", line)
	case n == -1:
		reply.Null = true
		return reply, nil
	case reply.Kind == '$' || reply.Kind == '=':
		reply.Text, err = r.bulk(int(n))
		return reply, err
	case reply.Kind == '%':
		n *= 2
	}
	for range n {
		item, err := r.Reply()
		if err != nil {
			return Reply{}, err
		}
		reply.Items = append(reply.Items, item)
	}
	return reply, nil
}

// IsAggregate reports whether r is a list of items, even an empty one.
func (r Reply) IsAggregate() bool { return !r.Null && strings.IndexByte("*>%~", r.Kind) >= 0 }

// String returns r on one line, losing nothing: *[$"a" :1 $nil].
func (r Reply) String() string {
	kind := string(rune(r.Kind))
	switch {
	case r.Null:
		return kind + "nil"
	case r.IsAggregate():
		return kind + fmt.Sprint(r.Items)
	case strings.IndexByte(":,#(", r.Kind) >= 0:
		return kind + r.Text
	}
	return kind + strconv.Quote(r.Text)
}
