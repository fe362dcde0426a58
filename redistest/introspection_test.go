package redistest_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/footfall/footfall/internal/testkit/realredis"
	"github.com/footfall/footfall/redistest"
	"github.com/footfall/footfall/redistest/internal/commands"
	"github.com/footfall/footfall/redistest/internal/resp"
	"github.com/footfall/footfall/redistest/internal/session"
)

func livePair(t *testing.T, args ...string) (*redistest.Server, *pair) {
	srv := redistest.Start(t)
	return srv, &pair{fake: dialFake(t, srv), redis: dialTCP(t, realredis.Redis(t, args...).Options().Addr)}
}

// expectSame runs each line on both servers.
func (p *pair) expectSame(t *testing.T, lines string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		if got, want := p.do(split(strings.TrimSpace(line))...); got.String() != want.String() {
			t.Errorf("%s:\n got %.500v\nwant %.500v", strings.TrimSpace(line), got, want)
		}
	}
}

// lackingInFamilies is the commands of the covered families that the fake lacks.
// They move keys between servers, or debug one.
var lackingInFamilies = strings.Fields("migrate trimslots pfdebug pfselftest")

func TestLiveFamiliesAreWhole(t *testing.T) {
	_, p := livePair(t)
	for family := range strings.FieldsSeq("string bitmap hyperloglog hash set list sortedset geo stream keyspace pubsub scripting transaction") {
		got, want := p.do("COMMAND", "LIST", "FILTERBY", "ACLCAT", family)
		if len(want.Items) == 0 {
			t.Errorf("Redis has no family %s", family)
		}
		for _, command := range want.Items {
			has := slices.ContainsFunc(got.Items, func(r resp.Reply) bool { return r.Text == command.Text })
			if listed := slices.Contains(lackingInFamilies, command.Text); has == listed {
				t.Errorf("%s: the fake has it: %t; it is listed as lacking: %t", command.Text, has, listed)
			}
		}
	}
}

// The table's own arities and flags, which the dispatcher uses, must be Redis's too.
func TestLiveCommandInfo(t *testing.T) {
	_, p := livePair(t)
	flags := map[string]session.Flags{"write": session.Write, "readonly": session.ReadOnly, "noscript": session.NoScript, "blocking": session.Blocking, "no_auth": session.NoAuth}
	for _, protocol := range []string{"2", "3"} {
		p.do("HELLO", protocol)
		for _, name := range commands.Table().Names() {
			got, want := p.do("COMMAND", "INFO", name)
			spec, ours, theirs := commands.Table().Spec(name), got.Items[0].Items, want.Items[0].Items
			if fmt.Sprint(ours[:9], ours[9].Kind) != fmt.Sprint(theirs[:9], theirs[9].Kind) || strconv.Itoa(spec.Arity) != theirs[1].Text {
				t.Errorf("%s has arity %d:\n got %.300v\nwant %.300v", name, spec.Arity, got, want)
			}
			for word, flag := range flags {
				if spec.Is(flag) != slices.Contains(sorted(theirs[2]), `+"`+word+`"`) {
					t.Errorf("%s is wrong about %s", name, word)
				}
			}
		}
	}
}

func TestLiveKeyFlags(t *testing.T) {
	_, p := livePair(t)
	calls := []string{
		"set a b GET", "set a b IFEQ c", "delex a IFDNE b", "bitfield a GET u8 0", "bitfield a INCRBY u8 0 1",
		"sort a BY x STORE b", "georadius a 0 0 1 m STOREDIST b", "pfmerge a b c", "bitop AND a b c", "eval x 0",
		"zunionstore a 2 b c", "msetex 2 a 1 b 2", "xread STREAMS a b 0 0", "xreadgroup GROUP g c STREAMS a 0",
	}
	for _, name := range commands.Table().Names() {
		if spec := commands.Table().Spec(name); spec.Keys != nil {
			words := strings.Split(name, "|")
			calls = append(calls, join(words)+strings.Repeat(" 1", max(spec.Arity, -spec.Arity)-len(words)))
		}
	}
	for _, protocol := range []string{"2", "3"} {
		p.do("HELLO", protocol)
		for _, call := range calls {
			p.expectSame(t, "COMMAND GETKEYSANDFLAGS "+call)
		}
	}
}

