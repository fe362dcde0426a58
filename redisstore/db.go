package redisstore

import (
	"fmt"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/civil"
)

// Config names the keys of the stores. The zero Config gives the names shown
// below, in which "%", "{" and "}" in a user, scope or page become "%25", "%7B"
// and "%7D", and the empty name becomes "%". So no name can reach another's
// key, and one name's keys share a cluster slot.
//
// To keep an app's existing keys, set a function. It gets the name unescaped,
// must be safe for concurrent use, and must give each bucket a key of its own.
type Config struct {
	// Prefix goes before each default name, and the name of each temporary key.
	// It may not contain braces. Keys that the caller names are used as they are.
	Prefix string

	StreakKey     func(user string, month civil.Date) string // streak:{user}:202401; gets the month's first day
	AttendanceKey func(scope string, day civil.Date) string  // attend:{scope}:20240131
	VisitorsKey   func(page string, day civil.Date) string   // uv:{page}:20240131
	TotalKey      func(page string) string                   // uv:{page}:total
}

// A DB is one server or one cluster. Make one with [New]. It is safe for
// concurrent use, as is everything that it returns.
type DB struct {
	client  redis.UniversalClient
	keys    Config
	oneNode bool // any keys may share a command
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
	return &DB{client, c.withDefaults(), oneNode}, nil
}
