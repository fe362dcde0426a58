package redistest_test

import (
	"errors"
	"io"
	"net"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/footfall/footfall/internal/testkit/realredis"
	"github.com/footfall/footfall/redistest"
)

// inBubble runs a test on a fake clock. A goroutine that outlives the server
// fails it.
func inBubble(t *testing.T, test func(t *testing.T, srv *redistest.Server, a, b *wire)) {
	synctest.Test(t, func(t *testing.T) {
		srv := redistest.Start(t)
		test(t, srv, dialFake(t, srv), dialFake(t, srv))
	})
}

func listen(t *testing.T, srv *redistest.Server) string {
	addr, err := srv.Listen()
	if err != nil {
		t.Fatal(err)
	}
	return addr
}

func TestTime(t *testing.T) {
	inBubble(t, func(_ *testing.T, srv *redistest.Server, a, _ *wire) {
		a.expect("SET k v EX 10", `+"OK"`)
		time.Sleep(4 * time.Second)
		a.expect("PTTL k", ":6000")
		srv.Freeze()
		time.Sleep(time.Hour)
		srv.Advance(6*time.Second - time.Millisecond)
		a.expect("PTTL k", ":1")
		srv.Advance(time.Millisecond)
		a.expect("DBSIZE", ":0")

		srv.SetTime(time.UnixMilli(5000))
		a.expect("XADD x * a b", `$"5000-0"`)
		a.do(split("XGROUP CREATE x g 0")...)
		a.do(split("XREADGROUP GROUP g ann STREAMS x >")...)
		srv.Resume()
		time.Sleep(1500 * time.Millisecond)
		a.expect("TIME", `*[$"6" $"500000"]`)
		if now := srv.Now(); !now.Equal(time.UnixMilli(6500)) {
			t.Errorf("Now = %v, where TIME gives 6.5 s", now)
		}
		a.expect("XPENDING x g - + 1", `*[*[$"5000-0" $"ann" :1500 :1]]`)
	})
}

func TestAdvanceByExactlyTheTTL(t *testing.T) {
	srv := redistest.Start(t)
	w := dialFake(t, srv)
	for range 200 {
		w.do(split("SET k v EX 10")...)
		w.do(split("HSETEX h EX 10 FIELDS 1 f v")...)
		srv.Advance(10 * time.Second)
		w.expect("EXISTS k h", ":0")
	}
}

// block sends a command, and lets the server get as far as it can with it.
func (w *wire) block(command string) {
	w.send(split(command)...)
	synctest.Wait()
}

func TestBlockingReads(t *testing.T) {
	inBubble(t, func(t *testing.T, srv *redistest.Server, a, b *wire) {
		writer := dialFake(t, srv)
		writer.expect("XGROUP CREATE x g $ MKSTREAM", `+"OK"`)
		gone := dialFake(t, srv)
		gone.block("XREADGROUP GROUP g gone BLOCK 0 STREAMS x >")
		gone.Close()
		a.block("XREADGROUP GROUP g ann BLOCK 0 STREAMS x >")
		b.block("XREADGROUP GROUP g bo BLOCK 0 STREAMS x >")
		writer.do(split("XADD x 1 k v")...)
		a.receive(`*[*[$"x" *[*[$"1-0" *[$"k" $"v"]]]]]`) // first come, first served
		writer.do(split("XGROUP DESTROY x g")...)
		b.receive(`-"NOGROUP No such key 'x' or consumer group 'g' in XREADGROUP with GROUP option"`)

		writer.do(split("XGROUP CREATE x g $")...)
		a.block("XREADGROUP GROUP g ann BLOCK 0 STREAMS x >")
		b.block("XREAD BLOCK 0 STREAMS x y $ $")
		writer.do(split("SET x text")...)
		a.receive(`-"WRONGTYPE Operation against a key holding the wrong kind of value"`)
		writer.do("DEL", "x")
		writer.do(split("XADD y 7 k v")...)
		b.receive(`*[*[$"y" *[*[$"7-0" *[$"k" $"v"]]]]]`)

		srv.Freeze()
		start := time.Now()
		a.block("XREAD BLOCK 5000 STREAMS y $")
		srv.Advance(3 * time.Second)
		a.receive("*nil")
		if waited := time.Since(start); waited != 2*time.Second {
			t.Errorf("a 5 s timeout, less 3 s skipped, came after %v", waited)
		}
		a.block("XREAD BLOCK 0 STREAMS y $") // Close must end this
	})
}