func TestLiveCountsOfChangesAndScripts(t *testing.T) {
	_, p := livePair(t)
	counts := regexp.MustCompile(`(rdb_changes_since_last_save|number_of_\w+):\d+`)
	for line := range strings.Lines(`MSET a 1 b 2
RENAME a b
SWAPDB 0 1
SET a 1
BITFIELD f SET u8 0 1 SET u8 8 1 SET u8 8 1
FLUSHDB
XGROUP CREATE x g 0 MKSTREAM
XADD x 1 a b
XADD x 2 a b
XADD x 3 a b
XGROUP CREATE x h 0
XGROUP CREATECONSUMER x g c
XREADGROUP GROUP g d STREAMS x >
XREADGROUP GROUP g d STREAMS x >
XREADGROUP GROUP g d STREAMS x 0
XCLAIM x g c 0 1 2
XAUTOCLAIM x g d 0 0
XNACK x g FAIL IDS 2 1 2
XACK x g 1 2 9
XGROUP SETID x g 0
XGROUP DELCONSUMER x g c
XSETID x 9
XDEL x 1 2 8
XGROUP DESTROY x g
EVAL "return 1" 0
FUNCTION LOAD "#!lua name=a\nredis.register_function('f', function() end)"
FUNCTION DELETE a
FUNCTION FLUSH`) {
		p.do(split(strings.TrimSpace(line))...)
		got, want := p.do("INFO", "memory", "persistence")
		if a, b := counts.FindAllString(got.Text, -1), counts.FindAllString(want.Text, -1); !slices.Equal(a, b) {
			t.Fatalf("after %s INFO has %v, want %v", line, a, b)
		}
	}
}

func TestLiveSettings(t *testing.T) {
	_, p := livePair(t)
	got, want := p.do("CONFIG", "GET", "*")
	if len(got.Items) != len(want.Items) {
		t.Errorf("%d settings, want %d", len(got.Items)/2, len(want.Items)/2)
	}
	ofThisProcess := strings.Fields("dir port cluster-port logfile pidfile")
	for setting := range slices.Chunk(want.Items, 2) {
		if name := setting[0].Text; !slices.Contains(ofThisProcess, name) {
			p.expectSame(t, "CONFIG GET "+name)
		}
	}
}

var fieldName = regexp.MustCompile(`(?m)^# \w+|^\w+:|[\w-]+=`)

func TestLiveInfo(t *testing.T) {
	_, p := livePair(t)
	for _, command := range []string{"INFO clients memory persistence stats replication cpu cluster keyspace", "CLIENT INFO"} {
		got, want := p.do(split(command)...)
		if a, b := fieldName.FindAllString(got.Text, -1), fieldName.FindAllString(want.Text, -1); !slices.Equal(a, b) {
			t.Errorf("%s has fields\n%v, want\n%v", command, a, b)
		}
	}
	p.expectSame(t, `CONFIG RESETSTAT
SET a 1
SADD s x y z
GET a
GET s
MGET a none
GET
NOSUCH
WATCH a b
INFO errorstats keyspace`)
	counts := regexp.MustCompile(`(total_commands_processed|total_error_replies|keyspace_misses|rdb_changes_since_last_save|watching_clients|total_watched_keys|cmdstat_get:calls|rejected_calls|failed_calls)[:=]\d+`)
	got, want := p.do("INFO", "all")
	a, b := counts.FindAllString(got.Text, -1), counts.FindAllString(want.Text, -1)
	slices.Sort(a)
	slices.Sort(b)
	if !slices.Equal(a, b) {
		t.Errorf("INFO has\n%v, want\n%v", a, b)
	}
}

