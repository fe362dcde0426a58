package redisstore

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/redis/go-redis/v9"
)

// Before go-redis v9.22, a cluster client drops the error of a node's pipeline
// hook, such as a circuit breaker. The node's commands then have no error and a
// zero value, which looks like an answer. The only difference is that nothing
// has called their SetErr, so each is sent inside a watchedCmd.

var errNoReply = errors.New("no reply, and no error: a hook on the client may have stopped the command")

// A watchedCmd notes whether the client gave its command an outcome.
type watchedCmd struct {
	redis.Cmder
	settled bool
}

func (c *watchedCmd) SetErr(err error) {
	c.settled = true
	c.Cmder.SetErr(err)
}

// execWatched queues b on p and runs it. A command with no outcome is an error.
func execWatched(ctx context.Context, p redis.Pipeliner, b batch) ([]redis.Cmder, error) {
	cmds := commandsOf(ctx, b)
	watched := make([]watchedCmd, len(cmds))
	for i, cmd := range cmds {
		watched[i].Cmder = cmd
		_ = p.Process(ctx, &watched[i]) // it only queues
	}
	if _, err := p.Exec(ctx); err != nil {
		return cmds, err
	}
	for _, cmd := range watched {
		if !cmd.settled {
			return cmds, fmt.Errorf("%s: %w", cmd.Name(), errNoReply)
		}
	}
	return cmds, nil
}

// commandsOf returns the commands that b queues, unsent. A pipeline shows them
// only from Exec, so this one belongs to a client that sends nothing.
func commandsOf(ctx context.Context, b batch) []redis.Cmder {
	p := silentClient().Pipeline()
	b(p)
	cmds, _ := p.Exec(ctx) // the hook returns nil
	return cmds
}

var silentClient = sync.OnceValue(func() *redis.Client {
	client := redis.NewClient(&redis.Options{})
	client.AddHook(sendNothing{})
	_ = client.Close() // so it holds nothing, and can never dial
	return client
})

// sendNothing is a hook that ends every pipeline at once.
type sendNothing struct{}

func (sendNothing) DialHook(next redis.DialHook) redis.DialHook          { return next }
func (sendNothing) ProcessHook(next redis.ProcessHook) redis.ProcessHook { return next }

func (sendNothing) ProcessPipelineHook(redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(context.Context, []redis.Cmder) error { return nil }
}
