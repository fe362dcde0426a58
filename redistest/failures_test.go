package redistest_test

import (
	"errors"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/footfall/footfall/internal/testkit/realredis"
	"github.com/footfall/footfall/redistest"
	"github.com/footfall/footfall/redistest/internal/commands"
	"github.com/footfall/footfall/redistest/internal/session"
)

func TestFailReachesScripts(t *testing.T) {
	const lock = `EVAL "return redis.call('SET',KEYS[1],'v')" 1 k`
	srv := redistest.Start(t)
	w := dialFake(t, srv)
	restore, err := srv.Fail("OOM full.", "SET")
	if err != nil {
		t.Fatal(err)
	}
	w.expect(lock, `-"OOM full. script: 948fb05a800633cd285d7440e4d64ca534f7c396, on @user_script:1."`)
	w.expect(`EVAL "return redis.pcall('SET','k','v').err" 0`, `$"OOM full."`)
	w.expect("EXISTS k", ":0")
	if _, err := srv.Do(split(lock)...); err != nil {
		t.Errorf("Do gave %v", err)
	}
	restore()
	w.expect(lock, `+"OK"`)
}

func TestHookReachesScripts(t *testing.T) {
	inBubble(t, func(t *testing.T, srv *redistest.Server, a, b *wire) {
		srv.OnCommand(func(args []string) error {
			switch args[0] {
			case "DEL":
				return errors.New("READONLY not now")
			case "JSON.GET":
				return redistest.Reply("{}")
			case "GET":
				if _, err := srv.Do("EVAL", "return 1", "0"); err == nil || !strings.HasPrefix(err.Error(), "BUSY") {
					t.Errorf("a script within a script gave %v", err)
				}
				_, err := srv.Do("INCR", "seen")
				return err
			}
			return nil
		})
		start := time.Now()
		a.expect(`EVAL "return {redis.pcall('DEL','k').err, redis.call('JSON.GET','k'), redis.call('GET','seen')}" 0`, `*[$"READONLY not now" $"{}" $"1"]`)

		// The hook's calls must not let a blocked client in halfway.
		b.block("BLPOP l 0")
		a.expect(`EVAL "redis.call('RPUSH','l','x') redis.call('GET','k') return redis.call('LLEN','l')" 0`, ":1")
		b.receive(`*[$"l" $"x"]`)
		if waited := time.Since(start); waited != 0 {
			t.Errorf("it took %v", waited)
		}
	})
}

func TestReply(t *testing.T) {
	srv := redistest.Start(t)
	value := []any{nil, "a", []byte("b"), redistest.Status("O\nK"), 1, int64(2), 1.5, true, errors.New("ERR x"), []string{"c"}, map[string]any{"k": 1}, uint8(1)}
	srv.OnCommand(func(args []string) error {
		switch args[0] {
		case "ALL":
			return redistest.Reply(value)
		case "JSON.SET":
			return redistest.Reply(redistest.Status("OK"))
		}
		return nil
	})
	w := dialFake(t, srv)
	w.expect("ALL", `*[$nil $"a" $"b" +"O K" :1 :2 $"1.5" :1 -"ERR x" *[$"c"] *[$"k" :1] -"ERR redistest: Reply cannot send a uint8"]`)
	w.do("HELLO", "3")
	w.expect("ALL", `*[_nil $"a" $"b" +"O K" :1 :2 ,1.5 #t -"ERR x" *[$"c"] %[$"k" :1] -"ERR redistest: Reply cannot send a uint8"]`)
	w.do("MULTI")
	w.expect("JSON.SET k $ 1", `+"QUEUED"`)
	w.do("INCR", "n")
	w.expect("EXEC", `*[+"OK" :1]`)
}

// expectSameRefusals calls every command that takes keys or writes, with dummy
// arguments, and compares whether it is refused with the given code.
func (p *pair) expectSameRefusals(t *testing.T, code string) {
	for _, name := range commands.Table().Names() {
		spec, words := commands.Table().Spec(name), strings.Split(name, "|")
		if spec.Is(session.Blocking) {
			words = append(words, "x") // a bad timeout, so as not to wait
		}
		if spec.Keys == nil && !spec.Is(session.Write) {
			continue
		}
		for len(words) < max(spec.Arity, -spec.Arity) {
			words = append(words, "x")
		}
		if got, want := p.do(words...); strings.HasPrefix(got.Text, code) != strings.HasPrefix(want.Text, code) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestLiveOutOfMemory(t *testing.T) {
	srv, p := livePair(t)
	other := &pair{fake: dialFake(t, srv), redis: dialTCP(t, p.redis.RemoteAddr().String())}
	for _, queued := range []string{"SET k v", "DEL k", `EVAL "#!lua\nreturn 1" 0`, `EVAL "return redis.call('SET','k','v')" 0`} {
		p.expectSame(t, "CONFIG SET maxmemory 0\nMULTI\n"+queued)
		other.expectSame(t, "CONFIG SET maxmemory 1")
		p.expectSame(t, "EXEC")
	}
	p.expectSameRefusals(t, "OOM")
}

func TestLiveReplica(t *testing.T) {
	srv, p := livePair(t)
	master := strings.Replace(realredis.Redis(t, "--repl-diskless-sync-delay", "60").Options().Addr, ":", " ", 1)
	admin := dialTCP(t, p.redis.RemoteAddr().String())
	setReplica := func(replica bool) {
		srv.SetReplica(replica)
		admin.expect("REPLICAOF "+map[bool]string{true: master, false: "NO ONE"}[replica], `+"OK"`)
	}

	// A replica is asked what a full server is asked.
	transcript, err := os.ReadFile("testdata/transcripts/oom.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range regexp.MustCompile(`(?m)^> (.*)`).FindAllStringSubmatch(string(transcript), -1) {
		if limit, ok := strings.CutPrefix(line[1], "CONFIG SET maxmemory "); ok {
			setReplica(limit == "1")
		} else {
			p.expectSame(t, line[1])
		}
	}

	blocked := []*wire{dialFake(t, srv), dialTCP(t, p.redis.RemoteAddr().String())}
	for i, w := range []*wire{p.fake, p.redis} {
		blocked[i].send("BLPOP", "none", "0")
		w.awaitBlocked(1)
	}
	p.expectSame(t, "MULTI\nSET k v")
	setReplica(true)
	if got, want := blocked[0].read(), blocked[1].read(); got.String() != want.String() {
		t.Errorf("a blocked client got %v, want %v", got, want)
	}
	for _, w := range blocked {
		if _, err := w.in.Reply(); !errors.Is(err, io.EOF) {
			t.Errorf("a blocked client's connection gave %v", err)
		}
	}
	p.expectSame(t, "EXEC\nWAIT 0 0\nWAITAOF 0 0 0\nWAITAOF 1 0 0")
	p.expectSameRefusals(t, "READONLY")
	p.expectSame(t, "CONFIG SET replica-read-only no maxmemory 1\nSET k v")

	role := regexp.MustCompile(`role:\w+|"role" \$"\w+"|^\*\[\$"\w+"`)
	for _, command := range []string{"ROLE", "HELLO", "INFO replication"} {
		if got, want := p.do(split(command)...); !slices.Equal(role.FindAllString(got.String(), -1), role.FindAllString(want.String(), -1)) {
			t.Errorf("%s: got %v, want %v", command, got, want)
		}
	}
}