func TestLiveCountsOfBlockingKeys(t *testing.T) {
	srv, p := livePair(t)
	p.expectSame(t, "XGROUP CREATE x g $ MKSTREAM\nXGROUP CREATE y g $ MKSTREAM")
	blocked := []string{"BLPOP l 0", "XREAD BLOCK 0 STREAMS x z $ $", "XREADGROUP GROUP g a BLOCK 0 STREAMS x y > >", "XREADGROUP GROUP g b BLOCK 0 STREAMS x >"}
	for _, command := range blocked {
		dialFake(t, srv).send(split(command)...)
		dialTCP(t, p.redis.RemoteAddr().String()).send(split(command)...)
	}
	counts := func(w *wire) []string {
		w.awaitBlocked(len(blocked))
		return regexp.MustCompile(`total_blocking_keys\w*:\d+`).FindAllString(w.do("INFO", "clients").Text, -1)
	}
	if got, want := counts(p.fake), counts(p.redis); !slices.Equal(got, want) {
		t.Errorf("INFO has %v, want %v", got, want)
	}
}

func TestLiveOneShardCluster(t *testing.T) {
	srv, p := livePair(t, "--cluster-enabled", "yes")
	srv.EnableCluster()
	p.redis.expect("CLUSTER ADDSLOTSRANGE 0 16383", `+"OK"`)
	for !strings.Contains(p.redis.do("CLUSTER", "INFO").Text, "cluster_state:ok") {
		time.Sleep(50 * time.Millisecond)
	}
	p.expectSame(t, `CLUSTER KEYSLOT 123456789
CLUSTER KEYSLOT {}a
CLUSTER KEYSLOT a{b}{c}
CLUSTER KEYSLOT "{{\xff}"
MSET {a}1 x {a}2 y
MSET a x b y
CLUSTER COUNTKEYSINSLOT 15495
CLUSTER GETKEYSINSLOT 1 -1
BITOP AND d a b
ZUNIONSTORE {a}z 2 {a}x {a}y
ZUNIONSTORE z 2 {a}x {a}y
XREAD STREAMS a b 0 0
GEORADIUS g 0 0 1 m STORE h
EVAL "return 1" 2 a b
SSUBSCRIBE a b
WATCH a b
MULTI
GET a
GET b
EXEC
MULTI
MGET a b
EXEC
SELECT 1
SELECT 0
COPY a {a}b DB 1
READONLY
ASKING
CONFIG GET databases
INFO cluster`)
	value := regexp.MustCompile(`\$"([0-9a-f]{40}|[\d.]*|memory)"|:\d+`)
	for _, protocol := range []string{"2", "3"} {
		p.do("HELLO", protocol)
		for _, word := range []string{"SLOTS", "SHARDS"} {
			got, want := p.do("CLUSTER", word)
			if value.ReplaceAllString(got.String(), "") != value.ReplaceAllString(want.String(), "") {
				t.Errorf("CLUSTER %s: got %v, want the shape of %v", word, got, want)
			}
		}
	}
}

func TestManualListsWhatIsLacking(t *testing.T) {
	manual, err := os.ReadFile("../docs/testing.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(manual), "\n## What it lacks\n")
	section, _, _ = strings.Cut(section, "\n## ")
	listed := regexp.MustCompile("`([A-Z][A-Z._ -]*)`").FindAllStringSubmatch(section, -1)
	if len(listed) == 0 {
		t.Fatal("the manual lists nothing")
	}
	srv := redistest.Start(t)
	for _, m := range listed {
		if _, err := srv.Do(split(m[1])...); err == nil || !strings.Contains(err.Error(), "redistest lacks") {
			t.Errorf("%s: got %v", m[1], err)
		}
	}
}
