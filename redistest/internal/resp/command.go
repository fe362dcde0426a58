// Package resp is Redis's wire protocol, RESP2 and RESP3: reading commands and
// writing replies as a server does, and the reverse for tests.
package resp

import (
	"bufio"
	"bytes"
	"io"
	"math"
	"strconv"
	"strings"
)

// Redis's limits on what a client may send.
const (
	MaxBulk = 512 << 20
	maxLine = 64 << 10
)

// A ProtocolError is a malformed command. Its text is Redis's reply, after
// which the connection must close.
type ProtocolError string

func (e ProtocolError) Error() string { return "ERR Protocol error: " + string(e) }

// A Reader reads commands or replies. It allocates only for bytes that arrive,
// whatever lengths they declare.
type Reader struct {
	in   *bufio.Reader
	args []string
}

// NewReader returns a Reader of r.
func NewReader(r io.Reader) *Reader { return &Reader{in: bufio.NewReaderSize(r, 16<<10)} }

// Command returns the next command that is not empty. The slice is valid until
// the next call, and its strings for good.
func (r *Reader) Command() ([]string, error) {
	for {
		first, err := r.in.Peek(1)
		if err != nil {
			return nil, err
		}
		read := r.inline
		if first[0] == '*' {
			read = r.array
		}
		if args, err := read(); err != nil || len(args) > 0 {
			return args, err
		}
	}
}

func (r *Reader) inline() ([]string, error) {
	line, err := r.line('\n', "too big inline request")
	if err != nil {
		return nil, err
	}
	args, ok := Split(string(line))
	if !ok {
		return nil, ProtocolError("unbalanced quotes in request")
	}
	return args, nil
}

func (r *Reader) array() ([]string, error) {
	_, count, ok, err := r.header("too big mbulk count string")
	if err != nil {
		return nil, err
	}
	if !ok || count > math.MaxInt32 {
		return nil, ProtocolError("invalid multibulk length")
	}
	clear(r.args)
	r.args = r.args[:0]
	for range count {
		kind, size, ok, err := r.header("too big bulk count string")
		switch {
		case err != nil:
			return nil, err
		case kind != '$':
			return nil, ProtocolError("expected '$', got '" + string([]byte{kind}) + "'")
		case !ok || size < 0 || size > MaxBulk:
			return nil, ProtocolError("invalid bulk length")
		}
		arg, err := r.bulk(int(size))
		if err != nil {
			return nil, err
		}
		r.args = append(r.args, arg)
	}
	return r.args, nil
}

// header reads a line like "$5\r\n". Like Redis, it does not check the "\n".
func (r *Reader) header(tooBig ProtocolError) (kind byte, n int64, ok bool, err error) {
	// Nearly every header has one digit, and has arrived whole.
	if b, _ := r.in.Peek(min(4, r.in.Buffered())); len(b) == 4 && b[0] != '\r' && b[1]-'0' <= 9 && b[2] == '\r' {
		_, err = r.in.Discard(4)
		return b[0], int64(b[1] - '0'), true, err
	}
	line, err := r.line('\r', tooBig)
	if err != nil {
		return 0, 0, false, err
	}
	kind = line[0]
	if len(line) > 1 {
		n, ok = ParseInt(string(line[1 : len(line)-1]))
	}
	_, err = r.in.Discard(1)
	return kind, n, ok, err
}

// line returns the bytes up to and including end, which are valid until the
// next read. It fails as soon as too many have come without one.
func (r *Reader) line(end byte, tooBig ProtocolError) ([]byte, error) {
	var long []byte
	for len(long) <= maxLine {
		if _, err := r.in.Peek(1); err != nil {
			return nil, err
		}
		chunk, _ := r.in.Peek(r.in.Buffered())
		i := bytes.IndexByte(chunk, end)
		if i >= 0 {
			chunk = chunk[:i+1]
		}
		_, _ = r.in.Discard(len(chunk)) // they are buffered, so it cannot fail
		if i >= 0 && long == nil {
			return chunk, nil
		}
		long = append(long, chunk...)
		if i >= 0 {
			return long, nil
		}
	}
	return nil, tooBig
}

// bulk reads size bytes, and the two that end them.
func (r *Reader) bulk(size int) (s string, err error) {
	if size <= r.in.Size() {
		var b []byte
		b, err = r.in.Peek(size)
		s = string(b)
		size += 2
	} else {
		var b strings.Builder
		_, err = io.CopyN(&b, r.in, int64(size))
		s, size = b.String(), 2
	}
	if err == nil {
		_, err = r.in.Discard(size)
	}
	return s, err
}

// ParseInt parses an integer as Redis does: only in its shortest form.
func ParseInt(s string) (int64, bool) {
	digits := strings.TrimPrefix(s, "-")
	if digits == "" || len(digits) > 19 || digits[0] == '+' || digits[0] == '0' && s != "0" {
		return 0, false
	}
	n, err := strconv.ParseInt(s, 10, 64)
	return n, err == nil
}
