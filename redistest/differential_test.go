package redistest_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/footfall/footfall/internal/testkit/race"
	"github.com/footfall/footfall/internal/testkit/realredis"
	"github.com/footfall/footfall/redistest"
	"github.com/footfall/footfall/redistest/internal/resp"
)

var (
	commandsFlag = flag.Int("commands", 0, "how many commands TestDifferential sends (default 20,000, or 100,000 with CI=true)")
	seedFlag     = flag.Uint64("seed", 1, "the seed of TestDifferential's first episode")
)

// A pair is one connection to the fake and its twin to Redis.
type pair struct {
	fake, redis *wire
	inMulti     bool
	queued      []string // the names of the commands
}

func (p *pair) do(args ...string) (got, want resp.Reply) {
	p.redis.send(args...)
	p.fake.send(args...)
	return p.fake.answer(), p.redis.answer()
}

// pipeline sends commands in one write to each server, and yields their replies.
func (p *pair) pipeline(batch [][]string, yield func(args []string, got, want resp.Reply)) {
	var out resp.Writer
	for _, args := range batch {
		out.Bulks(args)
	}
	p.redis.write(string(out.Buf))
	p.fake.write(string(out.Buf))
	for _, args := range batch {
		yield(args, p.fake.answer(), p.redis.answer())
	}
}

// An episode is a run of commands from an empty server.
type episode struct {
	t        *testing.T
	seed     uint64
	loose    tally
	history  []string
	lastRead map[string]string // what GET last gave on Redis, by key
	over     bool              // the two servers' contents have parted
}

func TestDifferential(t *testing.T) {
	addr := realredis.Redis(t).Options().Addr
	total := 20_000
	if *commandsFlag > 0 {
		total = *commandsFlag
	} else if os.Getenv("CI") == "true" && !race.Enabled {
		total = 100_000
	}

	srv, loose := redistest.Start(t), tally{}
	var pairs []*pair // RESP2, RESP3, one to inspect with, and one that hears events
	for _, protocol := range []string{"2", "3", "2", "3"} {
		p := &pair{fake: dialFake(t, srv), redis: dialTCP(t, addr)}
		p.do("HELLO", protocol)
		pairs = append(pairs, p)
	}
	listener := pairs[3]
	listener.do("CONFIG", "SET", "notify-keyspace-events", "EA")
	listener.fake.do("PSUBSCRIBE", "__keyevent@*")
	listener.redis.do("PSUBSCRIBE", "__keyevent@*")
	// Asking for pushes takes round trips, so a long run does it less often.
	askEvery := 4
	if total > 200_000 {
		askEvery = 20
	}
	sent, failures := 0, 0
	for seed := *seedFlag; sent < total && failures < 12; seed++ {
		for _, p := range pairs {
			for _, reset := range []string{"DISCARD", "UNWATCH", "SELECT 0", "FLUSHALL", `CLIENT SETNAME ""`, "CONFIG SET hll-sparse-max-bytes 3000"} {
				p.do(split(reset)...)
			}
			p.inMulti, p.queued = false, nil
		}
		e, g := &episode{t: t, seed: seed, loose: loose, lastRead: map[string]string{}}, newGenerator(seed)
		if seed%8 == 0 {
			for _, args := range g.enlarge() {
				pairs[0].do(args...)
			}
		}
		for _, reset := range []string{"OFF", "ON " + pick(g, []string{"BCAST", "BCAST NOLOOP", "NOLOOP", "", "", "OPTIN", "OPTOUT"})} {
			pairs[1].do(split("CLIENT TRACKING " + reset)...)
		}
		listener.do("PING")
		for _, p := range pairs {
			p.fake.pushes, p.redis.pushes = nil, nil
		}
		for ; len(e.history) < 1000 && !e.over; sent++ {
			e.step(pick(g, pairs[:2]), g)
			if len(e.history)%askEvery == 0 {
				e.compareInvalidations(pairs[1])
				e.compareEvents(listener)
			}
		}
		e.compareEvents(listener)
		e.compareContents(pairs[2])
		if e.history == nil {
			failures++
		}
	}
	t.Logf("%d commands; loosenesses used: %v", sent, loose)
	if loose["searchMiss"] > sent/1000 {
		t.Errorf("the fake found more than Redis in %d searches, too many to be Redis's misses", loose["searchMiss"])
	}
}

