package clients

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	theirs "github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	ours "github.com/footfall/footfall/redistest/miniredis"
)

var seeds = flag.Uint64("seeds", 40, "how many runs of seeded calls go to both miniredises")

// Each line is a method, or a command in capitals, and what its arguments are
// drawn from. A word that draw does not know stands for itself.
var calls = strings.Split(`Set key text
Get key
Incr key int
Incrfloat key float
IncrByFloat key float
Del key
Unlink key
Exists key
Type key
TTL key
Keys
Dump
HSet key text text
HSet key text text text text
HGet key text
HDel key text
HKeys key
HIncr key text int
HIncrBy key text int
HIncrfloat key text float
HIncrByFloat key text float
Lpush key text
Push key text text
RPush key text
Lpop key
Pop key
RPop key
List key
SetAdd key text text
SAdd key text
SRem key text text
Members key
SMembers key
IsMember key text
SIsMember key text
SCard key
ZAdd key float text
ZRem key text
ZScore key text
ZMScore key text text
ZMembers key
SortedSet key
XAdd key id pair
Stream key
PfAdd sketch text text
PfAdd key
PfCount sketch
PfCount key
PfMerge sketch sketch
Type sketch
Get sketch
HSetEX hash ttl text text
HExpire hash text ttl
HPersist hash text
HTTL hash text
HGet hash text
SetTTL key ttl
FastForward ttl
SetTime time
Select db
Copy db key db key
SwapDB db db
SET key text
SET key text EX seconds
EXPIRE key seconds
EXPIREAT key unix
PEXPIRETIME key
PERSIST key
PTTL key
TIME
CommandCount`, "\n")

func draw(r *rand.Rand, kind string) any {
	pick := func(choices ...any) any { return choices[r.IntN(len(choices))] }
	switch kind {
	case "key":
		return pick("a", "b", "c", "d", "e", "f")
	case "sketch":
		return pick("s1", "s2")
	case "text":
		return pick("x", "y", "", "7", "-2.5", "a \"b\"\n", strings.Repeat("long", 20))
	case "int":
		return r.IntN(9) - 4
	case "float":
		return float64(r.IntN(17)-8) / 4
	case "id":
		return pick("", "*", "5-1", "9000000-0")
	case "pair":
		return []string{"name", draw(r, "text").(string)}
	case "ttl":
		return time.Duration(1+r.IntN(6)) * 500 * time.Millisecond
	case "seconds":
		return 1 + r.IntN(4)
	case "unix":
		return 1000 + r.IntN(10)
	case "time":
		return time.Unix(int64(draw(r, "unix").(int)), 0)
	case "db":
		return r.IntN(2)
	}
	return kind
}

// errorNames tells each package's error values by identity, as tests do.
var errorNames = map[error]string{
	theirs.ErrKeyNotFound: "ErrKeyNotFound", ours.ErrKeyNotFound: "ErrKeyNotFound",
	theirs.ErrWrongType: "ErrWrongType", ours.ErrWrongType: "ErrWrongType",
	theirs.ErrNotValidHllValue: "ErrNotValidHllValue", ours.ErrNotValidHllValue: "ErrNotValidHllValue",
	theirs.ErrIntValueError: "ErrIntValueError", ours.ErrIntValueError: "ErrIntValueError",
	theirs.ErrFloatValueError: "ErrFloatValueError", ours.ErrFloatValueError: "ErrFloatValueError",
}

// sketchBytes matches a HyperLogLog in a Dump, which is in each server's own format.
var sketchBytes = regexp.MustCompile(`(?m)(^   "(HYLL|\\x01\\x0e).*\n)+`)

// call calls a method by name, and returns its results as text.
func call(receiver any, name string, args ...any) string {
	in := make([]reflect.Value, len(args))
	for i, arg := range args {
		in[i] = reflect.ValueOf(arg)
	}
	var results []string
	for _, out := range reflect.ValueOf(receiver).MethodByName(name).Call(in) {
		switch v := out.Interface().(type) {
		case error:
			results = append(results, errorNames[v]+": "+v.Error())
		case string:
			results = append(results, sketchBytes.ReplaceAllString(v, "   a sketch\n"))
		default:
			results = append(results, fmt.Sprintf("%#v", v))
		}
	}
	return strings.Join(results, ", ")
}

func TestMiniredisSeededCalls(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			a, b := newSide(t, ours.RunT(t)), newSide(t, theirs.RunT(t))
			a.m.ClockTTL(seed%2 == 1)
			b.m.ClockTTL(seed%2 == 1)
			var history []string
			for range 500 {
				words := strings.Fields(calls[r.IntN(len(calls))])
				var args []any
				for _, kind := range words[1:] {
					args = append(args, draw(r, kind))
				}
				if isKnownToDiffer(b, words[0], args) {
					continue
				}
				history = append(history, fmt.Sprintf("%s %#v", words[0], args))
				if got, want := a.run(words[0], args), b.run(words[0], args); got != want {
					t.Fatalf("%s\n got %s\nwant %s", strings.Join(history, "\n"), got, want)
				}
			}
		})
	}
}

// isKnownToDiffer reports whether a call would meet a difference that the manual lists.
func isKnownToDiffer(s side, name string, args []any) bool {
	switch name {
	case "SetTTL": // miniredis keeps the TTL of a missing key
		return call(s.m, "Exists", args[0]) == "false"
	case "HIncr", "HIncrBy", "HIncrfloat", "HIncrByFloat": // it keeps parts of a key of another type
		kind := call(s.m, "Type", args[0])
		return kind != "" && kind != "hash"
	case "HDel": // it keeps a hash that has no field left
		return call(s.m, "HKeys", args[0]) == fmt.Sprintf("%#v, <nil>", []string{args[1].(string)})
	case "Copy": // it keeps parts of a key that it overwrites
		db := reflect.ValueOf(s.m).MethodByName("DB").Call([]reflect.Value{reflect.ValueOf(args[2])})[0]
		return call(db.Interface(), "Exists", args[3]) == "true"
	}
	return false
}

// A side is one of the two servers, with a client.
type side struct {
	t   *testing.T
	m   mini
	rdb *redis.Client
}

func newSide(t *testing.T, m mini) side {
	m.SetTime(time.Unix(1000, 0))
	return side{t, m, clientOf(t, m)}
}

// expire has miniredis look at its clock, which it does only on using a database.
func (s side) expire() {
	for db := range 2 {
		reflect.ValueOf(s.m).MethodByName("DB").Call([]reflect.Value{reflect.ValueOf(db)})
	}
}

func (s side) run(name string, args []any) string {
	defer s.expire()
	if name == "PfAdd" { // miniredis may return 1 for an element that it has seen
		_, err, _ := strings.Cut(call(s.m, name, args...), ", ")
		return err
	}
	if reflect.ValueOf(s.m).MethodByName(name).IsValid() {
		return call(s.m, name, args...)
	}
	reply, err := s.rdb.Do(s.t.Context(), append([]any{name}, args...)...).Result()
	if errors.Is(err, redis.Nil) {
		err = nil
	}
	return fmt.Sprint(reply, err)
}
