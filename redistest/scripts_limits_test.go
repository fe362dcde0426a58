package redistest_test

import (
	"strings"
	"testing"

	"github.com/footfall/footfall/redistest"
)

// startEndless runs a command that never ends, and returns its connection and
// another, which has been told that the server is busy.
func startEndless(t *testing.T, srv *redistest.Server, command string) (runner, other *wire) {
	runner, other = dialFake(t, srv), dialFake(t, srv)
	other.expect("CONFIG SET busy-reply-threshold 1", `+"OK"`)
	runner.send(split(command)...)
	awaitBusy(other)
	return runner, other
}

func awaitBusy(w *wire) {
	for {
		if strings.HasPrefix(w.do("PING").Text, "BUSY") {
			return
		}
	}
}

func expectRefusal(t *testing.T, w *wire, command, prefix string) {
	t.Helper()
	if got := w.do(split(command)...); got.Kind != '-' || !strings.HasPrefix(got.Text, prefix) {
		t.Errorf("%s: got %v, want an error that starts with %q", command, got, prefix)
	}
}

func TestScriptKill(t *testing.T) {
	runner, other := startEndless(t, redistest.Start(t), `EVAL "while true do pcall(redis.call, 'PING') end" 0`)
	expectRefusal(t, other, "FUNCTION KILL", "BUSY")
	other.expect("SCRIPT KILL", `+"OK"`)
	if got := runner.read().Text; !strings.HasPrefix(got, "ERR Script killed by user with SCRIPT KILL... script: ") {
		t.Errorf("the script's client got %q", got)
	}
	runner.expect(`EVAL "return 1" 0`, ":1")
}

// Redis may say BUSY for a moment more, until the script notices. Here that
// moment would be as long as the scheduler liked, so there is none.
func TestAKilledScriptMakesNobodyBusy(t *testing.T) {
	const rounds = 20
	srv := redistest.Start(t)
	for range rounds {
		runner, other := startEndless(t, srv, `EVAL "while true do end" 0`)
		other.write("SCRIPT KILL\r\nPING\r\n")
		killed := other.read()
		pinged := other.read()
		if killed.Text != "OK" || pinged.Text != "PONG" {
			t.Fatalf("SCRIPT KILL got %v, and then PING got %v", killed, pinged)
		}
		runner.read()
	}
}

func TestFunctionKill(t *testing.T) {
	srv := redistest.Start(t)
	dialFake(t, srv).expect(`FUNCTION LOAD "#!lua name=a\nredis.register_function('spin', function() while true do end end)"`, `$"a"`)
	runner, other := startEndless(t, srv, "FCALL spin 0")
	if got := other.do("FUNCTION", "STATS").String(); !strings.Contains(got, `$"name" $"spin"`) {
		t.Errorf("FUNCTION STATS: got %s", got)
	}
	expectRefusal(t, other, "SCRIPT KILL", "BUSY")
	other.expect("FUNCTION KILL", `+"OK"`)
	if got := runner.read().Text; !strings.HasPrefix(got, "ERR Script killed") {
		t.Errorf("the function's client got %q", got)
	}
}

func TestCloseEndsAScriptThatHasWritten(t *testing.T) {
	srv := redistest.Start(t)
	_, other := startEndless(t, srv, `EVAL "while true do redis.call('INCR', 'n') end" 0`)
	expectRefusal(t, other, "GET n", "BUSY")
	srv.Close()
}

func TestDoStopsAScriptThatNeverEnds(t *testing.T) {
	srv := redistest.Start(t)
	dialFake(t, srv).expect("CONFIG SET busy-reply-threshold 1", `+"OK"`)
	_, err := srv.Do("EVAL", "while true do end", "0")
	if err == nil || !strings.HasPrefix(err.Error(), "ERR Script killed") {
		t.Errorf("got %v", err)
	}
}

func TestStopDropsTheScriptsThatWait(t *testing.T) {
	srv := redistest.Start(t)
	runner, other := dialFake(t, srv), dialFake(t, srv)
	other.expect("CONFIG SET busy-reply-threshold 1", `+"OK"`)
	runner.write(strings.Repeat("EVAL 'while true do end' 0\r\n", 100))
	awaitBusy(other)
	srv.Stop()
}

func TestAThresholdOfZeroIsNeverBusy(t *testing.T) {
	srv := redistest.Start(t)
	runner, other := dialFake(t, srv), dialFake(t, srv)
	other.expect("CONFIG SET busy-reply-threshold 0", `+"OK"`)
	runner.send("EVAL", "for i = 1, 30000 do redis.call('INCR', 'n') end", "0")
	reply := other.do("GET", "n")
	for reply.Null {
		reply = other.do("GET", "n")
	}
	if reply.Text != "30000" {
		t.Errorf("got %v", reply)
	}
}

// The errors are those of Redis 8.8 in cluster mode.
func TestScriptsKeepToSlots(t *testing.T) {
	srv := redistest.Start(t)
	srv.EnableCluster()
	w := dialFake(t, srv)
	const twoSlots = "ERR Script attempted to access keys that do not hash to the same slot"
	w.expect(`EVAL "return redis.call('GET', 'b')" 1 a`, "$nil")
	w.expect(`EVAL "#!lua flags=allow-cross-slot-keys\nreturn redis.call('GET', 'b')" 1 a`, "$nil")
	w.expect(`EVAL "#!lua\nreturn redis.call('GET', '{a}b')" 1 a`, "$nil")
	expectRefusal(t, w, `EVAL "redis.call('MGET', 'a', 'b')" 0`, "ERR Command 'mget' in script attempted to access keys")
	expectRefusal(t, w, `EVAL "#!lua\nredis.call('GET', 'b')" 1 a`, twoSlots)
	expectRefusal(t, w, `EVAL "#!lua\nredis.call('GET', 'a') redis.call('GET', 'b')" 0`, twoSlots)
	expectRefusal(t, w, `EVAL "#!lua flags=no-cluster\nreturn 1" 0`, "ERR Can not run script on cluster")
}