func TestDroppedReaderTakesNoEntry(t *testing.T) {
	for range 20 { // the write races with the reader's goroutine
		inBubble(t, func(t *testing.T, srv *redistest.Server, a, _ *wire) {
			a.do(split("XGROUP CREATE x g $ MKSTREAM")...)
			a.block("XREADGROUP GROUP g ann BLOCK 0 STREAMS x >")
			srv.DropConnections()
			if _, err := srv.Do("XADD", "x", "1", "k", "v"); err != nil {
				t.Fatal(err)
			}
			dialFake(t, srv).expect("XPENDING x g - + 1", "*[]")
		})
	}
}

func TestExpiryReachesWatchersAndCaches(t *testing.T) {
	inBubble(t, func(_ *testing.T, _ *redistest.Server, a, b *wire) {
		a.do(split("SET k v PX 100")...)
		a.do("WATCH", "k")
		b.do("HELLO", "3")
		b.do("CLIENT", "TRACKING", "on")
		b.do("GET", "k")
		b.receive(`>[$"invalidate" *[$"k"]]`) // with no command to prompt it
		a.do("MULTI")
		a.expect("EXEC", "*nil")
	})
}

func TestFaults(t *testing.T) {
	inBubble(t, func(t *testing.T, srv *redistest.Server, a, b *wire) {
		restore, err := srv.Fail("OOM no\r\nroom", "setbit", "XGROUP CREATE")
		if err != nil {
			t.Fatal(err)
		}
		a.expect("XGROUP CREATE x g 0", `-"OOM no  room"`)
		a.do("MULTI")
		a.expect("SETBIT b 1 1", `-"OOM no  room"`)
		a.expect("EXEC", `-"EXECABORT Transaction discarded because of previous errors."`)
		if was, err := srv.Do("SETBIT", "b", "1", "1"); was != int64(0) || err != nil {
			t.Errorf("Do = %v, %v", was, err)
		}
		restore()
		a.expect("SETBIT b 1 1", ":1")
		if _, err := srv.Fail("ERR x", "SETBITS"); !errors.Is(err, redistest.ErrCommand) {
			t.Errorf("a misspelt command gave %v", err)
		}

		b.block("XREAD BLOCK 0 STREAMS x $")
		srv.DropConnections()
		for _, w := range []*wire{a, b} {
			if _, err := w.in.Reply(); !errors.Is(err, io.EOF) {
				t.Errorf("a dropped connection gave %v", err)
			}
		}
		dialFake(t, srv).expect("GETBIT b 1", ":1")
	})
}

func TestDo(t *testing.T) {
	var srv redistest.Server
	if _, err := srv.Do("ZADD", "z", "1.5", "a"); err != nil {
		t.Fatal(err)
	}
	if got, err := srv.Do("ZMSCORE", "z", "a", "b"); err != nil || !reflect.DeepEqual(got, []any{"1.5", nil}) {
		t.Errorf("got %#v, %v", got, err)
	}
	for _, command := range []string{
		"SAVE", "REPLICAOF NO ONE", "MODULE LIST", "COMMAND DOCS", "CONFIG SET maxclients 1", "JSON.SET k $ 1", "ft.search i q",
		"CONFIG SET stream-node-max-entries 0",
	} {
		if _, err := srv.Do(split(command)...); err == nil || !strings.Contains(err.Error(), "redistest lacks") {
			t.Errorf("%s: got %v", command, err)
		}
	}
	srv.Close()
	if _, err := srv.Dial(t.Context(), "", ""); !errors.Is(err, redistest.ErrClosed) {
		t.Errorf("Dial after Close gave %v", err)
	}
}

func TestDoKeepsItsConnection(t *testing.T) {
	srv := redistest.Start(t)
	for _, step := range []struct {
		command string
		want    any
	}{{"SELECT 3", "OK"}, {"MULTI", "OK"}, {"INCR n", "QUEUED"}, {"EXEC", []any{int64(1)}}} {
		if got, err := srv.Do(split(step.command)...); err != nil || !reflect.DeepEqual(got, step.want) {
			t.Errorf("%s: got %#v, %v", step.command, got, err)
		}
	}
	w := dialFake(t, srv)
	w.expect("GET n", "$nil")
	w.do("SELECT", "3")
	w.expect("GET n", `$"1"`)
	for _, command := range []string{"SUBSCRIBE a", "CLIENT REPLY OFF", "HELLO 3"} {
		if _, err := srv.Do(split(command)...); !errors.Is(err, redistest.ErrCommand) {
			t.Errorf("%s: got %v", command, err)
		}
	}
}

