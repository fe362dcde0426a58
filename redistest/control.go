package redistest

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/footfall/footfall/redistest/internal/resp"
	"github.com/footfall/footfall/redistest/internal/session"
)

// ErrCommand reports that [Server.Do] was given no command, or [Server.Fail] the
// name of one that the server does not have.
var ErrCommand = session.ErrCommand

// Now returns the server's time, which governs TTLs, stream IDs and idle times.
// It runs with the real time until the test changes that.
func (s *Server) Now() time.Time {
	var now time.Time
	core := s.core()
	core.Step(func() { now = core.Time() })
	return now
}

// Freeze stops the server's clock. A BLOCK timeout still comes in real time.
func (s *Server) Freeze() { s.core().Freeze(true) }

// Resume starts the server's clock again, from where it stands.
func (s *Server) Resume() { s.core().Freeze(false) }

// SetTime sets the server's clock, which goes on running unless it is frozen.
// A step forward acts as [Server.Advance] does.
func (s *Server) SetTime(t time.Time) { s.core().SetTime(t) }

// Advance moves the server's clock on by d. Before it returns, the keys whose
// time has passed expire, and blocked reads are d nearer their timeouts. As in
// Redis, a key lives through the last millisecond of its TTL.
func (s *Server) Advance(d time.Duration) { s.core().Advance(d) }

// Do runs one command, to set up or inspect a test, on a connection of its own
// to database 0. It never blocks, and [Server.Fail] does not apply to it. It
// stops a script that runs past busy-reply-threshold, by default five seconds.
//
// The result is as in RESP2: a string, an int64, a []any of results, or nil. An
// error reply is returned as an error with Redis's text.
func (s *Server) Do(args ...string) (any, error) {
	if len(args) == 0 {
		return nil, fmt.Errorf("redistest: %w: Do was given no arguments", ErrCommand)
	}
	if s.isClosed() {
		return nil, ErrClosed
	}
	var wire bytes.Buffer
	s.core().Do(&wire, args)
	reply, err := resp.NewReader(&wire).Reply()
	if err != nil {
		return nil, err
	}
	if reply.Kind == '-' {
		return nil, errors.New(reply.Text)
	}
	return plain(reply), nil
}

func plain(r resp.Reply) any {
	switch {
	case r.Null:
		return nil
	case r.Kind == ':':
		n, _ := strconv.ParseInt(r.Text, 10, 64) // the server wrote it
		return n
	case r.IsAggregate():
		items := make([]any, len(r.Items))
		for i, item := range r.Items {
			items[i] = plain(item)
		}
		return items
	}
	return r.Text
}

// Fail makes commands, such as "SETBIT" or "XGROUP CREATE", answer with an error
// instead of running, until restore is called. With none named, all do. The
// reply should start with an error code: "LOADING Redis is loading". After
// MULTI, such a failure aborts the transaction.
func (s *Server) Fail(reply string, commands ...string) (restore func(), err error) {
	restore, err = s.core().Fail(reply, commands)
	if err != nil {
		err = fmt.Errorf("redistest: %w", err)
	}
	return restore, err
}

// EnablePolygons makes GEOSEARCH and GEOSEARCHSTORE take Valkey's BYPOLYGON.
// Redis refuses that option, so by default the fake does too.
func (s *Server) EnablePolygons() {
	core := s.core()
	core.Step(func() { core.Polygons = true })
}

// EnableCluster makes s the one node of a cluster, which holds every slot.
// Cluster clients accept it, and as on any cluster, a command or transaction
// whose keys lie in several slots gets CROSSSLOT. Call it before clients connect.
func (s *Server) EnableCluster() {
	core := s.core()
	core.Step(func() { core.Cluster = true })
}

// RequireAuth makes new connections give a password. An empty one undoes that.
func (s *Server) RequireAuth(password string) { s.RequireUserAuth(session.DefaultUser, password) }

// RequireUserAuth adds a user, who may run every command, and makes new
// connections authenticate. If the default user has no password, it is given one
// that nobody knows.
func (s *Server) RequireUserAuth(user, password string) {
	core := s.core()
	core.Step(func() {
		if current, _ := core.Password(session.DefaultUser); current == "" {
			core.SetPassword(session.DefaultUser, rand.Text())
		}
		core.SetPassword(user, password)
	})
}

// OnCommand has hook called before each command that a client sends, in place of
// any earlier hook; nil removes it. If hook returns an error, its text is the
// reply and the command does not run, as with [Server.Fail].
//
// The hook runs on the connection's goroutine with nothing locked, so it may
// sleep, or call s's methods but for Close, Stop and Restart. It must be safe
// for concurrent use. It does not see what a script calls, or [Server.Do].
func (s *Server) OnCommand(hook func(args []string) error) { s.hook.Store(&hook) }
