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
