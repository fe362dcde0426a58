package clients

import (
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/redistest"
)

// patience is how long a test waits for a library's goroutines, on a busy machine.
const patience = time.Minute

// connect returns a client of srv, over loopback.
func connect(t *testing.T, srv *redistest.Server) *redis.Client {
	rdb := redis.NewClient(&redis.Options{Addr: must(srv.Listen()), ReadTimeout: patience})
	t.Cleanup(func() { rdb.Close() })
	return rdb
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func receive[T any](t *testing.T, from <-chan T) T {
	t.Helper()
	select {
	case v := <-from:
		return v
	case <-time.After(patience):
		t.Fatal("nothing came")
		panic("unreachable")
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until ", what)
		}
	}
}
