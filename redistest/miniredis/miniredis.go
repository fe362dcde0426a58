// Package miniredis has the API of github.com/alicebob/miniredis/v2 over the
// server of package redistest. A test moves here by changing its import path.
//
// It keeps miniredis's habits. TTLs shrink only by [Miniredis.FastForward], which
// does not move the clock. Cluster clients work, and get no CROSSSLOT. Replies on
// the wire are those of Redis 8.8. The repository's docs/testing.md lists what
// differs.
package miniredis

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"sync"
	"time"

	"github.com/footfall/footfall/redistest/internal/commands"
	"github.com/footfall/footfall/redistest/internal/resp"
	"github.com/footfall/footfall/redistest/internal/session"
	"github.com/footfall/footfall/redistest/internal/transport"
	"github.com/footfall/footfall/redistest/miniredis/server"
)

// A Miniredis is a fake Redis, made by [RunT], [Run] or [NewMiniRedis]. It is safe
// for concurrent use.
//
// It also has the methods of [RedisDB], which act on the database that
// [Miniredis.Select] chose. They work even while it is not started.
type Miniredis struct {
	// Mutex holds up clients' commands while the test has it locked.
	sync.Mutex

	Ctx       context.Context // ends at the first Close
	CtxCancel context.CancelFunc

	selectedDB

	network *transport.Server

	mu          sync.Mutex
	server      *server.Server
	addr        string      // of its latest port
	tls         *tls.Config // of that port
	subscribers []*Subscriber
}

// selectedDB lets a Miniredis embed a RedisDB without exporting a field.
type selectedDB = RedisDB

// Tester is the part of [testing.TB] that [RunT] needs.
type Tester interface {
	Fatalf(string, ...any)
	Cleanup(func())
	Logf(format string, args ...any)
}

// NewMiniRedis returns an empty server that is not started.
func NewMiniRedis() *Miniredis {
	m := &Miniredis{network: transport.New(commands.Table()), addr: transport.AnyPort}
	m.Ctx, m.CtxCancel = context.WithCancel(context.Background())
	m.core, m.server = m.network.Core, server.Over(m.network)
	m.core.LooseCluster = true
	m.core.RunTTLs(false)
	m.network.BeforeCommand = func() {
		m.Lock()
		defer m.Unlock()
	}
	return m
}

// Run returns an empty server on a free port of 127.0.0.1. Close it when done.
func Run() (*Miniredis, error) { return RunTLS(nil) }

// RunTLS is [Run] over TLS.
func RunTLS(cfg *tls.Config) (*Miniredis, error) {
	m := NewMiniRedis()
	return m, m.StartTLS(cfg)
}

// RunT is [Run] for a server that closes itself when the test ends.
func RunT(t Tester) *Miniredis {
	m, err := Run()
	if err != nil {
		t.Fatalf("starting miniredis: %v", err)
	}
	t.Cleanup(m.Close)
	return m
}

// Start listens on a free port of 127.0.0.1, or on m's port if it has had one.
func (m *Miniredis) Start() error { return m.StartTLS(nil) }

// StartTLS is [Miniredis.Start] over TLS.
func (m *Miniredis) StartTLS(cfg *tls.Config) error { return m.StartAddrTLS(m.Addr(), cfg) }

// StartAddr listens on addr, such as "127.0.0.1:6379". The fake is not built to
// face a network, so addr should be on loopback.
func (m *Miniredis) StartAddr(addr string) error { return m.StartAddrTLS(addr, nil) }

// StartAddrTLS is [Miniredis.StartAddr] over TLS.
func (m *Miniredis) StartAddrTLS(addr string, cfg *tls.Config) error {
	m.resume()
	if open := m.network.Addr(); open != "" {
		return fmt.Errorf("miniredis: already listening on %s", open)
	}
	addr, err := m.network.Listen(addr, cfg)
	if err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.addr, m.tls = addr, cfg
	return nil
}

