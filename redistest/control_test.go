package redistest_test

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/redistest"
)

func TestExpiryEventsFollowTheClock(t *testing.T) {
	inBubble(t, func(_ *testing.T, srv *redistest.Server, a, b *wire) {
		a.do(split("CONFIG SET notify-keyspace-events Ex")...)
		b.do("SUBSCRIBE", "__keyevent@0__:expired")
		a.do(split("SET soon v EX 1")...)
		a.do(split("SET late v EX 1000")...)
		b.receive(`*[$"message" $"__keyevent@0__:expired" $"soon"]`) // with no command to prompt it
		srv.Freeze()
		srv.Advance(time.Hour)
		b.receive(`*[$"message" $"__keyevent@0__:expired" $"late"]`)
	})
}

func TestOneClientActsOnAnother(t *testing.T) {
	inBubble(t, func(t *testing.T, _ *redistest.Server, a, b *wire) {
		id := b.do("CLIENT", "ID").Text
		b.block("BLPOP l 0")
		if line := a.do("CLIENT", "LIST", "ID", id).Text; !strings.Contains(line, " flags=b ") || !strings.Contains(line, " cmd=blpop ") {
			t.Errorf("a blocked client is listed as %s", line)
		}
		a.expect("CLIENT UNBLOCK "+id+" ERROR", ":1")
		b.receive(`-"UNBLOCKED client unblocked via CLIENT UNBLOCK"`)
		b.block("WAIT 1 0")
		a.expect("CLIENT UNBLOCK "+id, ":1")
		b.receive(":0")

		b.do("SUBSCRIBE", "__redis__:invalidate")
		a.expect("CLIENT TRACKING on REDIRECT "+id, `+"OK"`)
		a.do("GET", "k")
		a.do("SET", "k", "v")
		b.receive(`*[$"message" $"__redis__:invalidate" *[$"k"]]`)

		a.expect("CLIENT KILL TYPE pubsub", ":1")
		a.expect("PUBLISH __redis__:invalidate x", ":0")
		if _, err := b.in.Reply(); !errors.Is(err, io.EOF) {
			t.Errorf("a killed connection gave %v", err)
		}
		a.send("CLIENT", "REPLY", "OFF")
		a.send("INCR", "n")
		a.expect("CLIENT REPLY ON", `+"OK"`)
		a.expect("GET n", `$"1"`)
	})
}

func TestPasswords(t *testing.T) {
	const noAuth, wrong = `-"NOAUTH Authentication required."`, `-"WRONGPASS invalid username-password pair or user is disabled."`
	srv := redistest.Start(t)
	srv.RequireUserAuth("ann", "secret")
	w := dialFake(t, srv)
	w.expect("GET k", noAuth)
	w.expect("AUTH secret", wrong)
	w.expect("AUTH ann guess", wrong)
	w.expect("AUTH ann secret", `+"OK"`)
	w.expect("GET k", "$nil")
	w.expect("RESET", `+"RESET"`)
	w.expect("GET k", noAuth)
	srv.RequireAuth("open")
	rdb := redis.NewClient(&redis.Options{Dialer: srv.Dial, Password: "open"})
	defer rdb.Close()
	if err := rdb.Ping(t.Context()).Err(); err != nil {
		t.Error(err)
	}
}

func TestRemovingUsers(t *testing.T) {
	srv := redistest.Start(t)
	srv.RequireUserAuth("ann", "secret")
	srv.RequireUserAuth("bo", "secret")
	srv.RequireUserAuth("ann", "")
	w := dialFake(t, srv)
	w.expect("AUTH ann anything", `-"WRONGPASS invalid username-password pair or user is disabled."`)
	w.expect("GET k", `-"NOAUTH Authentication required."`)
	srv.RequireUserAuth("bo", "")
	dialFake(t, srv).expect("CONFIG GET requirepass", `*[$"requirepass" $""]`)
}

