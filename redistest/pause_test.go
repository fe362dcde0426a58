package redistest_test

import (
	"strings"
	"testing"
	"time"

	"github.com/footfall/footfall/redistest"
)

func TestPauseHoldsUpWrites(t *testing.T) {
	inBubble(t, func(t *testing.T, srv *redistest.Server, a, b *wire) {
		script, transaction, gone := dialFake(t, srv), dialFake(t, srv), dialFake(t, srv)
		transaction.do("MULTI")
		transaction.do("INCR", "n")
		a.expect("CLIENT PAUSE 60000 WRITE", `+"OK"`)
		b.block("SET k v")
		script.block(`EVAL "return 1" 0`)
		transaction.block("EXEC")
		gone.block("SET lost v")
		if info := a.do("INFO", "clients").Text; !strings.Contains(info, "blocked_clients:4\r") {
			t.Errorf("four clients wait, but INFO says\n%s", info)
		}
		gone.Close()
		a.expect("EXISTS k n", ":0")

		a.expect("CLIENT UNPAUSE", `+"OK"`)
		b.receive(`+"OK"`)
		script.receive(":1")
		transaction.receive("*[:1]")
		a.expect("EXISTS lost", ":0")
	})
}

func TestPauseEndsOnTime(t *testing.T) {
	inBubble(t, func(t *testing.T, srv *redistest.Server, a, b *wire) {
		start := time.Now()
		a.expect("CLIENT PAUSE 1000 WRITE", `+"OK"`)
		a.expect("CLIENT PAUSE 5000 WRITE", `+"OK"`)
		a.expect("CLIENT PAUSE 10 ALL", `+"OK"`)
		srv.Advance(2 * time.Second)
		b.expect("PING", `+"PONG"`)
		if waited := time.Since(start); waited != 3*time.Second {
			t.Errorf("PING waited %v", waited)
		}
	})
}

func TestLivePauseArguments(t *testing.T) {
	_, p := livePair(t)
	p.expectSame(t, `CLIENT PAUSE x
CLIENT PAUSE -1
CLIENT PAUSE x y
CLIENT PAUSE 0 ALL x
CLIENT PAUSE 9223372036854775807 WRITE
CLIENT PAUSE 60000 write
GET k
SET k
CLIENT UNPAUSE
CLIENT PAUSE 0
SET k v`)
}
