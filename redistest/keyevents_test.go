package redistest_test

import (
	"slices"
	"testing"

	"github.com/footfall/footfall/internal/testkit/realredis"
	"github.com/footfall/footfall/redistest"
)

// The events of these commands come in Redis's order, even those about new and
// overwritten keys.
func TestEventsOfStringsAndKeys(t *testing.T) {
	const payload = `"\x00\xc1,\x01\x0e\x00\xe7\x19\xb9\x8d6\xb1Ha"`
	redis, fake := dialTCP(t, realredis.Redis(t).Options().Addr), dialFake(t, redistest.Start(t))
	events := func(w *wire, command string) (names []string) {
		for _, setup := range []string{"HELLO 3", "CONFIG SET notify-keyspace-events EAnoc", "FLUSHALL", "SET s 1 EX 1000", "RPUSH l a"} {
			w.do(split(setup)...)
		}
		w.do("PSUBSCRIBE", "*")
		w.pushes = nil
		for _, args := range [][]string{split(command), {"PING"}} {
			w.send(args...)
			w.answer()
		}
		for _, push := range w.pushes {
			names = append(names, push.Items[2].Text+" "+push.Items[3].Text)
		}
		w.do("PUNSUBSCRIBE")
		return names
	}
	for _, command := range []string{
		"RENAME s l", "RENAME s n", "COPY s l REPLACE", "MOVE s 1", "RESTORE n 0 " + payload, "RESTORE l 9000 " + payload + " REPLACE",
		"RESTORE l 1 " + payload + " REPLACE ABSTTL", "SET s 2 IFEQ 1 KEEPTTL", "SET l 2 EX 100", "SET s 2 PXAT 1", "DELEX s IFNE 2",
		"MSETEX 2 s 1 n 2 EX 100", "MSETEX 1 s 1 KEEPTTL", "INCREX n EX 100", "INCREX s BYFLOAT 1 PERSIST", "INCREX s EXAT 1",
		"INCREX s EX 5 ENX", "GETEX s PERSIST", `EVAL "redis.call('SET', 'n', 1)" 0`,
	} {
		if got, want := events(fake, command), events(redis, command); !slices.Equal(got, want) || len(want) == 0 {
			t.Errorf("%s:\n got %q\nwant %q", command, got, want)
		}
	}
}

func TestEventsOfFields(t *testing.T) {
	redis, fake := dialTCP(t, realredis.Redis(t).Options().Addr), dialFake(t, redistest.Start(t))
	// events returns what a command publishes, up to the message last if that is not empty.
	events := func(w *wire, letters, command, last string) (messages []string) {
		for _, setup := range []string{
			"HELLO 3", "CONFIG SET notify-keyspace-events " + letters, "FLUSHALL", "HSET h a 1 b 2 c 3", "HEXPIRE h 1000 FIELDS 1 c",
		} {
			w.do(split(setup)...)
		}
		w.do("PSUBSCRIBE", "*")
		w.pushes = nil
		w.send(split(command)...)
		w.answer()
		for done := false; !done; done = last == "" || slices.Contains(messages, last) {
			w.send("PING")
			w.answer()
			for _, push := range w.pushes {
				messages = append(messages, push.Items[2].Text+" "+push.Items[3].Text)
			}
			w.pushes = nil
		}
		w.do("PUNSUBSCRIBE")
		return messages
	}
	compare := func(letters, command, last string) {
		if got, want := events(fake, letters, command, last), events(redis, letters, command, last); !slices.Equal(got, want) {
			t.Errorf("%s under %s:\n got %q\nwant %q", command, letters, got, want)
		}
	}
	for _, letters := range []string{"KEASTIV", "hS", "hT", "hI", "hV", "gSTIV"} {
		for _, command := range []string{
			"HSET h a 1 zz 2 a 3", `HSET "x\ny" f 1`, `HSET "x|y" "" 1 "f\n,|" 2`, "HMSET h z 1", "HSETNX h z 1", "HSETNX h a 1",
			"HINCRBY h a 1", "HINCRBYFLOAT h a 1", "HDEL h z b a a", "HDEL h a b c", "HGETDEL h FIELDS 4 z b a a",
			"HEXPIRE h 100 FIELDS 4 z b a a", "HEXPIRE h 100 NX FIELDS 4 c b a a", "HEXPIRE h 0 FIELDS 4 z b a a",
			"HPERSIST h FIELDS 4 z c c a", "HGETEX h EX 100 FIELDS 4 z b a a", "HGETEX h PERSIST FIELDS 4 z c c a",
			"HGETEX h PXAT 1 FIELDS 4 z b a a", "HSETEX h KEEPTTL FIELDS 2 z 1 c 1", "HSETEX h EX 100 FIELDS 3 z 1 c 1 z 2",
			"HSETEX h PXAT 1 FIELDS 3 z 1 c 1 z 2", "DEL h",
		} {
			compare(letters, command, "")
		}
	}
	compare("KEASTIV", "HPEXPIRE h 1 FIELDS 3 c a b", "__keyevent@0__:del h")
}
