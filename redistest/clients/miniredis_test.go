package clients

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	theirs "github.com/alicebob/miniredis/v2"
	theirserver "github.com/alicebob/miniredis/v2/server"
	"github.com/redis/go-redis/v9"
	"github.com/redis/rueidis"

	ours "github.com/footfall/footfall/redistest/miniredis"
	ourserver "github.com/footfall/footfall/redistest/miniredis/server"
)

// mini is what the two packages' servers have in common without reflection.
type mini interface {
	sync.Locker
	Start() error
	StartTLS(*tls.Config) error
	Restart() error
	Close()
	Addr() string
	Dial() (net.Conn, error)
	ClockTTL(bool)
	SetTime(time.Time)
	SetError(string)
	RequireUserAuth(user, password string)
}

func clientOf(t *testing.T, m mini) *redis.Client {
	rdb := redis.NewClient(&redis.Options{Addr: m.Addr(), MaxRetries: -1, Protocol: 2, DisableIdentity: true})
	t.Cleanup(func() { rdb.Close() })
	return rdb
}

// onBoth runs a scenario on each server, unstarted, and compares what it notes.
func onBoth(t *testing.T, scenario func(m mini, note func(...any))) {
	run := func(m mini) string {
		defer m.Close()
		var notes strings.Builder
		scenario(m, func(values ...any) { fmt.Fprintln(&notes, values...) })
		return notes.String()
	}
	if got, want := run(ours.NewMiniRedis()), run(theirs.NewMiniRedis()); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestMiniredisRestart(t *testing.T) {
	onBoth(t, func(m mini, note func(...any)) {
		ctx := t.Context()
		note(call(m, "Set", "k", "v"), m.Start(), m.Start() == nil)
		addr, rdb := m.Addr(), clientOf(t, m)
		note(addr == call(m, "Host")+":"+call(m, "Port"), rdb.Get(ctx, "k"))
		note(rdb.Eval(ctx, "return redis.call('GET', 'k')", nil), rdb.Do(ctx, "NOSUCH").Err() != nil)
		note(call(m, "CommandCount"), call(m, "CurrentConnectionCount"), call(m, "TotalConnectionCount"))
		m.SetError("LOADING not yet")
		note(rdb.Get(ctx, "k"), call(m, "Get", "k"), call(m, "CommandCount"))
		m.Close()
		note(rdb.Ping(ctx).Err() != nil, call(m, "Get", "k"), m.Restart(), m.Addr() == addr)
		note(call(m, "CommandCount"), call(m, "TotalConnectionCount"), clientOf(t, m).Get(ctx, "k"))

		m.RequireUserAuth("ann", "secret")
		note(redis.IsAuthError(clientOf(t, m).Get(ctx, "k").Err()))
		m.RequireUserAuth("ann", "")
		note(clientOf(t, m).Get(ctx, "k"))

		m.Lock()
		note(rdb.WithTimeout(20*time.Millisecond).Get(ctx, "k").Err() != nil)
		m.Unlock()
	})
}

// go-redis sends such a subcommand when it connects.
func TestMiniredisCountsAnUnknownSubcommand(t *testing.T) {
	onBoth(t, func(m mini, note func(...any)) {
		note(m.Start(), clientOf(t, m).Do(t.Context(), "CLIENT", "NOSUCH").Err() != nil, call(m, "CommandCount"))
	})
}

func TestMiniredisTextIsNoHyperLogLog(t *testing.T) {
	onBoth(t, func(m mini, note func(...any)) {
		note(call(m, "Set", "k", "HYLLAND"), call(m, "Get", "k"), call(m, "Type", "k"))
		note(call(m, "PfAdd", "h", "a"), call(m, "Type", "h"))
	})
}

func TestMiniredisTLS(t *testing.T) {
	web := httptest.NewTLSServer(nil) // for its certificate
	defer web.Close()
	roots := x509.NewCertPool()
	roots.AddCert(web.Certificate())
	onBoth(t, func(m mini, note func(...any)) {
		note(m.StartTLS(&tls.Config{Certificates: web.TLS.Certificates}))
		rdb := redis.NewClient(&redis.Options{Addr: m.Addr(), TLSConfig: &tls.Config{RootCAs: roots}})
		defer rdb.Close()
		note(rdb.Set(t.Context(), "k", strings.Repeat("v", 1<<20), 0).Err(), len(rdb.Get(t.Context(), "k").Val()))
	})
}

func TestMiniredisClusterClients(t *testing.T) {
	onBoth(t, func(m mini, note func(...any)) {
		ctx := t.Context()
		note(m.Start())
		rdb := redis.NewClusterClient(&redis.ClusterOptions{Addrs: []string{m.Addr()}})
		defer rdb.Close()
		note(rdb.MSet(ctx, "a", "1", "b", "2"), rdb.Eval(ctx, "return redis.call('MGET', KEYS[1], KEYS[2])", []string{"a", "b"}))
		c := must(rueidis.NewClient(rueidis.ClientOption{InitAddress: []string{m.Addr()}, DisableCache: true}))
		defer c.Close()
		note(c.Mode())
		note(c.Do(ctx, c.B().Get().Key("b").Build()).ToString())
	})
}

func TestMiniredisUnderSynctest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		onBoth(t, func(m mini, note func(...any)) {
			dial := func(context.Context, string, string) (net.Conn, error) { return m.Dial() }
			rdb := redis.NewClient(&redis.Options{Addr: "127.0.0.1:0", Dialer: dial}) // go-redis would look a name up
			defer rdb.Close()
			note(rdb.Set(t.Context(), "k", "v", time.Hour))
			for _, running := range []bool{false, true, false, true} {
				m.ClockTTL(running)
				time.Sleep(30 * time.Minute)
				note(rdb.PTTL(t.Context(), "k"))
			}
		})
	})
}