func TestScansMeetEachNameOnce(t *testing.T) {
	w := dialFake(t, redistest.Start(t))
	var want []string
	for i := range 500 {
		want = append(want, "k"+strconv.Itoa(i))
		w.do("SET", want[i], "v")
		w.do("ZADD", "z", "1", want[i])
	}
	slices.Sort(want)
	for command, stride := range map[string]int{"SCAN": 1, "ZSCAN z": 2} {
		var got []string
		pages := 0
		for cursor := "0"; pages == 0 || cursor != "0"; pages++ {
			page := w.do(split(command + " " + cursor + " MATCH k*")...)
			for item := range slices.Chunk(page.Items[1].Items, stride) {
				got = append(got, item[0].Text)
				w.do("ZINCRBY", "z", "1", item[0].Text)
				w.do("SET", "new"+item[0].Text, "v")
			}
			cursor = page.Items[0].Text
		}
		slices.Sort(got)
		if !slices.Equal(got, want) || pages < 2 {
			t.Errorf("%s met %d names in %d pages", command, len(got), pages)
		}
	}
}

// frames holds raw input, and all that Redis sends before it hangs up.
var frames = map[string]string{
	"PING\n\r\n*0\r\n*-1\r\nECHO \"a\\x41\\n\"\r\nECHO b'c\\''\r\nQUIT\r\n": "+PONG\r\n$3\r\naA\n\r\n$3\r\nbc'\r\n+OK\r\n",

	"PING\r\nECHO \"a\"b\r\n":        "+PONG\r\n-ERR Protocol error: unbalanced quotes in request\r\n",
	"POST / HTTP/1.1\r\nPING\r\n":    "",
	"Host: localhost\r\nPING\r\n":    "",
	"*x\r\n":                         "-ERR Protocol error: invalid multibulk length\r\n",
	"*2147483648\r\n":                "-ERR Protocol error: invalid multibulk length\r\n",
	"*1\r\n:1\r\n":                   "-ERR Protocol error: expected '$', got ':'\r\n",
	"*1\r\n$-1\r\n":                  "-ERR Protocol error: invalid bulk length\r\n",
	"*2147483647\r\n$536870913\r\n":  "-ERR Protocol error: invalid bulk length\r\n",
	strings.Repeat("a", 65537):       "-ERR Protocol error: too big inline request\r\n",
	"*" + strings.Repeat("1", 65536): "-ERR Protocol error: too big mbulk count string\r\n",
}

func checkFrames(t *testing.T, addr string) {
	bystander := dialTCP(t, addr)
	for in, want := range frames {
		w := dialTCP(t, addr)
		w.write(in)
		_ = w.SetReadDeadline(time.Now().Add(time.Minute))
		if got, err := io.ReadAll(w); string(got) != want {
			t.Errorf("%.40q: got %q, %v; want %q", in, got, err, want)
		}
	}
	bystander.expect("PING", `+"PONG"`)
}

func TestFrames(t *testing.T)     { checkFrames(t, listen(t, redistest.Start(t))) }
func TestLiveFrames(t *testing.T) { checkFrames(t, realredis.Redis(t).Options().Addr) }

func TestClientThatStopsReading(t *testing.T) {
	srv := redistest.Start(t)
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	served := make(chan error)
	go func() { served <- srv.Serve(l) }()

	other := dialFake(t, srv)
	other.do("SET", "big", strings.Repeat("x", 1<<20))
	dialTCP(t, l.Addr().String()).write(strings.Repeat("GET big\r\n", 32) + "XADD done 1 a b\r\n")
	other.expect("XREAD BLOCK 0 STREAMS done 0", `*[*[$"done" *[*[$"1-0" *[$"a" $"b"]]]]]`)
	if err := errors.Join(srv.Close(), <-served); err != nil {
		t.Error(err)
	}
}

func TestLivePolygonOnValkey(t *testing.T) {
	srv := redistest.Start(t)
	srv.EnablePolygons()
	p := &pair{fake: dialFake(t, srv), redis: dialTCP(t, realredis.Valkey(t).Options().Addr)}
	for _, command := range []string{
		"GEOADD g 120.155 30.274 1 120.160 30.280 2 120.170 30.290 3 120.151 30.29 4",
		"GEOSEARCH g BYPOLYGON 3 120.15 30.27 120.18 30.27 120.15 30.30 ASC WITHDIST",
		"GEOSEARCHSTORE out g BYPOLYGON 3 120.15 30.27 120.18 30.27 120.15 30.30 DESC COUNT 2",
		"ZRANGE out 0 -1",
		"GEOSEARCH g BYPOLYGON 2 120.15 30.27 120.18 30.27",
		"GEOSEARCH g BYPOLYGON x 120.15 30.27 120.18 30.27",
		"GEOSEARCH g BYPOLYGON 4 120.15 30.27 120.18 30.27 120.15 30.30",
		"GEOSEARCH g FROMMEMBER 1 BYPOLYGON 3 120.15 30.27 120.18 30.27 120.15 30.30",
	} {
		if got, want := p.do(split(command)...); got.String() != want.String() {
			t.Errorf("%s: got %v, want %v", command, got, want)
		}
	}
}
