package redistest_test

import (
	"net"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/footfall/footfall/redistest"
	"github.com/footfall/footfall/redistest/internal/resp"
)

// A wire is a bare connection, to the fake or to Redis.
type wire struct {
	t testing.TB
	net.Conn
	in     *resp.Reader
	pushes []resp.Reply // those that answer has passed over
}

func newWire(t testing.TB, conn net.Conn, err error) *wire {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return &wire{t: t, Conn: conn, in: resp.NewReader(conn)}
}

func dialFake(t testing.TB, srv *redistest.Server) *wire {
	conn, err := srv.Dial(t.Context(), "", "")
	return newWire(t, conn, err)
}

func dialTCP(t testing.TB, addr string) *wire {
	conn, err := net.Dial("tcp", addr)
	return newWire(t, conn, err)
}

func (w *wire) write(raw string) {
	w.t.Helper()
	if _, err := w.Write([]byte(raw)); err != nil {
		w.t.Fatal(err)
	}
}

func (w *wire) send(args ...string) {
	var out resp.Writer
	out.Bulks(args)
	w.write(string(out.Buf))
}

func (w *wire) read() resp.Reply {
	w.t.Helper()
	_ = w.SetReadDeadline(time.Now().Add(time.Minute))
	reply, err := w.in.Reply()
	if err != nil {
		w.t.Fatal(err)
	}
	return reply
}

// answer reads the next reply that is not a push.
func (w *wire) answer() resp.Reply {
	w.t.Helper()
	reply := w.read()
	for ; reply.Kind == '>'; reply = w.read() {
		w.pushes = append(w.pushes, reply)
	}
	return reply
}

// invalidated takes the keys that the pushes name.
func (w *wire) invalidated() (keys []string) {
	for _, push := range w.pushes {
		keys = append(keys, sorted(push.Items[1])...)
	}
	w.pushes = nil
	slices.Sort(keys)
	return slices.Compact(keys)
}

func (w *wire) do(args ...string) resp.Reply {
	w.t.Helper()
	w.send(args...)
	return w.read()
}

// expect runs a command, written as for redis-cli, and checks its reply.
func (w *wire) expect(command, want string) {
	w.t.Helper()
	w.send(split(command)...)
	w.receive(want)
}

func (w *wire) receive(want string) {
	w.t.Helper()
	if got := w.read().String(); got != want {
		w.t.Errorf("got %s, want %s", got, want)
	}
}

// awaitBlocked waits until n clients of w's server are blocked.
func (w *wire) awaitBlocked(n int) {
	for !strings.Contains(w.do("INFO", "clients").Text, "blocked_clients:"+strconv.Itoa(n)+"\r") {
		time.Sleep(time.Millisecond)
	}
}

func split(command string) []string {
	args, ok := resp.Split(command)
	if !ok {
		panic("bad quotes in " + command)
	}
	return args
}

// join undoes split.
func join(args []string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = strconv.Quote(arg)
		if arg != "" && quoted[i] == `"`+arg+`"` && !strings.ContainsAny(arg, " '") {
			quoted[i] = arg
		}
	}
	return strings.Join(quoted, " ")
}
