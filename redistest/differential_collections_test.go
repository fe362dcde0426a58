package redistest_test

import (
	_ "embed"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/footfall/footfall/internal/testkit/realredis"
	"github.com/footfall/footfall/redistest"
	"github.com/footfall/footfall/redistest/internal/resp"
)

//go:embed testdata/collections.txt
var collectionsGrammar string

// usualLimits are the defaults of the settings that decide encodings.
var usualLimits = map[string]string{
	"hash-max-listpack-entries": "512", "hash-max-listpack-value": "64",
	"set-max-listpack-entries": "128", "set-max-listpack-value": "64", "set-max-intset-entries": "512",
	"zset-max-listpack-entries": "128", "zset-max-listpack-value": "64",
	"list-max-listpack-size": "-2",
}

// A collectionsEpisode compares replies, keyspace events, counts of changes,
// encodings and contents after every command.
type collectionsEpisode struct {
	*episode
	g                 *generator
	inspector, events *pair

	// tight means that the limits are low, so that a few entries make a hashtable.
	// Its order is undefined, and so is that of whatever is made from it.
	tight   bool
	lowered []string // those settings, for a failure to show
}

func TestDifferentialCollections(t *testing.T) {
	addr, srv := realredis.Redis(t).Options().Addr, redistest.Start(t)
	connect := func(first string) *pair {
		p := &pair{fake: dialFake(t, srv), redis: dialTCP(t, addr)}
		p.do(split(first)...)
		return p
	}
	clients := []*pair{connect("HELLO 2"), connect("HELLO 3")}
	inspector, events := connect("CONFIG SET notify-keyspace-events EAnocT"), connect("PSUBSCRIBE __*keyevent@0__:*")

	sent, failures, loose := 0, 0, tally{}
	for seed := *seedFlag; sent < max(*commandsFlag, 2000) && failures < 12; seed++ {
		e := &collectionsEpisode{
			episode: &episode{t: t, seed: seed, loose: loose}, g: newGenerator(seed),
			inspector: inspector, events: events, tight: seed%2 == 0,
		}
		e.start()
		for ; len(e.history) < 500 && !e.over; sent++ {
			e.step(pick(e.g, clients))
		}
		if e.over {
			failures++
		}
	}
	t.Logf("%d commands; loosenesses used: %v", sent, loose)
}

func (e *collectionsEpisode) start() {
	e.g.rules = nil
	e.g.learn(collectionsGrammar)
	e.inspector.do("FLUSHALL")
	for _, setting := range slices.Sorted(maps.Keys(usualLimits)) {
		limit := usualLimits[setting]
		if e.tight && e.g.IntN(3) > 0 {
			limit = pick(e.g, split("0 2 3 4 6 8"))
			e.lowered = append(e.lowered, setting+"="+limit)
		}
		e.inspector.do("CONFIG", "SET", setting, limit)
	}
	heard(e.events.fake)
	heard(e.events.redis)
}

// heard returns the events that a subscriber has had since the last call.
func heard(w *wire) (events resp.Reply) {
	events.Kind = '*'
	for reply := w.do("PING"); reply.Items[0].Text != "pong"; reply = w.read() {
		events.Items = append(events.Items, reply.Items[2:]...)
	}
	return events
}

func (e *collectionsEpisode) draw() []string {
	args := e.g.expand(pick(e.g, e.g.rules))
	for e.g.IntN(5) == 0 {
		args = e.g.mutate(args)
	}
	e.spreadLifetimes(args)
	if !e.isDefined(args) {
		return e.draw()
	}
	return args
}

// spreadLifetimes makes each relative expiry so long and so random that neither
// server's clock can decide an order.
func (e *collectionsEpisode) spreadLifetimes(args []string) {
	for i := 2; i < len(args); i++ {
		isLifetime := args[i-1] == "EX" || args[i-1] == "PX" || i == 2 && strings.HasSuffix(args[0], "EXPIRE")
		if n, _ := resp.ParseInt(args[i]); isLifetime && 0 < n && n < 1<<62 {
			args[i] = strconv.Itoa(1e7 + e.g.IntN(2e9))
		}
	}
}

