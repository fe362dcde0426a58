package redisstore

import (
	"log/slog"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/home"
	"github.com/footfall/footfall/redisstore/internal/layout"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// Errors to match with [errors.Is]. They are package footfall's of the same names. Bad input
// gets the error that it would in memory, and a fault wraps the client's error.
var (
	ErrConfig    = engine.ErrConfig
	ErrWrongType = engine.ErrWrongType // a key holds another kind of value
)

// Config names the keys of the jobs. The zero Config gives the names shown
// below, in which "%", "{" and "}" in a user, scope or page become "%25", "%7B"
// and "%7D", and the empty name becomes "%". So no name can reach another's
// key, and one name's keys share a cluster slot.
//
// To keep an app's existing keys, set a pattern, such as
// "sign:user:<name>:<yyyy><mm>". It must have the fields of the default, each
// once. The rest is plain text, and the name is not escaped.
//
// For keys that no pattern can describe, set a function instead. It gets the
// name unescaped, must be safe for concurrent use, and must give each bucket a
// key of its own. A function cannot be read backwards, so the calls that must
// find its keys return [errors.ErrUnsupported]: rankings, copies out of Redis,
// and forgetting a page or a scope's user.
type Config struct {
	// Prefix goes before each default key, and every key of a Sub. It may not contain
	// braces. Outside a Sub, keys that the caller names are used as they are.
	Prefix string

	StreakKey     func(user string, month civil.Date) string // gets the month's first day
	AttendanceKey func(scope string, day civil.Date) string
	VisitorsKey   func(page string, day civil.Date) string
	TotalKey      func(page string) string

	StreakPattern     string // streak:{<name>}:<yyyy><mm>
	AttendancePattern string // attend:{<name>}:<yyyy><mm><dd>
	VisitorsPattern   string // uv:{<name>}:<yyyy><mm><dd>
	TotalPattern      string // uv:{<name>}:total

	// KeepTTL leaves the expiry of a key that exists as it is, for an app that
	// sets its own. Without it a write puts the expiry off to what KeepDays asks
	// for, and so removes it if KeepDays is zero. With it, visits do not put off
	// the expiry of a page's total either.
	KeepTTL bool

	// Logger gets what no call returns, such as a handler's error. Nil is [slog.Default].
	Logger *slog.Logger
}

// New returns a DB that works through client, or [ErrConfig]. It sends nothing,
// and the client stays the caller's to close. A cluster needs a cluster client.
//
// A [redis.Ring] is refused. It sends a failed shard's keys to another, where
// they would read as empty.
func New(client redis.UniversalClient, c Config) (*footfall.DB, error) {
	link, err := wire.New(client, c.Prefix)
	if err != nil {
		return nil, engine.Wrap("redisstore", err)
	}
	keys, err := layout.New(c.layout())
	if err != nil {
		return nil, engine.Wrap("redisstore", err)
	}
	return (*footfall.DB)(home.NewDB(&server{link, keys, c.KeepTTL, c.Logger}, "")), nil
}

func (c Config) layout() layout.Config {
	total := layout.Choice{Pattern: c.TotalPattern}
	if c.TotalKey != nil {
		total.Key = func(page string, _ civil.Date) string { return c.TotalKey(page) }
	}
	return layout.Config{
		Prefix:     c.Prefix,
		Streak:     layout.Choice{Pattern: c.StreakPattern, Key: c.StreakKey},
		Attendance: layout.Choice{Pattern: c.AttendancePattern, Key: c.AttendanceKey},
		Visitors:   layout.Choice{Pattern: c.VisitorsPattern, Key: c.VisitorsKey},
		Total:      total,
	}
}
