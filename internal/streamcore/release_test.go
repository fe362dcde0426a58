package streamcore

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/internal/testkit/realredis"
)

// Redis's clock cannot be set, so an entry is either just delivered or long
// idle, and the minimum idle time falls between the two.
func TestReleasingAndReclaimingMatchRedis(t *testing.T) {
	const entries, minIdle = 40, 3_600_000
	client, now := realredis.Redis(t), time.Now().UnixMilli()
	for seed := range uint64(6) {
		rng, s, key := rand.New(rand.NewPCG(seed, 2)), filled(entries), fmt.Sprint("s", seed)
		do := func(args ...any) any {
			reply, err := client.Do(t.Context(), args...).Result()
			if err != nil && !errors.Is(err, redis.Nil) {
				t.Fatal(args, err)
			}
			return reply
		}
		same := func(what string, ours, theirs any) {
			if fmt.Sprint(ours) != fmt.Sprint(theirs) {
				t.Fatalf("seed %d: %s: we say %v; Redis says %v", seed, what, ours, theirs)
			}
		}
		for ms := range entries {
			do("XADD", key, ms+1, "k", "v")
		}
		g := s.CreateGroup("g", ID{}, Unknown)
		do("XGROUP", "CREATE", key, "g", 0)

		for range 120 {
			id, consumer := ID{Ms: 1 + rng.Uint64N(min(g.last.Ms+3, entries+1))}, fmt.Sprint("c", rng.IntN(2))
			switch n := rng.IntN(20); {
			case n < 8:
				o := Nack{Mode: NackMode(rng.IntN(3)), RetryCount: Unknown, Force: n%2 == 0}
				args := []any{"XNACK", key, "g", []string{"SILENT", "FAIL", "FATAL"}[o.Mode], "IDS", 1, id.String()}
				if o.Force {
					args = append(args, "FORCE")
				}
				if n < 2 {
					o.RetryCount, args = 5, append(args, "RETRYCOUNT", 5)
				}
				same("XNACK", g.Nack(id, o), do(args...) == int64(1))
			case n < 12:
				o := NewClaim(0)
				o.Time = now - 2*minIdle + rng.Int64N(2)
				g.Claim(consumer, []ID{id}, o, now)
				do("XCLAIM", key, "g", consumer, 0, id.String(), "TIME", o.Time)
			case n < 14:
				s.Delete(id, KeepRef)
				do("XDEL", key, id.String())
			case n < 15:
				same("XACK", g.Ack(id), do("XACK", key, "g", id.String()) == int64(1))
			default:
				count := 1 + rng.IntN(3)
				at, ok := g.NextClaim(minIdle)
				var ours, theirs []any
				for _, e := range g.ReadClaim(consumer, minIdle, count, false, now) {
					ours = append(ours, e.ID, e.Idle > minIdle, e.Deliveries)
					if e.Idle > minIdle && (!ok || at > now) {
						t.Fatalf("seed %d: %v was claimed, and NextClaim gave %d, %v", seed, e.ID, at, ok)
					}
				}
				reply, _ := do("XREADGROUP", "GROUP", "g", consumer, "COUNT", count, "CLAIM", minIdle, "STREAMS", key, ">").(map[any]any)
				for _, e := range rowsOf(reply[key]) {
					theirs = append(theirs, e[0], e[2].(int64) > minIdle, e[3])
				}
				same("XREADGROUP", ours, theirs)
			}
			var ours, theirs []any
			released := 0
			for _, p := range g.Pending(PendingQuery{End: MaxID}, now) {
				ours = append(ours, p.ID, p.Consumer, p.Released, p.Deliveries)
			}
			for _, p := range rowsOf(do("XPENDING", key, "g", "-", "+", entries)) {
				theirs = append(theirs, p[0], p[1], p[2] == int64(-1), p[3])
				if p[1] == "" {
					released++
				}
			}
			same("XPENDING", ours, theirs)
			same("the number released", g.NumReleased(), released)
		}
		wantNoWeightLeft(t, s)
	}
}

func rowsOf(reply any) (rows [][]any) {
	list, _ := reply.([]any)
	for _, row := range list {
		rows = append(rows, row.([]any))
	}
	return rows
}