// notingT is a test that only counts its failures.
type notingT struct{ failures int }

func (*notingT) Helper()                 {}
func (t *notingT) Errorf(string, ...any) { t.failures++ }

func TestMiniredisChecks(t *testing.T) {
	onBoth(t, func(m mini, note func(...any)) {
		note(m.Start(), call(m, "Set", "s", "a"), call(m, "Push", "l", "b", "a"), call(m, "SAdd", "set", "b", "a"), call(m, "SAdd", "one", "a"))
		for _, key := range []string{"s", "l", "set", "one", "none"} {
			for _, check := range [][]any{{"CheckGet", "a"}, {"CheckGet", ""}, {"CheckList", "b", "a"}, {"CheckList", "a", "b"}, {"CheckSet", "b", "a"}, {"CheckSet"}} {
				var inner notingT
				call(m, check[0].(string), append([]any{&inner, key}, check[1:]...)...)
				note(key, check, inner.failures)
			}
		}
		note(call(m, "SRandMember", "one"), call(m, "SRandMember", "none"), call(m, "IsReadOnlyCommand", "get"), call(m, "IsReadOnlyCommand", "SET"))
		note(call(m, "FlushDB"), call(m, "Keys"), call(m, "Set", "s", "a"), call(m, "Select", 1), call(m, "FlushAll"), call(m, "Select", 0), call(m, "Keys"))
	})
}

