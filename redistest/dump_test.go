package redistest_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/footfall/footfall/internal/testkit/realredis"
	"github.com/footfall/footfall/redistest"
)

// Each value goes from Redis to the fake and back, and must read the same in all
// three places. In commands, %k is the key, %n counts, and %v is a value.
func TestDumpAndRestoreWithRedis(t *testing.T) {
	const wholeStream = "XINFO STREAM %k FULL COUNT 0"
	cases := []struct{ each, then, show string }{
		{"APPEND %k %v", "", "GET %k"},
		{"PFADD %k %v", "", "PFCOUNT %k"},
		{"RPUSH %k %v", "", "LRANGE %k 0 -1"},
		{"SADD %k %v", "", "SMEMBERS %k"},
		{"SADD %k %n", "SADD %k -5000000000", "SMEMBERS %k"},
		{"ZADD %k %n.25 %v", "ZADD %k -inf least", "ZRANGE %k 0 -1 WITHSCORES"},
		{"HSET %k f%n %v", "", "HGETALL %k"},
		{"HSET %k f%n %v", "HPEXPIREAT %k 4102444800123 FIELDS 1 f1; HEXPIREAT %k 4102444801 FIELDS 1 f2", "HPEXPIRETIME %k FIELDS 3 f1 f2 f3"},
		{"XADD %k %n-1 f %v; XADD %k %n-2 g%n %v h %n", "XDEL %k 2-1; XTRIM %k MINID 1-2", wholeStream},
		{"XADD %k %n-1 f %v", "XTRIM %k MAXLEN 0", wholeStream},
		{
			"XADD %k %n-1 f %v",
			"XGROUP CREATE %k a 0; XGROUP CREATE %k b $; XREADGROUP GROUP a ann COUNT 2 STREAMS %k >; " +
				"XREADGROUP GROUP a bo STREAMS %k >; XGROUP CREATECONSUMER %k b cy; XDEL %k 1-1",
			wholeStream,
		},
	}
	redis, fake := dialTCP(t, realredis.Redis(t).Options().Addr), dialFake(t, redistest.Start(t))
	do := func(w *wire, commands, key string, n int) (items []string) {
		values := []string{strconv.Itoa(n), strconv.Itoa(-n * n * n * n), fmt.Sprint("v", n), strings.Repeat("ab", n)}
		for command := range strings.SplitSeq(commands, "; ") {
			args := split(strings.NewReplacer("%k", key, "%n", values[0], "%v", values[n%len(values)]).Replace(command))
			reply := w.do(args...)
			if reply.Kind == '-' {
				t.Fatalf("%.80q: %v", args, reply)
			}
			items = []string{radixTree.ReplaceAllString(reply.String(), "")}
			if args[0] == "SMEMBERS" || args[0] == "HGETALL" {
				items = sorted(reply)
			}
		}
		return items
	}
	for _, c := range cases {
		for _, size := range []int{4, 600} { // either side of Redis's changes of encoding
			redis.do("FLUSHALL")
			for n := range size {
				do(redis, c.each, "source", n+1)
			}
			if c.then != "" {
				do(redis, c.then, "source", 0)
			}
			want := do(redis, c.show, "source", 0)
			from, key := redis, "source"
			for _, to := range []*wire{fake, redis} {
				to.send("RESTORE", "copy", "0", from.do("DUMP", key).Text, "REPLACE")
				to.receive(`+"OK"`)
				if got := do(to, c.show, "copy", 0); !slices.Equal(got, want) {
					t.Errorf("%d of %q:\n got %.500s\nwant %.500s", size, c.each, got, want)
				}
				from, key = to, "copy"
			}
		}
	}
}

// radixTree matches the figures of a stream that depend on how it is stored.
var radixTree = regexp.MustCompile(`"radix-tree-\w+" :\d+`)

func TestFunctionsTravelWithRedis(t *testing.T) {
	redis, fake := dialTCP(t, realredis.Redis(t).Options().Addr), dialFake(t, redistest.Start(t))
	redis.expect(`FUNCTION LOAD "#!lua name=a\nredis.register_function('f', function() return 'aaaaaaaaaaaaaaaaaaaaaaaa' end)"`, `$"a"`)
	for _, trip := range [][2]*wire{{redis, fake}, {fake, redis}} {
		from, to := trip[0], trip[1]
		payload := from.do("FUNCTION", "DUMP").Text
		to.send("FUNCTION", "RESTORE", payload, "FLUSH")
		to.receive(`+"OK"`)
		to.send("FUNCTION", "RESTORE", payload)
		to.receive(`-"ERR Library a already exists"`)
		to.expect("FCALL f 0", `$"aaaaaaaaaaaaaaaaaaaaaaaa"`)
	}
}

func TestRandomKeyReachesEveryKey(t *testing.T) {
	w := dialFake(t, redistest.Start(t))
	w.expect("RANDOMKEY", "$nil")
	w.expect("MSET a 1 b 2 c 3", `+"OK"`)
	seen := map[string]bool{}
	for range 200 {
		seen[w.do("RANDOMKEY").Text] = true
	}
	if len(seen) != 3 || !seen["a"] || !seen["b"] || !seen["c"] {
		t.Errorf("got %v, want a, b and c", seen)
	}
}
