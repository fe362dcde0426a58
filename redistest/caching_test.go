package redistest_test

import (
	"slices"
	"testing"

	"github.com/footfall/footfall/internal/testkit/realredis"
	"github.com/footfall/footfall/redistest"
)

// CLIENT CACHING is for the next command, but outlasts most of CLIENT's own.
func TestWhatUsesUpClientCaching(t *testing.T) {
	redis, fake := dialTCP(t, realredis.Redis(t).Options().Addr), dialFake(t, redistest.Start(t))
	invalidated := func(w *wire, between string) []string {
		for _, command := range []string{"HELLO 3", "CLIENT TRACKING ON OPTIN", "CLIENT CACHING YES", between, "GET k", "SET k v", "PING"} {
			w.send(split(command)...)
			w.answer()
		}
		return w.invalidated()
	}
	for _, between := range []string{
		"PING", "NOSUCH", "CLIENT", "CLIENT NOSUCH", "CLIENT ID", "CLIENT ID extra", "CLIENT HELP", "CLIENT INFO", "CLIENT LIST",
		"CLIENT GETNAME", "CLIENT SETNAME a", `CLIENT SETNAME "a b"`, "CLIENT SETINFO LIB-NAME a", `CLIENT SETINFO LIB-NAME "a b"`,
		"CLIENT GETREDIR", "CLIENT TRACKINGINFO", "CLIENT TRACKING ON OPTIN", "CLIENT CACHING NO", "CLIENT KILL ID 999999",
		"CLIENT UNBLOCK 999999", "CLIENT REPLY ON", "CLIENT PAUSE 0", "CLIENT UNPAUSE", "CLIENT NO-EVICT OFF", "CLIENT NO-TOUCH OFF",
	} {
		if got, want := invalidated(fake, between), invalidated(redis, between); !slices.Equal(got, want) {
			t.Errorf("after %s: invalidated %q, want %q", between, got, want)
		}
	}
}
