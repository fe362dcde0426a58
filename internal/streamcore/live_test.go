package streamcore

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/footfall/footfall/internal/testkit/realredis"
)

// randomValue covers each cost of Redis's encoding, with strings up to width.
func randomValue(rng *rand.Rand, width int) string {
	switch rng.IntN(6) {
	case 0, 1:
		return strconv.FormatInt(int64(rng.Uint64())>>rng.IntN(64), 10)
	case 2:
		odd := []string{"", "0", "-0", "-", "007", "+1", "1x", "9223372036854775808", "-9223372036854775808"}
		return odd[rng.IntN(len(odd))]
	}
	return strings.Repeat("v", rng.IntN(width))
}

// The other commands are compared with Redis through package stream. This
// covers what only the fake can reach: where nodes end, and "~" with LIMIT.
func TestNodesAndTrimmingMatchRedis(t *testing.T) {
	client := realredis.Redis(t)
	policies := []string{"KEEPREF", "DELREF", "ACKED"}
	for seed := range uint64(8) {
		rng, s, key := rand.New(rand.NewPCG(seed, 1)), new(Stream), fmt.Sprint("s", seed)
		width := []int{4, 40, 200, 5000}[seed%4]
		pipe := client.Pipeline()
		var checks []func()
		do := func(want any, args ...any) {
			cmd := pipe.Do(t.Context(), args...)
			checks = append(checks, func() {
				got, err := cmd.Result()
				if info, ok := got.(map[any]any); ok {
					got = []any{info["length"], info["radix-tree-keys"], info["recorded-first-entry-id"]}
				}
				if err != nil || want != nil && fmt.Sprint(got) != fmt.Sprint(want) {
					t.Fatalf("seed %d: %.20v: Redis says %v, %v; we say %v", seed, args, got, err, want)
				}
			})
		}
		g := s.CreateGroup("g", ID{}, Unknown)
		do("OK", "XGROUP", "CREATE", key, "g", 0, "MKSTREAM")
		someID := func() ID {
			if all := s.Read(ID{}, 1+rng.IntN(250)); all != nil {
				return all[rng.IntN(len(all))].ID
			}
			return ID{}
		}
		for range 150 {
			switch rng.IntN(6) {
			case 0, 1:
				for range rng.IntN(160) {
					id, _ := s.Resolve(NewID{}, int64(s.last.Ms)+int64(rng.IntN(2)<<rng.IntN(20)))
					fields, args := []string{}, []any{"XADD", key, id.String()}
					for i := range 2 + rng.IntN(10)/9 {
						name, value := fmt.Sprint("name", i), randomValue(rng, width)
						fields, args = append(fields, name, value), append(args, name, value)
					}
					s.AppendAsRedis(id, fields)
					do(id, args...)
				}
			case 2:
				count, keepOneIn := 1+rng.IntN(400), 2+rng.IntN(10)
				entries := g.ReadNew("c", count, false, 0)
				if entries != nil {
					do(nil, "XREADGROUP", "GROUP", "g", "c", "COUNT", count, "STREAMS", key, ">")
				}
				for _, e := range entries {
					if rng.IntN(keepOneIn) > 0 && g.Ack(e.ID) {
						do(1, "XACK", key, "g", e.ID.String())
					}
				}
			case 3:
				for _, e := range s.RevRange([]ID{MaxID, someID()}[rng.IntN(2)], ID{}, 1+rng.IntN(20)) {
					do(s.Delete(e.ID, KeepRef), "XDEL", key, e.ID.String())
				}
			default:
				trim := Trim{Policy: []Policy{KeepRef, KeepRef, DelRef, Acked, Acked, Acked}[rng.IntN(6)], Approx: rng.IntN(3) > 0}
				sign := map[bool]string{true: "~", false: "="}[trim.Approx]
				args := []any{"XTRIM", key}
				if rng.IntN(2) == 0 {
					trim.Strategy, trim.MaxLen = ByMaxLen, int64(max(s.Len()-rng.IntN(1+rng.IntN(250)), 0))
					args = append(args, "MAXLEN", sign, trim.MaxLen)
				} else {
					trim.Strategy, trim.MinID = ByMinID, someID()
					args = append(args, "MINID", sign, trim.MinID.String())
				}
				if trim.Approx {
					trim.Limit = int64(rng.IntN(2) * rng.IntN(200))
					args = append(args, "LIMIT", trim.Limit)
				}
				do(s.Trim(trim), append(args, policies[trim.Policy])...)
			}
			if rng.IntN(20) == 0 {
				s = s.Clone()
				g = s.Group("g")
			}
			do([]any{s.Len(), s.Nodes(), s.FirstID()}, "XINFO", "STREAM", key)
		}
		_, _ = pipe.Exec(t.Context()) // each command's error is checked below
		for _, check := range checks {
			check()
		}
	}
}
