package main

import (
	"context"
	"fmt"
	"io"
	"net/netip"
	"testing"

	"github.com/redis/go-redis/v9"
)

// start serves until the test ends, and returns the address that was printed.
func start(t *testing.T, o options) (addr string) {
	r, w := io.Pipe()
	served := make(chan error)
	go func() {
		err := serve(t.Context(), o, w)
		w.Close()
		served <- err
	}()
	t.Cleanup(func() {
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	if _, err := fmt.Fscanln(r, &addr); err != nil {
		t.Fatal(err)
	}
	return addr
}

func TestClusterWithPassword(t *testing.T) {
	addr := start(t, options{password: "secret", cluster: true})
	for password, want := range map[string]string{"": "NOAUTH", "secret": "CROSSSLOT"} {
		rdb := redis.NewClient(&redis.Options{Addr: addr, Password: password})
		if err := rdb.MGet(t.Context(), "a", "b").Err(); !redis.HasErrorPrefix(err, want) {
			t.Errorf("got %v, want %s", err, want)
		}
		rdb.Close()
	}
}

func TestSentinel(t *testing.T) {
	addr := start(t, options{password: "secret", sentinel: "main"})
	rdb := redis.NewFailoverClient(&redis.FailoverOptions{MasterName: "main", SentinelAddrs: []string{addr}, Password: "secret"})
	defer rdb.Close()
	if n, err := rdb.Incr(t.Context(), "n").Result(); n != 1 {
		t.Errorf("INCR gave %d, %v", n, err)
	}
}

func TestBadOptions(t *testing.T) {
	taken := netip.MustParseAddrPort(start(t, options{}))
	if !taken.Addr().IsLoopback() {
		t.Errorf("it listens on %v", taken)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, o := range []options{{port: int(taken.Port())}, {port: 70000}, {cluster: true, sentinel: "main"}} {
		if err := serve(ended, o, io.Discard); err == nil {
			t.Errorf("%+v was accepted", o)
		}
	}
}
