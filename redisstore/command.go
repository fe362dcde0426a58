package redisstore

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"
)

// queue adds a command that was built by hand to p.
func queue(ctx context.Context, p redis.Pipeliner, cmd redis.Cmder) {
	_ = p.Process(ctx, cmd) // it only queues
}

// keyedAt queues a command whose first key is args[keyAt]. Unless it is told, a
// cluster client can take the second word for the key, and pick the wrong node.
func keyedAt(ctx context.Context, p redis.Pipeliner, keyAt int8, args ...any) *redis.Cmd {
	cmd := redis.NewCmd(ctx, args...)
	cmd.SetFirstKeyPos(keyAt)
	queue(ctx, p, cmd)
	return cmd
}

// subcommand queues a command like XINFO STREAM, whose key comes third.
func subcommand(ctx context.Context, p redis.Pipeliner, args ...any) *redis.Cmd {
	return keyedAt(ctx, p, 2, args...)
}

// script returns the command that runs some Lua.
func script(ctx context.Context, source string, keys []string, args ...any) *redis.Cmd {
	words := []any{"eval", source, len(keys)}
	for _, key := range keys {
		words = append(words, key)
	}
	return redis.NewCmd(ctx, append(words, args...)...)
}

// keyOf returns the first key of one of our commands.
func keyOf(cmd redis.Cmder) string {
	args, at := cmd.Args(), 1
	switch cmd.Name() {
	case "bitop", "xgroup", "xinfo":
		at = 2
	case "eval":
		at = 3
	case "xreadgroup":
		at = len(args) - 2
	}
	if len(args) > at {
		return fmt.Sprint(args[at])
	}
	return ""
}