func (e *episode) fail(args []string, got, want resp.Reply) {
	var recent []string
	for _, line := range e.history {
		if slices.ContainsFunc(args[1:], func(arg string) bool { return slices.Contains(pools["$key"], arg) && strings.Contains(line, " "+arg) }) {
			recent = append(recent, line)
		}
	}
	e.t.Errorf("seed %d: %.300s\n got %.900v\nwant %.900v\nafter:\n%s", e.seed, join(args), got, want, strings.Join(recent[max(len(recent)-8, 0):], "\n"))
	e.over, e.history = true, nil
}

func (e *episode) step(p *pair, g *generator) {
	args := g.command()
	// A search is judged with the help of other commands, which MULTI would queue.
	// A large set is scanned in pages, which Redis leaves undefined.
	for p.inMulti && isSearch(args) || g.large && strings.EqualFold(args[0], "ZSCAN") {
		args = g.command()
	}
	if p.inMulti && g.IntN(5) == 0 {
		args = []string{"EXEC"}
	}
	e.history = append(e.history, fmt.Sprintf("  %.150s", join(args)))
	if isSearch(args) {
		e.search(p, args)
		return
	}

	// A sketch is read first, to know whether it was corrupt.
	var batch [][]string
	for _, key := range sketchKeys(args) {
		batch = append(batch, []string{"GET", key})
	}
	p.pipeline(append(batch, args), func(args []string, got, want resp.Reply) {
		if !e.over {
			e.judge(p, args, got, want)
		}
	})
}

// judge compares the replies to one command, and follows p in and out of MULTI.
func (e *episode) judge(p *pair, args []string, got, want resp.Reply) {
	name := strings.ToUpper(args[0])
	if name == "EXEC" && want.IsAggregate() && len(got.Items) == len(p.queued) {
		for i := 0; i < len(p.queued) && !e.over; i++ {
			e.compare(split(p.queued[i]), got.Items[i], want.Items[i])
		}
	} else {
		e.compare(args, got, want)
	}
	switch {
	case want.Kind == '+' && want.Text == "QUEUED":
		p.queued = append(p.queued, join(args))
	case name == "MULTI" && want.Kind == '+':
		p.inMulti = true
	case name == "EXEC", name == "DISCARD" && want.Kind == '+':
		p.inMulti, p.queued = false, nil
	}
}

func (e *episode) compare(args []string, got, want resp.Reply) {
	if len(args) == 2 && args[0] == "GET" {
		e.lastRead[args[1]] = want.Text
	}
	switch {
	case e.refusedCorruptSketch(args, got):
		e.loose["corruptSketch"]++
		e.over = true
	case !e.loose.same(strings.ToUpper(args[0]), "", got, want):
		e.fail(args, got, want)
	}
}

// compareInvalidations checks the keys that p has been told of since the last call.
func (e *episode) compareInvalidations(p *pair) {
	if e.over || p.inMulti {
		return
	}
	p.do("CLIENT", "ID") // unlike PING, it does not use up a CLIENT CACHING
	if got, want := p.fake.invalidated(), p.redis.invalidated(); !slices.Equal(got, want) {
		e.t.Errorf("seed %d: invalidated %q, want %q, after:\n%s", e.seed, got, want, strings.Join(e.history[max(len(e.history)-8, 0):], "\n"))
		e.over, e.history = true, nil
	}
}

func (e *episode) compareContents(p *pair) {
	check := func(args ...string) resp.Reply {
		got, want := p.do(args...)
		if !e.over {
			e.compare(args, got, want)
		}
		return want
	}
	for _, db := range []string{"0", "1"} {
		check("SELECT", db)
		dumps := []string{"PEXPIRETIME $key", "GET $key", "ZRANGE $key 0 -1 WITHSCORES", "XINFO STREAM $key FULL COUNT 0"}
		for _, f := range families {
			dumps = append(dumps, f.dumps...)
		}
		var batch [][]string
		for _, key := range check("KEYS", "*").Items {
			for _, dump := range dumps {
				batch = append(batch, split(strings.ReplaceAll(dump, "$key", join([]string{key.Text}))))
			}
		}
		p.pipeline(batch, func(args []string, got, want resp.Reply) {
			if !e.over {
				e.compare(args, got, want)
			}
		})
	}
}