// isDefined reports whether Redis defines the reply to args.
func (e *collectionsEpisode) isDefined(args []string) bool {
	switch name := args[0]; {
	case name == "SET":
		return len(args) <= 3
	case strings.HasSuffix(name, "SCAN") && (e.tight || len(args) > 1 && e.inspect("OBJECT", "ENCODING", args[1]).Text == "skiplist"):
		// Of a large value, only one whole page is.
		return len(args) > 4 && args[2] == "0" && slices.Equal(args[len(args)-2:], split("COUNT 1000"))
	case strings.HasPrefix(name, "SORT") && slices.Contains(args, "ALPHA") && slices.Contains(args, "LIMIT"):
		return !slices.Contains(args, "BY") // a partial sort leaves ties in any order
	case strings.HasPrefix(name, "SORT") && len(args) > 1:
		fromTable := e.tight || strings.HasPrefix(args[1], "z") || e.inspect("TYPE", args[1]).Text == "zset"
		return !fromTable || !slices.Contains(args, "BY") || !e.mayKeepOrder(args)
	}
	return true
}

// mayKeepOrder reports whether a SORT with BY could show the order of its input.
func (e *collectionsEpisode) mayKeepOrder(args []string) bool {
	for i, arg := range args[:len(args)-1] {
		if arg == "BY" && !strings.Contains(args[i+1], "*") {
			return e.inspect("TYPE", args[1]).Text == "set"
		}
	}
	return slices.Contains(args, "ALPHA") && e.inspect("TYPE", args[1]).Text != "list"
}

// inspect returns Redis's reply to a command, which the fake runs too.
func (e *collectionsEpisode) inspect(args ...string) resp.Reply {
	_, want := e.inspector.do(args...)
	return want
}

func (e *collectionsEpisode) step(p *pair) {
	args := e.draw()
	e.history = append(e.history, "  "+join(args))
	gotBefore, wantBefore := e.changes()
	blocks := args[0][0] == 'B'
	if blocks { // it does not wait, in a transaction
		p.do("MULTI")
	}
	got, want := p.do(args...)
	if blocks {
		e.judge(args, got, want)
		got, want = p.do("EXEC")
	}
	e.judge(args, got, want)
	if got, want := e.changes(); got-gotBefore != want-wantBefore {
		e.t.Errorf("seed %d: %s made %d changes, want %d", e.seed, join(args), got-gotBefore, want-wantBefore)
	}
	e.judge(append([]string{"events of"}, args...), heard(e.events.fake), heard(e.events.redis))

	for _, key := range collectionKeys {
		if slices.Contains(args[1:], key) {
			e.compareKey(key, args[0])
		}
	}
}

var changesSinceSave = regexp.MustCompile(`rdb_changes_since_last_save:(\d+)`)

// changes returns each server's count of changes.
func (e *collectionsEpisode) changes() (got, want int) {
	fake, redis := e.inspector.do("INFO", "persistence")
	got, _ = strconv.Atoi(changesSinceSave.FindStringSubmatch(fake.Text)[1])
	want, _ = strconv.Atoi(changesSinceSave.FindStringSubmatch(redis.Text)[1])
	return got, want
}

// compareKey checks the value and encoding at a key that a command has named.
// Where those may differ, it deletes the key, so that the episode can go on.
func (e *collectionsEpisode) compareKey(key, command string) {
	read := readWhole[e.inspect("TYPE", key).Text]
	if read == "" {
		return
	}
	args := []string{"OBJECT", "ENCODING", key}
	got, want := e.inspector.do(args...)
	storesSet := command == "SUNIONSTORE" || command == "SDIFFSTORE"
	switch {
	case e.tight && storesSet && got.Text != want.Text: // it can depend on which member comes first
		e.loose["undefinedOrder"]++
	case e.tight && got.Text == "listpack" && want.Text == "quicklist":
		e.loose["listNodes"]++
	case command == "SPOP": // the two servers took different members
		e.judge(args, got, want)
	default:
		e.judge(args, got, want)
		e.check(split(strings.Replace(read, "key", key, 1))...)
		return
	}
	e.inspector.do("DEL", key)
	heard(e.events.fake)
	heard(e.events.redis)
}

