package redistest

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/footfall/footfall/redistest/internal/resp"
	"github.com/footfall/footfall/redistest/internal/session"
)

// ErrCommand reports that [Server.Do] was given no command or one that it cannot
// run, or [Server.Fail] the name of one that the server does not have.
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

// Advance moves the server's clock on by d. Before it returns, the keys and hash
// fields with a TTL of d or less expire, and blocked reads are d nearer their
// timeouts.
func (s *Server) Advance(d time.Duration) { s.core().Advance(d) }

// needConnection is the commands that change what a connection receives.
var needConnection = strings.Fields("hello quit subscribe psubscribe ssubscribe client|reply client|tracking")

// Do runs one command, to set up or inspect a test. It never blocks, and no
// password, hook or failure applies to it. It stops a script that runs past
// busy-reply-threshold, by default five seconds.
//
// All calls share one connection, which starts in database 0, so SELECT, WATCH and
// MULTI hold for later calls. A command that needs a real connection, such as
// SUBSCRIBE or HELLO, gives [ErrCommand].
//
// The result is as in RESP2: a string, an int64, a []any of results, or nil. An
// error reply is returned as an error with Redis's text.
func (s *Server) Do(args ...string) (any, error) {
	if len(args) == 0 {
		return nil, fmt.Errorf("redistest: %w: Do was given no arguments", ErrCommand)
	}
	if s.network().Closed() {
		return nil, ErrClosed
	}
	var reply resp.Reply
	var err error
	core := s.core()
	core.Step(func() {
		if spec, _ := core.Resolve(args); spec != nil && slices.Contains(needConnection, spec.Name) {
			err = fmt.Errorf("redistest: %w for Do: %q needs a connection from Dial", ErrCommand, args)
			return
		}
		reply = s.own.Ask(args...)
	})
	switch {
	case err != nil:
		return nil, err
	case reply.Kind == '-':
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

// RequireUserAuth adds a user, who may run every command. An empty password
// removes the user. While there is any user, new connections must authenticate.
func (s *Server) RequireUserAuth(user, password string) {
	core := s.core()
	core.Step(func() { core.SetPassword(user, password) })
}
