package redistest_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/footfall/footfall/redistest"
)

// On Redis, over loopback, the message reaches the subscriber. Under synctest the
// wait for the subscription cannot run out, however slow the machine.
func TestPublishDoesNotOvertakeSubscribe(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const rounds = 50
		srv := redistest.Start(t)
		start := time.Now()
		for subscribe, publish := range map[string]string{"SUBSCRIBE": "PUBLISH", "psubscribe": "PUBLISH", "SSubscribe": "SPUBLISH"} {
			for range rounds {
				subscriber, publisher := dialFake(t, srv), dialFake(t, srv)
				subscriber.send(subscribe, "news")
				publisher.expect(publish+" news hello", ":1")
				srv.DropConnections()
				synctest.Wait()
			}
		}
		if waited := time.Since(start); waited != 0 {
			t.Errorf("subscribing took %v", waited)
		}
	})
}

func TestSubscribeIsWrittenDuringAPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := dialFake(t, redistest.Start(t))
		w.expect("CLIENT PAUSE 60000", `+"OK"`)
		start := time.Now()
		w.write("SUBSCRIBE news\r\n")
		if waited := time.Since(start); waited > time.Second {
			t.Errorf("the write took %v", waited)
		}
	})
}