// Restart starts m after Close, with the same data and port. The counts start
// again from zero, and hooks and registered commands are gone.
func (m *Miniredis) Restart() error {
	m.mu.Lock()
	cfg := m.tls
	m.mu.Unlock()
	return m.StartTLS(cfg)
}

// resume undoes Close, but opens no port.
func (m *Miniredis) resume() {
	if m.network.Resume() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.server = server.Over(m.network)
	}
}

// Dial returns a connection in memory, which needs no Start and works under
// testing/synctest.
func (m *Miniredis) Dial() (net.Conn, error) {
	m.resume()
	return m.network.Dial(context.Background())
}

// Close closes the port, the connections and the subscribers. The data stay.
func (m *Miniredis) Close() {
	m.CtxCancel()
	m.network.Stop()
	m.mu.Lock()
	subscribers := m.subscribers
	m.subscribers = nil
	m.mu.Unlock()
	for _, s := range subscribers {
		s.Close()
	}
}

// Addr returns m's host and port. Before it has any, the port is 0.
func (m *Miniredis) Addr() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.addr
}

// Host returns the host of [Miniredis.Addr].
func (m *Miniredis) Host() string {
	host, _, _ := net.SplitHostPort(m.Addr())
	return host
}

// Port returns the port of [Miniredis.Addr].
func (m *Miniredis) Port() string {
	_, port, _ := net.SplitHostPort(m.Addr())
	return port
}

// Server returns what takes hooks and new commands.
func (m *Miniredis) Server() *server.Server {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.server
}

// CommandCount returns how many commands clients and their scripts have sent.
func (m *Miniredis) CommandCount() int { return m.Server().TotalCommands() }

// CurrentConnectionCount returns how many clients are connected.
func (m *Miniredis) CurrentConnectionCount() int { return m.Server().ClientsLen() }

// TotalConnectionCount returns how many clients have connected.
func (m *Miniredis) TotalConnectionCount() int { return m.Server().TotalConnections() }

// IsReadOnlyCommand reports whether a command only reads keys.
func (m *Miniredis) IsReadOnlyCommand(cmd string) bool { return m.Server().IsReadOnlyCommand(cmd) }

// SetError makes msg the error reply to every command, until it is called with "".
// Either call replaces the hook of [server.Server.SetPreHook].
func (m *Miniredis) SetError(msg string) {
	if msg == "" {
		m.Server().SetPreHook(nil)
		return
	}
	m.Server().SetPreHook(func(c *server.Peer, _ string, _ ...string) bool {
		c.WriteError(msg)
		return true
	})
}

// RequireAuth makes new connections give a password. An empty one undoes that.
func (m *Miniredis) RequireAuth(pw string) { m.RequireUserAuth(session.DefaultUser, pw) }

// RequireUserAuth adds a user, or removes one if pw is empty. While there is any
// user, new connections must authenticate.
func (m *Miniredis) RequireUserAuth(username, pw string) {
	m.core.Step(func() { m.core.SetPassword(username, pw) })
}

// FastForward shortens every TTL by duration, and deletes what has none left.
func (m *Miniredis) FastForward(duration time.Duration) { m.core.ShortenTTLs(duration) }

// SetTime stops the clock behind TIME, EXPIREAT and stream IDs at t. The zero time
// returns it to the real time.
func (m *Miniredis) SetTime(t time.Time) { m.core.PinTime(t) }

// ClockTTL says whether TTLs also shrink as the clock moves forward.
func (m *Miniredis) ClockTTL(enabled bool) { m.core.RunTTLs(enabled) }

// Seed seeds the choices of RANDOMKEY, SPOP and the like.
func (m *Miniredis) Seed(seed int) {
	m.core.Step(func() { m.core.Rand = rand.New(rand.NewPCG(uint64(seed), 0)) })
}

// ask runs a command that does not depend on a database.
func (m *Miniredis) ask(args ...string) (reply resp.Reply) {
	m.core.Step(func() { reply = m.core.Direct(io.Discard).Ask(args...) })
	return reply
}
