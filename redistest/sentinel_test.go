package redistest_test

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/footfall/footfall/internal/testkit/realredis"
	"github.com/footfall/footfall/redistest"
)

func startSentinel(t *testing.T) (sentinel, master, replica *redistest.Server) {
	sentinel, master, replica = redistest.Start(t), redistest.Start(t), redistest.Start(t)
	if err := sentinel.Monitor("main", master, replica); err != nil {
		t.Fatal(err)
	}
	return sentinel, master, replica
}

func TestFailover(t *testing.T) {
	const readOnly = `-"READONLY You can't write against a read only replica."`
	sentinel, first, second := startSentinel(t)
	first.Freeze()
	second.Freeze()
	w := dialFake(t, first)
	w.do(split("SET k v EX 100")...)
	w.do("FUNCTION", "LOAD", "#!lua name=a\nredis.register_function('f', function() return 7 end)")
	w.do("SELECT", "2")
	w.do(split("XGROUP CREATE x g $ MKSTREAM")...)
	dialFake(t, second).expect("DEL k", readOnly)

	first.Stop()
	if err := sentinel.Failover("main"); err != nil {
		t.Fatal(err)
	}
	w = dialFake(t, second)
	w.expect("TTL k", ":100")
	w.expect("FCALL f 0", ":7")
	w.expect("DEL k", ":1")
	w.do("SELECT", "2")
	w.expect("XGROUP DESTROY x g", ":1")
	if got := dialFake(t, sentinel).do("SENTINEL", "REPLICAS", "main").String(); !strings.Contains(got, `"s_down,slave,disconnected"`) {
		t.Errorf("a stopped replica is listed as %s", got)
	}
	if err := sentinel.Failover("main"); !errors.Is(err, redistest.ErrSentinel) || !strings.Contains(err.Error(), "NOGOODSLAVE") {
		t.Errorf("with no replica running, Failover gave %v", err)
	}

	if err := first.Restart(); err != nil {
		t.Fatal(err)
	}
	dialFake(t, first).expect("DEL k", readOnly)
	if err := sentinel.Failover("main"); err != nil {
		t.Fatal(err)
	}
	dialFake(t, first).expect("DEL k", ":0")
}

func TestSentinelRefusesBadCalls(t *testing.T) {
	sentinel, master, replica := startSentinel(t)
	for i, err := range []error{
		sentinel.Monitor("main", replica),
		sentinel.Monitor("other", nil),
		sentinel.Monitor("other", sentinel),
		sentinel.Monitor("other", master, master),
		sentinel.Failover("other"),
		master.Failover("main"),
	} {
		if !errors.Is(err, redistest.ErrSentinel) {
			t.Errorf("call %d gave %v", i, err)
		}
	}
}

// liveSentinel returns the addresses of a real Sentinel, master and replica.
func liveSentinel(t *testing.T) (sentinel, master, replica string) {
	master = realredis.Redis(t, "--repl-diskless-sync-delay", "0").Options().Addr
	host, port, _ := strings.Cut(master, ":")
	replica = realredis.Redis(t, "--replicaof", host, port).Options().Addr
	await(dialTCP(t, master), "INFO replication", "state=online")

	config := filepath.Join(t.TempDir(), "sentinel.conf")
	if err := os.WriteFile(config, fmt.Appendf(nil, "sentinel monitor main %s %s 1\n", host, port), 0o600); err != nil {
		t.Fatal(err)
	}
	sentinel = startLiveSentinel(t, config)
	await(dialTCP(t, sentinel), "SENTINEL REPLICAS main", `"master-link-status" $"ok"`)
	return sentinel, master, replica
}

func await(w *wire, command, text string) {
	w.t.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(w.do(split(command)...).String(), text); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("%s never gave %s", command, text)
		}
	}
}

func TestLiveSentinel(t *testing.T) {
	t.Parallel() // it mostly waits
	liveAddr, liveMaster, liveReplica := liveSentinel(t)
	sentinel, master, replica := startSentinel(t)
	p := &pair{fake: dialFake(t, sentinel), redis: dialTCP(t, liveAddr)}

	port := func(addr string) string { return strings.TrimPrefix(addr, "127.0.0.1:") }
	varying := regexp.MustCompile(`[0-9a-f]{40}|"id" :\d+|(-reply|-sent|-refresh|-time|-offset|-commands)" \$"\d+"`)
	blur := func(reply fmt.Stringer, master, replica string) string {
		return strings.NewReplacer(port(master), "FIRST", port(replica), "SECOND").Replace(varying.ReplaceAllString(reply.String(), "$1"))
	}
	compare := func(what string, got, want fmt.Stringer) {
		t.Helper()
		if a, b := blur(got, master.Addr(), replica.Addr()), blur(want, liveMaster, liveReplica); a != b {
			t.Errorf("%s:\n got %s\nwant %s", what, a, b)
		}
	}
	ask := func(commands ...string) {
		t.Helper()
		for _, command := range commands {
			got, want := p.do(split(command)...)
			compare(command, got, want)
		}
	}
	for _, protocol := range []string{"3", "2"} {
		ask("HELLO "+protocol, "PING", "ROLE", "GET k", "SELECT 0", "QUIT", "PUBLISH a b", "CLIENT SETNAME a", "SENTINEL", "SENTINEL x")
		ask("SENTINEL MASTERS", "SENTINEL MYID", "SENTINEL FAILOVER none")
		for word := range strings.FieldsSeq("GET-MASTER-ADDR-BY-NAME MASTER REPLICAS SLAVES SENTINELS CKQUORUM") {
			ask("SENTINEL "+word, "SENTINEL "+word+" main", "SENTINEL "+word+" none")
		}
	}
	got, want := p.do("INFO", "sentinel")
	for line := range strings.Lines(strings.ReplaceAll(got.Text, master.Addr(), liveMaster)) {
		if !strings.Contains(want.Text, line) {
			t.Errorf("INFO has %q, but Redis's is\n%s", line, want.Text)
		}
	}

	events := &pair{fake: dialFake(t, sentinel), redis: dialTCP(t, liveAddr)}
	events.expectSame(t, "SUBSCRIBE +switch-master\nSUBSCRIBE +slave")
	ask("SENTINEL FAILOVER main")
	for range 2 {
		compare("an event", events.fake.read(), events.redis.read())
	}
	ask("SENTINEL GET-MASTER-ADDR-BY-NAME main")
}

// startLiveSentinel runs a Sentinel until the test ends. Unlike a server, it needs
// a file as its first argument.
func startLiveSentinel(t *testing.T, config string) (addr string) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	addr = l.Addr().String()
	l.Close()
	host, port, _ := strings.Cut(addr, ":")
	cmd := exec.CommandContext(t.Context(), "redis-server", config, "--sentinel", "--bind", host, "--port", port)
	log, err := cmd.StdoutPipe()
	if err := errors.Join(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the context has killed it
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if strings.Contains(lines.Text(), "+monitor") {
			return addr
		}
	}
	t.Fatal("the Sentinel did not start")
	return ""
}
