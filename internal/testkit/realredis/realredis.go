// Package realredis gives tests a real server to compare answers with. Where the
// server is missing a test is skipped, except with CI=true, when it fails.
package realredis

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/internal/testkit/redisproc"
)

// Start runs any version of program until the test ends.
func Start(t testing.TB, program string, args ...string) *redisproc.Server {
	t.Helper()
	s, err := redisproc.Start(t.Context(), program, args...)
	started(t, program, err)
	t.Cleanup(s.Stop)
	return s
}

// StartCluster runs a cluster of any version of program until the test ends.
func StartCluster(t testing.TB, program string) *redisproc.Cluster {
	t.Helper()
	c, err := redisproc.StartCluster(t.Context(), program)
	started(t, program, err)
	t.Cleanup(c.Stop)
	return c
}

func started(t testing.TB, program string, err error) {
	t.Helper()
	if errors.Is(err, exec.ErrNotFound) {
		missing(t, program+" is not on PATH")
	}
	if err != nil {
		t.Fatal(err)
	}
}

// Redis returns a client of a new Redis 8.8, the version whose answers we
// give. The server's address is in the client's Options.
func Redis(t testing.TB, args ...string) *redis.Client {
	t.Helper()
	return connect(t, redisproc.Redis, "redis_version:8.8.", args)
}

// Valkey is [Redis] for Valkey 9.1.
func Valkey(t testing.TB, args ...string) *redis.Client {
	t.Helper()
	return connect(t, redisproc.Valkey, "valkey_version:9.1.", args)
}

func connect(t testing.TB, program, version string, args []string) *redis.Client {
	t.Helper()
	// No timeouts: the test's own deadline is enough, and a busy machine is slow.
	c := redis.NewClient(&redis.Options{Addr: Start(t, program, args...).Addr, ReadTimeout: -1, WriteTimeout: -1})
	t.Cleanup(func() { _ = c.Close() })
	info, err := c.Info(t.Context(), "server").Result()
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(info, version) {
		missing(t, "the "+program+" on PATH is not "+version+"x")
	}
	return c
}

func missing(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(why)
	}
	t.Skip(why)
}