var readWhole = map[string]string{
	"hash": "HGETALL key", "set": "SMEMBERS key", "list": "LRANGE key 0 -1", "zset": "ZRANGE key 0 -1 WITHSCORES",
}

func (e *collectionsEpisode) check(args ...string) {
	got, want := e.inspector.do(args...)
	e.judge(args, got, want)
}

func (e *collectionsEpisode) judge(args []string, got, want resp.Reply) {
	if e.over || got.String() == want.String() {
		return
	}
	if name := e.excuse(args, got, want); name != "" {
		e.loose[name]++
		return
	}
	e.t.Errorf("seed %d: %s\n got %v\nwant %v\nlimits %v, after:\n%s", e.seed, join(args), got, want, e.lowered, e.recent(args))
	e.over = true
}

// recent returns the last few commands that name a key in args.
func (e *collectionsEpisode) recent(args []string) string {
	lines := slices.DeleteFunc(slices.Clone(e.history), func(line string) bool {
		return !slices.ContainsFunc(collectionKeys, func(key string) bool {
			return slices.Contains(args, key) && strings.Contains(line, " "+key)
		})
	})
	return strings.Join(lines[max(len(lines)-5, 0):], "\n")
}

// excuse names the listed way in which two replies may differ, if there is one.
func (e *collectionsEpisode) excuse(args []string, got, want resp.Reply) string {
	is := func(names string) bool { return slices.Contains(strings.Fields(names), args[0]) }
	switch {
	case got.Kind != want.Kind || got.Null != want.Null || got.Kind == '-' || len(got.Items) != len(want.Items):
		return ""
	case is("SPOP SRANDMEMBER HRANDFIELD ZRANDMEMBER"): // TestRandomMembers looks closer
		return "randomChoice"
	case is("SUNION SDIFF") && sameItems(got, want, 1),
		e.tight && is("SMEMBERS SINTER HKEYS HVALS") && sameItems(got, want, 1),
		e.tight && is("HGETALL") && sameItems(got, want, 2),
		(e.tight || slices.Contains(args, "1000")) && is("HSCAN SSCAN ZSCAN") && got.Items[0].Text == want.Items[0].Text && sameItems(got.Items[1], want.Items[1], 1):
		return "undefinedOrder"
	case is("HTTL HEXPIRETIME") && eachItem(got, want, clockReading(clockSkew/1000, 1)),
		is("HPTTL HPEXPIRETIME") && eachItem(got, want, clockReading(clockSkew, 1)):
		return "clockReading"
	case args[0][0] != 'H' && eachItem(got, want, printedDigits):
		return "printedDigits"
	}
	return ""
}

// sameItems reports whether two arrays have the same runs of width items, in any order.
func sameItems(got, want resp.Reply, width int) bool {
	runs := func(r resp.Reply) (runs resp.Reply) {
		for run := range slices.Chunk(r.Items, width) {
			runs.Items = append(runs.Items, resp.Reply{Kind: '*', Items: run})
		}
		return runs
	}
	return slices.Equal(sorted(runs(got)), sorted(runs(want)))
}

// eachItem reports whether two replies are equal, but for items that allows accepts.
func eachItem(got, want resp.Reply, allows func(label string, got, want resp.Reply) bool) bool {
	if !want.IsAggregate() || got.Kind != want.Kind {
		return got.String() == want.String() || allows("", got, want)
	}
	return slices.EqualFunc(got.Items, want.Items, func(a, b resp.Reply) bool { return eachItem(a, b, allows) })
}
