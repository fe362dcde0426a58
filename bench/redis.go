package main

import (
	"context"
	"iter"
	"regexp"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/internal/testkit/redisproc"
)

// A server is a real Redis, and a client of it.
type server struct {
	*redis.Client
	ctx     context.Context
	process *redisproc.Server
}

func startRedis(ctx context.Context, args ...string) (*server, error) {
	process, err := redisproc.Start(ctx, redisproc.Redis, args...)
	if err != nil {
		return nil, err
	}
	client := redis.NewClient(&redis.Options{Addr: process.Addr, ReadTimeout: 5 * time.Minute, PoolSize: writers})
	return &server{client, ctx, process}, nil
}

func (s *server) stop() {
	_ = s.Close() // the server is about to go
	s.process.Stop()
}

// do runs a command. Without a Redis it does nothing, which spares set-up code
// from asking.
func (s *server) do(args ...any) {
	if s != nil {
		check(s.Do(s.ctx, args...).Err())
	}
}

func (s *server) doEach(commands [][]any) {
	for _, args := range commands {
		s.do(args...)
	}
}

// pipeline sends commands 100 at a time. That keeps Redis's caches warm, which
// lowers its server-side time.
func (s *server) pipeline(commands iter.Seq[[]any]) {
	if s == nil {
		return
	}
	const batchSize = 100
	p := s.Pipeline()
	for args := range commands {
		p.Do(s.ctx, args...)
		if p.Len() == batchSize {
			must(p.Exec(s.ctx))
		}
	}
	must(p.Exec(s.ctx))
}

func (s *server) number(args ...any) int64 { return must(s.Do(s.ctx, args...).Int64()) }

// bytesOf returns Redis's own account of a key's memory.
func (s *server) bytesOf(key string) float64 {
	return float64(s.number("MEMORY", "USAGE", key, "SAMPLES", 0))
}

// info returns the group that pattern finds in a section of INFO, or "".
func (s *server) info(section, pattern string) string {
	if m := regexp.MustCompile(pattern).FindStringSubmatch(must(s.Info(s.ctx, section).Result())); m != nil {
		return m[1]
	}
	return ""
}

func (s *server) version() string { return s.info("server", `redis_version:(\S+)`) }

// spent returns how long Redis has spent inside some commands, by its own
// clock. That leaves out reading requests and sending replies.
func (s *server) spent(commands []string) (total time.Duration) {
	for _, name := range commands {
		total += time.Duration(must(strconv.ParseInt(s.info("commandstats", `cmdstat_`+name+`:calls=\d+,usec=(\d+)`), 10, 64)))
	}
	return total * time.Microsecond
}

// command joins a command's first words to the rest of its arguments.
func command[T any](rest []T, first ...any) []any {
	for _, arg := range rest {
		first = append(first, arg)
	}
	return first
}
