package redisstore

import (
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/civil"
)

// Config names the keys of the stores. The zero Config gives the names shown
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
	// Prefix goes before each default name, and the name of each temporary key.
	// It may not contain braces. Keys that the caller names are used as they are.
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
}

// A DB is one server or one cluster. Make one with [New]. It is safe for
// concurrent use, as is everything that it returns.
type DB struct {
	client redis.UniversalClient
	pinned *redis.Tx // if not nil, the one connection that every command takes
	keys   Config    // with a function for every key
	layout layout

	oneNode         bool         // the client is of one server, where any keys may share a command
	hasSlots        *atomic.Bool // unless that server has turned out to be a cluster of one shard
	prefersReplicas bool         // the client may send reads to a replica
}

// New returns a DB that works through client, or [ErrConfig]. It sends nothing,
// and the client stays the caller's to close. A cluster needs a cluster client.
//
// A [redis.Ring] is refused. It sends a failed shard's keys to another, where
// they would read as empty.
func New(client redis.UniversalClient, c Config) (*DB, error) {
	node, oneNode := client.(*redis.Client)
	cluster, isCluster := client.(*redis.ClusterClient)
	_, isRing := client.(*redis.Ring)
	switch {
	case client == nil, oneNode && node == nil, isCluster && cluster == nil:
		return nil, fmt.Errorf("redisstore: %w: the client is nil", ErrConfig)
	case isRing:
		return nil, fmt.Errorf("redisstore: %w: a Ring reads a failed shard's keys as empty", ErrConfig)
	case strings.ContainsAny(c.Prefix, "{}"):
		return nil, fmt.Errorf("redisstore: %w: Prefix %q may not contain braces", ErrConfig, c.Prefix)
	}
	db, err := newDB(c)
	if err != nil {
		return nil, wrap(err)
	}
	db.client, db.oneNode = client, oneNode
	db.prefersReplicas = !oneNode && (!isCluster || cluster.Options().ReadOnly) // an app's wrapper may hold any client
	return db, nil
}

// newDB returns a DB with no client.
func newDB(c Config) (*DB, error) {
	l, err := newLayout(c)
	return &DB{keys: l.keys(c), layout: l, hasSlots: new(atomic.Bool)}, err
}

var errNoClient = fmt.Errorf("%w: a DB must come from New", ErrConfig)

// check returns an error for a nil or zero DB.
func (db *DB) check() error {
	if db == nil || db.client == nil {
		return errNoClient
	}
	return nil
}

// withKeys returns db. For a nil or zero DB it returns one that can name keys,
// so that a call gets as far as its first command, which fails.
func (db *DB) withKeys() *DB {
	if db.check() != nil {
		db, _ = newDB(Config{}) // the zero Config is valid
	}
	return db
}