func TestMiniredisSubscriber(t *testing.T) {
	a, b := ours.RunT(t), theirs.RunT(t)
	s, u := a.NewSubscriber(), b.NewSubscriber()
	got, want := subscribe(a, s, s.Messages(), s.Pmessages()), subscribe(b, u, u.Messages(), u.Pmessages())
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func subscribe[M, P any](m, s any, messages <-chan M, pmessages <-chan P) string {
	notes := []string{
		call(s, "Subscribe", "b"), call(s, "Subscribe", "a"), call(s, "Psubscribe", "a*"), call(s, "Psubscribe", "z*"),
		call(s, "Channels"), call(s, "Patterns"), call(s, "Unsubscribe", "b"), call(s, "Punsubscribe", "z*"), call(s, "Count"),
		call(m, "PubSubChannels", ""), call(m, "PubSubChannels", "x*"), call(m, "PubSubNumSub", "a", "b"), call(m, "PubSubNumPat"),
	}
	for _, publisher := range []any{m, s} {
		copies := make(chan string)
		go func() { copies <- call(publisher, "Publish", "a", "hello") }()
		notes = append(notes, fmt.Sprint(<-messages, <-pmessages, <-copies))
	}
	call(s, "Close")
	_, open := <-messages
	return fmt.Sprint(notes, open)
}

// peer is what the two packages' Peers have in common.
type peer interface {
	WriteLen(int)
	WriteMapLen(int)
	WriteSetLen(int)
	WritePushLen(int)
	WriteBulk(string)
	WriteInline(string)
	WriteError(string)
	WriteRaw(string)
	WriteStrings([]string)
	WriteInt(int)
	WriteFloat(float64)
	WriteNull()
	WriteNullArray()
	WriteOK()
	OnDisconnect(func())
	Close()
}

func writeEverything(c peer) {
	c.WriteLen(2)
	c.WriteMapLen(1)
	c.WriteInline("a\nb")
	c.WriteFloat(1.5)
	c.WriteSetLen(2)
	c.WriteNull()
	c.WriteNullArray()
	c.WritePushLen(4)
	c.WriteOK()
	c.WriteInt(-1)
	c.WriteStrings([]string{"x", ""})
	c.WriteRaw(":5\r\n")
}

func TestMiniredisHooks(t *testing.T) {
	onBoth(t, func(m mini, note func(...any)) {
		note(m.Start())
		gone := make(chan struct{})
		hook := func(c peer, cmd string, args []string) bool {
			switch cmd {
			case "DEL", "EXEC":
				c.WriteError("ERR not " + strings.Join(args, ","))
			case "ALL":
				writeEverything(c)
			case "BYE":
				c.OnDisconnect(func() { close(gone) })
				c.WriteOK()
				c.Close()
			default:
				return false
			}
			return true
		}
		switch m := m.(type) {
		case *ours.Miniredis:
			echo := func(c *ourserver.Peer, cmd string, args []string) { c.WriteBulk(fmt.Sprint(cmd, args, m.Exists("k"))) }
			m.Server().SetPreHook(func(c *ourserver.Peer, cmd string, args ...string) bool { return hook(c, cmd, args) })
			note(m.Server().Register("my.echo", echo, ourserver.ReadOnlyOption()), m.Server().Register("MY.ECHO", echo))
		case *theirs.Miniredis:
			echo := func(c *theirserver.Peer, cmd string, args []string) { c.WriteBulk(fmt.Sprint(cmd, args, false)) }
			m.Server().SetPreHook(func(c *theirserver.Peer, cmd string, args ...string) bool { return hook(c, cmd, args) })
			note(m.Server().Register("my.echo", echo, theirserver.ReadOnlyOption()), m.Server().Register("MY.ECHO", echo))
		}
		rdb, ctx := clientOf(t, m), t.Context()
		note(rdb.Del(ctx, "a", "b"), rdb.Do(ctx, "My.Echo", "x"), rdb.Eval(ctx, "return redis.call('my.echo', 'y')", nil))
		note(strings.Contains(rdb.Eval(ctx, "return redis.call('del', 'k')", nil).String(), "ERR not k"))
		note(call(m, "IsReadOnlyCommand", "my.echo"), call(m, "CommandCount"))

		conn := must(net.Dial("tcp", m.Addr()))
		defer conn.Close()
		for _, command := range []string{"ALL", "MULTI", "EXEC", "BYE"} {
			fmt.Fprintf(conn, "*1\r\n$%d\r\n%s\r\n", len(command), command)
		}
		note(string(must(io.ReadAll(conn))))
		<-gone
	})
}

func TestMiniredisPeerInRESP3(t *testing.T) {
	var got, want strings.Builder
	a, b := ourserver.NewPeer(bufio.NewWriter(&got)), theirserver.NewPeer(bufio.NewWriter(&want))
	a.Resp3, b.Resp3 = true, true
	writeEverything(a)
	writeEverything(b)
	a.Flush()
	b.Flush()
	if got.String() != want.String() {
		t.Errorf("got %q, want %q", &got, &want)
	}
}

func TestMiniredisBareServer(t *testing.T) {
	s := must(ourserver.NewServer("127.0.0.1:0"))
	defer s.Close()
	if err := s.Register("PING", func(c *ourserver.Peer, _ string, _ []string) { c.WriteInline("HI") }); err != nil {
		t.Fatal(err)
	}
	piped := func(context.Context, string, string) (net.Conn, error) {
		client, server := net.Pipe()
		s.ServeConn(server)
		return client, nil
	}
	for _, options := range []*redis.Options{{Addr: s.Addr().String()}, {Dialer: piped}} {
		rdb := redis.NewClient(options)
		if got := must(rdb.Ping(t.Context()).Result()); got != "HI" || !redis.HasErrorPrefix(rdb.Get(t.Context(), "k").Err(), "unknown command") {
			t.Errorf("PING gave %s, or GET is known", got)
		}
		rdb.Close()
	}
}
