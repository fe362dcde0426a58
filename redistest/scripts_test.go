package redistest_test

import (
	"crypto/sha1"
	"fmt"
	"slices"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/redistest"
)

const unlockScript = "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0"

var drawnScripts = []string{
	unlockScript,
	"return {KEYS, ARGV, redis.call('TYPE', KEYS[1])}",
	"return redis.call('INCRBY', KEYS[1], tonumber(ARGV[1]))",
	"return {redis.pcall('APPEND', KEYS[1], ARGV[1]), redis.pcall('GET', KEYS[1])}",
	"return redis.call('XRANGE', KEYS[1], '-', '+', 'COUNT', 2)",
	"redis.setresp(3) return {redis.call('ZRANK', KEYS[1], ARGV[1]), #ARGV == 0}",
	"#!lua flags=no-writes\nreturn redis.call('STRLEN', KEYS[1])",
	"#!lua\nreturn redis.call('SETNX', KEYS[1], cjson.encode(ARGV))",
}

var _ = addFamily(family{
	pools: map[string][]string{
		"$script": drawnScripts,
		"$sha":    digests(drawnScripts),
		"$library": {
			"#!lua name=one\nredis.register_function('put', function(k, a) return redis.call('SET', k[1], a[1]) end)",
			"#!lua name=two\nredis.register_function('put', function() return 2 end)",
			"#!lua name=two\nredis.register_function{function_name = 'kind', flags = {'no-writes'}, " +
				"callback = function(k) return redis.call('TYPE', k[1]) end}",
		},
	},
	adjust: func(_ *generator, args []string) bool {
		switch {
		case len(args) < 2:
		case args[0] == "FUNCTION" && slices.Contains(args, "a\r\nb"):
			return false // Redis quotes it in an error, line break and all
		case args[0] == "FUNCTION" && args[1] == "LIST":
			return slices.Index(args, "LIBRARYNAME") == 2 // libraries come in no order
		case args[0] == "EVAL" || args[0] == "EVAL_RO":
			return slices.Contains(drawnScripts, args[1]) // a syntax error has other words
		case args[0] == "SCRIPT" && args[1] == "LOAD":
			return slices.Contains(drawnScripts, args[len(args)-1])
		}
		return true
	},
})

func digests(scripts []string) (shas []string) {
	for _, script := range scripts {
		shas = append(shas, fmt.Sprintf("%x", sha1.Sum([]byte(script))))
	}
	return shas
}

func BenchmarkLockEvalSHA(b *testing.B) {
	client := redis.NewClient(&redis.Options{Dialer: redistest.Start(b).Dial})
	defer client.Close()
	sha := client.ScriptLoad(b.Context(), unlockScript).Val()
	client.Set(b.Context(), "lock", "theirs", 0)
	b.ReportAllocs()
	for b.Loop() {
		if err := client.EvalSha(b.Context(), sha, []string{"lock"}, "mine").Err(); err != nil {
			b.Fatal(err)
		}
	}
}
