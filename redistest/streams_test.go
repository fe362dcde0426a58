package redistest_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/internal/testkit/realredis"
	"github.com/footfall/footfall/redistest"
	"github.com/footfall/footfall/redistest/internal/resp"
)

var _ = addFamily(family{
	loosenesses: []looseness{{"clockReading", "XREADGROUP", clockReading(clockSkew, 1e12)}},
	adjust: func(_ *generator, args []string) bool {
		i := slices.Index(args, "CLAIM")
		if i < 0 || i+1 == len(args) {
			return true
		}
		minIdle, _ := resp.ParseInt(args[i+1])
		return minIdle <= 0 || minIdle >= 1e6 // or else the clock would decide
	},
})

// The stream's last ID is far in the future. So automatic IDs do not depend on
// the clock, and no add is forgotten for its age.
func TestIdempotentAddsMatchRedis(t *testing.T) {
	const future int64 = 9_000_000_000_000
	theirs, rng := realredis.Redis(t), rand.New(rand.NewPCG(1, 1))
	ours := redis.NewClient(&redis.Options{Dialer: redistest.Start(t).Dial, ReadTimeout: -1})
	defer ours.Close()
	both := func(args ...any) {
		t.Helper()
		got, want := ours.Do(t.Context(), args...), theirs.Do(t.Context(), args...)
		for _, cmd := range []*redis.Cmd{got, want} {
			if info, ok := cmd.Val().(map[any]any); ok {
				delete(info, "radix-tree-nodes")
				delete(info, "radix-tree-keys")
			}
		}
		if fmt.Sprint(got.Result()) != fmt.Sprint(want.Result()) {
			t.Fatalf("got %v\nwant %v", got, want)
		}
	}
	word := func() string { return []string{"a", "b", "c", "ab", "a", "b", ""}[rng.IntN(7)] }
	both("XADD", "s", future, "k", "v")
	for step := range 600 {
		switch n := rng.IntN(20); {
		case n < 7:
			both("XADD", "s", "IDMP", word(), word(), "MAXLEN", 30, "*", "k", "v")
		case n < 14:
			both("XADD", "s", "IDMPAUTO", "a", "*", word(), "1", word(), "2")
		case n < 17:
			both("XIDMPRECORD", []string{"s", "s", "none"}[n%3], word(), word(), fmt.Sprint(future, "-", rng.IntN(step/2+1)))
		case n < 18:
			both("XCFGSET", "s", "IDMP-MAXSIZE", 2+rng.IntN(2))
		case n < 19:
			both("COPY", "s", "copy", "REPLACE")
			both("XINFO", "STREAM", "copy")
		default:
			// Each restores the other's dump.
			ourDump, theirDump := ours.Dump(t.Context(), "s").Val(), theirs.Dump(t.Context(), "s").Val()
			err := errors.Join(ours.RestoreReplace(t.Context(), "copy", 0, theirDump).Err(), theirs.RestoreReplace(t.Context(), "copy", 0, ourDump).Err())
			if err != nil {
				t.Fatal(err)
			}
			both("XADD", "copy", "IDMP", "b", "a", "*", "k", "v")
			both("XINFO", "STREAM", "copy")
		}
		both("XINFO", "STREAM", "s")
	}
}

func TestIdempotentAddIsForgottenInTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		srv := redistest.Start(t)
		add := func() any {
			id, err := srv.Do(split("XADD s IDMP p i * k v")...)
			if err != nil {
				t.Fatal(err)
			}
			return id
		}
		first := add()
		time.Sleep(99 * time.Second)
		repeat := add()
		time.Sleep(2 * time.Second)
		if late := add(); repeat != first || late == first {
			t.Errorf("the add gave %v, then %v after 99 s and %v after 101 s", first, repeat, late)
		}
	})
}

func TestBlockedClaimIsAnswered(t *testing.T) {
	for command, after := range map[string]time.Duration{"XNACK s g FAIL IDS 1 1": time.Second, "PING": 5 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			srv, start := redistest.Start(t), time.Now()
			client := redis.NewClient(&redis.Options{Dialer: srv.Dial, ReadTimeout: -1})
			defer client.Close()
			do := func(command string) {
				if _, err := srv.Do(split(command)...); err != nil {
					t.Error(err)
				}
			}
			do("XADD s 1 k v")
			do("XGROUP CREATE s g 0")
			do("XREADGROUP GROUP g a STREAMS s >")
			time.AfterFunc(time.Second, func() { do(command) })
			err := client.Do(t.Context(), "XREADGROUP", "GROUP", "g", "b", "CLAIM", 5000, "BLOCK", 60_000, "STREAMS", "s", ">").Err()
			if err != nil || time.Since(start) != after {
				t.Errorf("with %s, the read returned %v after %v, want %v", command, err, time.Since(start), after)
			}
		})
	}
}