func TestOnCommand(t *testing.T) {
	srv := redistest.Start(t)
	w := dialFake(t, srv)
	srv.OnCommand(func(args []string) error {
		if args[0] == "DEL" {
			return errors.New("READONLY not now")
		}
		_, err := srv.Do("INCR", "seen")
		return err
	})
	w.expect("GET seen", `$"1"`)
	w.expect("DEL seen", `-"READONLY not now"`)
	srv.OnCommand(nil)
	w.expect("GET seen", `$"1"`)
}

func TestRestartKeepsDataAndPorts(t *testing.T) {
	web := httptest.NewTLSServer(nil) // for its certificate
	defer web.Close()
	roots := x509.NewCertPool()
	roots.AddCert(web.Certificate())

	srv := redistest.Start(t)
	secure, err := srv.ListenTLS(&tls.Config{Certificates: web.TLS.Certificates})
	if err != nil {
		t.Fatal(err)
	}
	if got := srv.Addr(); got != secure {
		t.Errorf("Addr = %s, where the only port is %s", got, secure)
	}
	addr := listen(t, srv)
	before := dialTCP(t, addr)
	before.expect("SET k v", `+"OK"`)
	srv.Stop()
	if _, err := before.in.Reply(); err == nil {
		t.Error("a connection outlived Stop")
	}
	if _, err := srv.Dial(t.Context(), "", ""); !errors.Is(err, redistest.ErrClosed) {
		t.Errorf("Dial after Stop gave %v", err)
	}
	if err := srv.Restart(); err != nil {
		t.Fatal(err)
	}
	dialTCP(t, addr).expect("GET k", `$"v"`)
	conn, err := tls.Dial("tcp", secure, &tls.Config{RootCAs: roots})
	newWire(t, conn, err).expect("GET k", `$"v"`)
}

func TestRestartReopensWhatServeWasGiven(t *testing.T) {
	type wrapped struct{ net.Listener }
	for _, isWrapped := range []bool{false, true} {
		srv := redistest.Start(t)
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		if isWrapped {
			l = wrapped{l}
		}
		served := make(chan error)
		go func() { served <- srv.Serve(l) }()
		dialTCP(t, l.Addr().String()).expect("SET k v", `+"OK"`)
		if err := srv.Restart(); (err != nil) != isWrapped {
			t.Errorf("Restart of a %T gave %v", l, err)
		}
		if err := errors.Join(<-served, srv.Restart()); err != nil {
			t.Error(err)
		}
		if !isWrapped {
			dialTCP(t, l.Addr().String()).expect("GET k", `$"v"`)
		}
	}
}

func TestClusterClient(t *testing.T) {
	srv := redistest.Start(t)
	srv.EnableCluster()
	for _, options := range []*redis.ClusterOptions{{Addrs: []string{srv.Addr()}}, {Addrs: []string{"memory:6379"}, Dialer: srv.Dial}} {
		rdb := redis.NewClusterClient(options)
		if err := rdb.MSet(t.Context(), "{a}1", "x", "{a}2", "y").Err(); err != nil {
			t.Error(err)
		}
		if err := rdb.MGet(t.Context(), "a", "b").Err(); !redis.HasErrorPrefix(err, "CROSSSLOT") {
			t.Errorf("keys in two slots gave %v", err)
		}
		if info, err := rdb.Command(t.Context()).Result(); err != nil || !info["get"].ReadOnly {
			t.Errorf("COMMAND gave %d commands, %v", len(info), err)
		}
		rdb.Close()
	}
}

func BenchmarkStart(b *testing.B) {
	for b.Loop() {
		srv := redistest.NewServer()
		if _, err := srv.Do("PING"); err != nil {
			b.Fatal(err)
		}
		srv.Close()
	}
}

func BenchmarkHSetThroughGoRedis(b *testing.B) {
	rdb := redis.NewClient(&redis.Options{Dialer: redistest.Start(b).Dial})
	defer rdb.Close()
	for b.Loop() {
		if err := rdb.HSet(b.Context(), "h", "field", "value").Err(); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkScanPage(b *testing.B) {
	w := dialFake(b, redistest.Start(b))
	for i := range 200_000 {
		w.do("SET", strconv.Itoa(i), "v")
	}
	for b.Loop() {
		w.do("SCAN", "0", "COUNT", "10")
	}
}
