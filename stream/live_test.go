package stream

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/internal/testkit/realredis"
)

func TestHistoriesMatchRedis(t *testing.T) {
	client := realredis.Redis(t)
	for seed := range uint64(8) {
		h, pipe := newHistory(seed, new(Stream)), client.Pipeline()
		h.forRedis = true
		pipe.Del(t.Context(), "s")
		pipe.Do(t.Context(), "XGROUP", "CREATE", "s", "key", 0, "MKSTREAM")
		pipe.Do(t.Context(), "XGROUP", "DESTROY", "s", "key")
		var calls []call
		var cmds []*redis.Cmd
		send := func(c call) {
			args := convert(c.args, func(arg any) any { return fmt.Sprint(arg) })
			calls, cmds = append(calls, c), append(cmds, pipe.Do(t.Context(), args...))
		}
		for i := range 500 {
			if seed%4 == 0 && i%100 == 0 { // to span several nodes
				for range 150 {
					send(h.add())
				}
			}
			send(h.next())
			send(call{args: []any{"XINFO", "STREAM", "s", "FULL", "COUNT", 5}, reply: fullReply(h.s)})
		}
		send(call{args: []any{"XRANGE", "s", "-", "+"}, reply: convert(h.s.Read(ID{}, 0), entryReply)})
		_, _ = pipe.Exec(t.Context()) // each command's error is checked below

		for i, c := range calls {
			reply, err := cmds[i].Result()
			if want := errorOf(err); !errors.Is(c.err, want) {
				t.Fatalf("seed %d, %.40q: got error %v, want %v", seed, cmds[i].Args(), c.err, err)
			} else if want != nil {
				continue
			}
			if got, want := fmt.Sprint(c.reply), fmt.Sprint(reshape(c.args, reply)); got != want {
				t.Fatalf("seed %d, %.40q after %.40q:\n got %q\nwant %q", seed, cmds[i].Args(), cmds[max(i-1, 0)].Args(), got, want)
			}
		}
	}
}

// errorOf returns our error for one of Redis's.
func errorOf(err error) error {
	if err == nil || errors.Is(err, redis.Nil) {
		return nil
	}
	for text, ours := range map[string]error{
		"NOGROUP": ErrNoGroup, "BUSYGROUP": ErrGroupExists, "greater than 0-0": ErrID,
		"XADD is equal or smaller": ErrOrder, "ID specified in XSETID is smaller": ErrOrder, "entries_added": ErrOption,
	} {
		if strings.Contains(err.Error(), text) {
			return ours
		}
	}
	return err
}

// fullReply is our side of XINFO STREAM FULL COUNT 5, as reshape leaves it.
func fullReply(s *Stream) any {
	optional := func(n *int64) any {
		if n == nil {
			return nil
		}
		return *n
	}
	info := s.Info()
	groups := convert(info.Groups, func(g GroupInfo) any {
		pending := convert(ok(s.Group(g.Name).Pending(PendingQuery{Count: 5})), pendingReply)
		consumers := convert(g.Consumers, func(c ConsumerInfo) any { return []any{c.Name, c.Pending, c.Active.IsZero()} })
		return []any{g.Name, g.LastID, optional(g.EntriesRead), optional(g.Lag), g.Pending, pending, consumers}
	})
	return []any{info.Len, info.First.ID, info.LastID, info.MaxDeletedID, info.EntriesAdded, groups}
}

// reshape drops what a reply has beyond ours, and turns its times into whether
// they are long ago.
func reshape(args []any, reply any) any {
	switch args[0] {
	case "XREAD", "XREADGROUP":
		if reply == nil {
			return []any{}
		}
		return reply.(map[any]any)["s"]
	case "XPENDING":
		for _, p := range reply.([]any) {
			p.([]any)[2] = p.([]any)[2].(int64) > minIdle.Milliseconds()
		}
	case "XINFO":
		info := reply.(map[any]any)
		groups := convert(info["groups"].([]any), func(v any) any {
			g := v.(map[any]any)
			for _, p := range g["pending"].([]any) {
				p.([]any)[2] = time.Since(time.UnixMilli(p.([]any)[2].(int64))) > minIdle
			}
			consumers := convert(g["consumers"].([]any), func(v any) any {
				c := v.(map[any]any)
				return []any{c["name"], c["pel-count"], c["active-time"] == int64(-1)}
			})
			return []any{g["name"], g["last-delivered-id"], g["entries-read"], g["lag"], g["pel-count"], g["pending"], consumers}
		})
		return []any{
			info["length"], info["recorded-first-entry-id"], info["last-generated-id"],
			info["max-deleted-entry-id"], info["entries-added"], groups,
		}
	}
	return reply
}
