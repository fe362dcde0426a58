package redisstore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/testkit/realredis"
	"github.com/footfall/footfall/internal/testkit/redisproc"
	"github.com/footfall/footfall/streak"
)

// These checks are about what a client does with our commands.

// checkCountsOnTheServer counts in many wire.Slots, as a client that misplaces BITOP
// is right by luck in some.
func checkCountsOnTheServer(t *testing.T, b backend) {
	var downloads atomic.Int64
	client := b.clientWith(t, onWrite(func(request []byte) bool {
		downloads.Add(int64(bytes.Count(request, []byte("getrange"))))
		return true
	}, nil))
	ctx, next := t.Context(), day.AddDays(1)
	actives := jobsOn(must(New(client, tagged())), civil.Clock{}, 0).actives
	for i := range 40 {
		scope := fmt.Sprint(i)
		must(actives.Mark(ctx, scope, 1, day))
		must(actives.Mark(ctx, scope, 1, next))
		must(actives.Mark(ctx, scope, 2, next))
		either, both := must(actives.CountAny(ctx, scope, day, next)), must(actives.CountEvery(ctx, scope, day, next))
		if either != 2 || both != 1 {
			t.Errorf("scope %s has %d users on either day and %d on both, want 2 and 1", scope, either, both)
		}
	}
	if n := downloads.Load(); n > 0 {
		t.Errorf("the counts downloaded %d days", n)
	}
}

// A breaker is a hook that, once open, fails each command on a key of ours.
type breaker struct {
	prefix string
	open   atomic.Bool
}

var errBreaker = errors.New("the breaker is open")

func (b *breaker) stops(cmds ...redis.Cmder) bool {
	return b.open.Load() && strings.Contains(fmt.Sprint(cmds), b.prefix)
}

func (*breaker) DialHook(next redis.DialHook) redis.DialHook { return next }

func (b *breaker) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if b.stops(cmd) {
			return errBreaker
		}
		return next(ctx, cmd)
	}
}

func (b *breaker) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		if b.stops(cmds...) {
			return errBreaker
		}
		return next(ctx, cmds)
	}
}

func checkBreaker(t *testing.T, b backend) {
	client, c := b.client(t), tagged()
	hook := &breaker{prefix: c.Prefix}
	if cluster, ok := client.(*redis.ClusterClient); ok {
		cluster.OnNewNode(func(node *redis.Client) { node.AddHook(hook) })
	} else {
		client.AddHook(hook)
	}
	hook.open.Store(true)
	for name, err := range calls(t.Context(), must(New(client, c))) {
		if err == nil {
			t.Errorf("%s succeeded, though nothing was sent", name)
		}
	}
}

// oneShard returns a plain client of a new cluster of one node.
func oneShard(t *testing.T, program string) *redis.Client {
	ctx := t.Context()
	node := nodeOf(t, realredis.Start(t, program, "--cluster-enabled", "yes", "--cluster-announce-ip", "127.0.0.1"))
	must(node.ClusterAddSlotsRange(ctx, 0, 1<<14-1).Result())
	eventually(t, "the cluster is up", func() bool { return strings.Contains(node.ClusterInfo(ctx).Val(), "cluster_state:ok") })
	return node
}

// TestPlainClientOfOneShardCluster has the client that one address gives.
func TestPlainClientOfOneShardCluster(t *testing.T) {
	t.Parallel()
	for _, program := range []string{redisproc.Redis, redisproc.Valkey} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			ctx, node := t.Context(), oneShard(t, program)

			months, days, sketches := new(streak.MemoryStore), new(streak.MemoryAttendanceStore), new(uv.MemoryStore)
			here := jobsOver(atNoon, 0, months, days, sketches)
			for user := range int64(20) {
				wantErr(t, nil, here.visit(ctx, user, day), here.visit(ctx, user, day.AddDays(1)))
			}
			for _, c := range []Config{tagged(), flat()} {
				fresh := func() *footfall.DB { return must(New(node, c)) }
				for range 2 { // the second time, the keys exist
					wantErr(t, nil, months.MergeInto(ctx, fresh().Streaks()),
						days.MergeInto(ctx, fresh().Attendance()), sketches.MergeInto(ctx, fresh().Visitors()))
				}
				wantErr(t, nil, jobsOn(fresh(), atNoon, 0).visit(ctx, 20, day))
				active := must(jobsOn(fresh(), atNoon, 0).actives.CountAny(ctx, "7", day, day.AddDays(1)))
				seen := must(jobsOn(fresh(), atNoon, 0).visitors.Count(ctx, day, day.AddDays(1), "7"))
				if active != 21 || seen != 21 {
					t.Errorf("there are %d actives and %d visitors, want 21", active, seen)
				}
			}
		})
	}
}
