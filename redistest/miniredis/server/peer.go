package server

import (
	"bufio"
	"io"
	"strings"
	"sync"

	"github.com/footfall/footfall/redistest/internal/resp"
	"github.com/footfall/footfall/redistest/internal/session"
)

// A Peer is a client, as a [Hook] or a [Cmd] sees it. It also has the methods of
// [Writer], which are safe for concurrent use. What is written during a command
// is sent when the hook or the Cmd returns, and at other times by Flush.
type Peer struct {
	Resp3      bool   // replies are written in RESP3
	ClientName string // from CLIENT SETNAME
	Ctx        any    // the test's own; it lasts as long as the connection

	peerWriter

	mu           sync.Mutex
	conn         io.Writer
	unsent       []byte
	recording    bool
	closed       bool
	onDisconnect []func()
}

// peerWriter lets a Peer embed a Writer without exporting a field.
type peerWriter = Writer

// NewPeer returns a Peer that writes to w, for testing a [Cmd] by itself.
func NewPeer(w *bufio.Writer) *Peer { return newPeer(w) }

func newPeer(conn io.Writer) *Peer {
	c := &Peer{conn: conn}
	c.peerWriter = Writer{peer: c}
	return c
}

// Block calls f, and keeps other goroutines from writing meanwhile.
func (c *Peer) Block(f func(*Writer)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f(&Writer{peer: c, locked: true})
}

// Close closes the connection once the current command is done.
func (c *Peer) Close() { c.Block(func(*Writer) { c.closed = true }) }

// Closed reports whether the connection is closed, or about to be.
func (c *Peer) Closed() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.closed
}

// OnDisconnect has f called when the connection ends.
func (c *Peer) OnDisconnect(f func()) {
	c.Block(func(*Writer) { c.onDisconnect = append(c.onDisconnect, f) })
}

func (c *Peer) disconnect() {
	var calls []func()
	c.Block(func(*Writer) { c.closed, calls = true, c.onDisconnect })
	for _, f := range calls {
		f()
	}
}

// record calls handle, and returns what it writes as the reply to a command. That
// may be due to a script or a transaction, so it cannot be sent at once.
func (c *Peer) record(handle func() (answered bool)) (v session.Verdict) {
	c.Block(func(*Writer) { c.recording = true })
	v.Answered = handle()
	c.Block(func(w *Writer) {
		c.recording, v.HangUp = false, c.closed
		if v.Answered {
			v.Reply, c.unsent = c.unsent, nil
		}
		w.Flush()
	})
	return v
}

// A Writer writes replies to a [Peer], in its protocol.
type Writer struct {
	peer   *Peer
	locked bool // by Block
}

func (w *Writer) write(f func(out *resp.Writer)) {
	if !w.locked {
		w.peer.mu.Lock()
		defer w.peer.mu.Unlock()
	}
	out := resp.Writer{Buf: w.peer.unsent, RESP3: w.peer.Resp3}
	f(&out)
	w.peer.unsent = out.Buf
}

// Flush sends what has been written.
func (w *Writer) Flush() {
	w.write(func(out *resp.Writer) {
		if w.peer.recording || len(out.Buf) == 0 {
			return
		}
		_, _ = w.peer.conn.Write(out.Buf) // a closed connection is the reader's to notice
		out.Buf = nil
		if buffered, ok := w.peer.conn.(*bufio.Writer); ok {
			_ = buffered.Flush()
		}
	})
}

var oneLine = strings.NewReplacer("\r", " ", "\n", " ")

// WriteInline writes a simple string.
func (w *Writer) WriteInline(s string) {
	w.write(func(out *resp.Writer) { out.Status(oneLine.Replace(s)) })
}

// WriteOK writes the simple string OK.
func (w *Writer) WriteOK() { w.write((*resp.Writer).OK) }

// WriteError writes an error, whose text should start with a code.
func (w *Writer) WriteError(e string) { w.write(func(out *resp.Writer) { out.Error(e) }) }

// WriteBulk writes a bulk string.
func (w *Writer) WriteBulk(s string) { w.write(func(out *resp.Writer) { out.Bulk(s) }) }

// WriteStrings writes an array of bulk strings.
func (w *Writer) WriteStrings(strs []string) { w.write(func(out *resp.Writer) { out.Bulks(strs) }) }

// WriteInt writes an integer.
func (w *Writer) WriteInt(n int) { w.WriteInt64(int64(n)) }

// WriteInt64 writes an integer.
func (w *Writer) WriteInt64(n int64) { w.write(func(out *resp.Writer) { out.Int(n) }) }

// WriteFloat writes a floating-point number.
func (w *Writer) WriteFloat(n float64) { w.write(func(out *resp.Writer) { out.Double(n) }) }

// WriteNull writes a missing string.
func (w *Writer) WriteNull() { w.write((*resp.Writer).Null) }

// WriteNullArray writes a missing array.
func (w *Writer) WriteNullArray() { w.write((*resp.Writer).NullArray) }

// WriteLen starts an array of n items.
func (w *Writer) WriteLen(n int) { w.write(func(out *resp.Writer) { out.Array(n) }) }

// WriteMapLen starts a map of n pairs.
func (w *Writer) WriteMapLen(n int) { w.write(func(out *resp.Writer) { out.Map(n) }) }

// WriteSetLen starts a set of n items.
func (w *Writer) WriteSetLen(n int) { w.write(func(out *resp.Writer) { out.Set(n) }) }

// WritePushLen starts a push of n items.
func (w *Writer) WritePushLen(n int) { w.write(func(out *resp.Writer) { out.Push(n) }) }

// WriteRaw writes s, which is already in the protocol.
func (w *Writer) WriteRaw(s string) {
	w.write(func(out *resp.Writer) { out.Buf = append(out.Buf, s...) })
}
