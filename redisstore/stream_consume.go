package redisstore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/internal/bridge"
	"github.com/footfall/footfall/internal/streamcore/consume"
	"github.com/footfall/footfall/stream"
)

// Consume runs c as [stream.Group.Consume] does, in the named group. It holds
// one of the client's connections while it waits, and can take half a second to
// notice that ctx has ended.
//
// A fault on its first trip to the server is returned, so that a wrong address
// shows. From then on it outlasts lost connections, restarts and failovers,
// trying again until ctx ends. Entries whose delivery was lost on the way come
// again after ClaimAfter. What does end it is a refusal that will not pass, such
// as [stream.ErrNoGroup] or [ErrWrongType], and [stream.ErrClosed] once the
// client is closed.
//
// If the group is missing just after a call has failed, Consume creates it anew.
// If no call failed, as when a server restarts empty while Handle runs, the group
// looks destroyed. Calling Consume again then creates it.
//
// c.RemoveIdleAfter needs EVAL.
func (s *Stream) Consume(ctx context.Context, group string, c stream.Consumer) error {
	config, err := bridge.Into[*stream.Stream]().Config(c)
	if err != nil {
		return wrap(err)
	}
	err = consume.Run(ctx, &groupMember{stream: s, group: group, name: c.Name}, config)
	switch {
	case errors.Is(err, ctx.Err()):
		return ctx.Err()
	case refusedWith(err, "NOGROUP"):
		err = fmt.Errorf("%w %.100q: %w", stream.ErrNoGroup, group, err)
	case errors.Is(err, redis.ErrClosed):
		err = fmt.Errorf("%w: %w", stream.ErrClosed, err)
	}
	return wrap(err)
}

// The pause before trying again doubles from the one to the other.
const (
	firstRetryPause = 10 * time.Millisecond
	lastRetryPause  = time.Second
)

// retry calls try until it succeeds, ctx ends or the server refuses for good.
func (m *groupMember) retry(ctx context.Context, try func() error) error {
	for pause := firstRetryPause; ; pause = min(2*pause, lastRetryPause) {
		err := try()
		if refusedWith(err, "UNBLOCKED the stream key") {
			// Redis 7.0 says this both of a key that has moved and of one that was
			// deleted. The next try tells which.
			continue
		}
		if m.faulted && refusedWith(err, "NOGROUP") {
			err = m.create(ctx, m.restart)
			if err == nil {
				continue
			}
		}
		if err == nil || !m.mayPass(err) {
			return err
		}
		m.faulted = true
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

// passingRefusals start the replies of a server that is starting, busy or full,
// or whose place another is taking.
var passingRefusals = []string{
	"LOADING", "BUSY ", "OOM", "MISCONF", "NOREPLICAS", "ERR max number of clients",
	"READONLY", "MASTERDOWN", "UNBLOCKED force", "CLUSTERDOWN", "TRYAGAIN", "EXECABORT",
}

// mayPass reports whether the same command could succeed later.
func (m *groupMember) mayPass(err error) bool {
	switch {
	case errors.Is(err, redis.ErrClosed):
		return false
	case !refused(err):
		return true
	case refusedWith(err, "MOVED "), refusedWith(err, "ASK "):
		return !m.stream.db.oneNode // a plain client will never follow
	}
	return slices.ContainsFunc(passingRefusals, func(prefix string) bool { return refusedWith(err, prefix) })
}

// longestBlock is how long one read may wait on the server. go-redis does not
// interrupt a read when its context ends, and for a raw command it does not
// extend the client's timeout.
func (m *groupMember) longestBlock() time.Duration {
	const longest = 500 * time.Millisecond
	var timeout time.Duration
	switch client := m.stream.db.client.(type) {
	case *redis.Client:
		timeout = client.Options().ReadTimeout
	case *redis.ClusterClient:
		timeout = client.Options().ReadTimeout
	}
	if timeout <= 0 {
		return longest
	}
	return min(longest, timeout/4)
}
