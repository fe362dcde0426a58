package redistest_test

import (
	"flag"
	"runtime"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/footfall/footfall/redistest"
)

var orderRounds = flag.Int("rounds", 2000, "how many writes each test of order makes")

// overtakes counts the reads that miss an earlier write on another connection,
// whose reply nobody waited for.
func overtakes(t *testing.T, writer, reader *wire) (n int) {
	writer.do("PING")
	reader.do("PING")
	for i := range *orderRounds {
		writer.send("SET", "k", strconv.Itoa(i))
		if reader.do("GET", "k").Text != strconv.Itoa(i) {
			n++
		}
		writer.read()
	}
	t.Logf("%d of %d reads overtook the write", n, *orderRounds)
	return n
}

func TestOrderOverDial(t *testing.T) {
	srv := redistest.Start(t)
	if overtakes(t, dialFake(t, srv), dialFake(t, srv)) > 0 {
		t.Fail()
	}
}

func TestOrderOverSockets(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("sockets keep their order only on Linux")
	}
	addr := listen(t, redistest.Start(t))
	if overtakes(t, dialTCP(t, addr), dialTCP(t, addr)) > *orderRounds/20 {
		t.Fail()
	}
}

// Under synctest no wait can run out, however slow the machine.
func TestOrderOfManyWriters(t *testing.T) {
	inBubble(t, func(t *testing.T, srv *redistest.Server, a, b *wire) {
		srv.OnCommand(func([]string) error { return nil })
		start, want := time.Now(), ""
		for i := range 300 {
			a.send("BLPOP", "l", "0") // having waited must not cost it its place
			b.send("RPUSH", "l", "x")
			a.read()
			once := dialFake(t, srv)
			a.send("APPEND", "log", "a")
			once.send("EVAL", "redis.call('APPEND', 'log', ARGV[1])", "0", strconv.Itoa(i))
			once.Close()
			b.send("APPEND", "log", "b")
			want += "a" + strconv.Itoa(i) + "b"
			a.read()
			b.read()
		}
		b.read()
		a.expect("GET log", "$"+strconv.Quote(want))
		if waited := time.Since(start); waited != 0 {
			t.Errorf("it took %v", waited)
		}
	})
}

func TestDoComesAfterWhatWasWritten(t *testing.T) {
	inBubble(t, func(t *testing.T, srv *redistest.Server, a, _ *wire) {
		for i := range 200 {
			channel := strconv.Itoa(i)
			a.send("SUBSCRIBE", channel)
			if n, err := srv.Do("PUBLISH", channel, "hello"); n != int64(1) {
				t.Fatalf("the message reached %v subscribers, %v", n, err)
			}
		}
	})
}

func TestASlowHookHoldsUpOnlyItsClient(t *testing.T) {
	inBubble(t, func(t *testing.T, srv *redistest.Server, a, b *wire) {
		srv.OnCommand(func(args []string) error {
			if args[0] == "SET" {
				time.Sleep(time.Second)
			}
			return nil
		})
		start := time.Now()
		a.send("SET", "k", "v")
		a.send("GET", "k")
		b.expect("GET k", "$nil")
		if waited := time.Since(start); waited > time.Millisecond {
			t.Errorf("the other client waited %v", waited)
		}
		a.receive(`+"OK"`)
		a.receive(`$"v"`)
	})
}

func TestAPauseHoldsUpNoWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := dialFake(t, redistest.Start(t))
		w.expect("CLIENT PAUSE 60000", `+"OK"`)
		start := time.Now()
		w.write("SUBSCRIBE news\r\n")
		if waited := time.Since(start); waited != 0 {
			t.Errorf("the write took %v", waited)
		}
	})
}

func TestDoComesAfterACommandThatIsInAHook(t *testing.T) {
	inBubble(t, func(t *testing.T, srv *redistest.Server, a, _ *wire) {
		srv.OnCommand(func([]string) error {
			time.Sleep(time.Microsecond)
			return nil
		})
		a.send("SET", "k", "v")
		synctest.Wait()
		if got, err := srv.Do("GET", "k"); got != "v" {
			t.Errorf("GET after SET gave %v, %v", got, err)
		}

		a.send("EVAL", "redis.call('SET','k','half') redis.call('SET','k','whole')", "0")
		time.Sleep(2500 * time.Nanosecond) // until the hook has the second SET
		if got, err := srv.Do("GET", "k"); got != "whole" {
			t.Errorf("GET after a script gave %v, %v", got, err)
		}
	})
}

func TestAHookThatHoldsAScriptHoldsUpNoCallOfTheTest(t *testing.T) {
	inBubble(t, func(t *testing.T, srv *redistest.Server, a, b *wire) {
		release := make(chan struct{})
		srv.OnCommand(func(args []string) error {
			if args[0] == "INCR" {
				<-release
			}
			return nil
		})
		a.send("EVAL", "return redis.call('INCR','n')", "0")
		b.send("GET", "n")
		synctest.Wait()
		start := time.Now()
		if _, err := srv.Do("SET", "n", "41"); err != nil || time.Since(start) > time.Millisecond {
			t.Errorf("Do took %v, %v", time.Since(start), err)
		}
		close(release)
		a.receive(":42")
		b.receive(`$"42"`)
	})
}

// A hook ends its goroutine when it calls t.Fatal.
func TestAHookThatExitsEndsOnlyItsConnection(t *testing.T) {
	for _, command := range []string{"GET k", `EVAL "return redis.call('GET','k')" 0`} {
		inBubble(t, func(t *testing.T, srv *redistest.Server, a, b *wire) {
			srv.OnCommand(func(args []string) error {
				if args[0] == "GET" {
					runtime.Goexit()
				}
				return nil
			})
			a.write(command + "\r\n")
			b.expect(`EVAL "return redis.call('INCR','n')" 0`, ":1")
			if reply, err := a.in.Reply(); err == nil {
				t.Errorf("%s gave %v", command, reply)
			}
		})
	}
}
