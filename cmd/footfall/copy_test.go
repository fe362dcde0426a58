package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/internal/testkit/realredis"
	"github.com/footfall/footfall/internal/testkit/redisproc"
	"github.com/footfall/footfall/redistest"
	"github.com/footfall/footfall/streak"
)

// anAppsRedis returns the URL of a server with the keys of an app that never used footfall.
func anAppsRedis(t *testing.T) (url string, do func(args ...any) any) {
	addr := contract.Must(redistest.Start(t).Listen())
	client := redis.NewClient(&redis.Options{Addr: addr})
	t.Cleanup(func() { _ = client.Close() })
	do = func(args ...any) any { return contract.Must(client.Do(t.Context(), args...).Result()) }
	do("setbit", "sign:user:1001:202411", 18, 1)
	do("setbit", "active:20241121", 7, 1)
	do("setbit", "paid:20241121", 7, 1)
	do("geoadd", "shops", 120, 30, "tea")
	do("xadd", "orders", "*", "item", "tea")
	do("zadd", "\x1b[2Jleaderboard", 15, "ann")
	do("set", "likes:1", 12)
	for i := range 5 {
		do("hset", fmt.Sprint("shop:", i), "name", "tea")
	}
	return "redis://" + addr, do
}

func wantNoDirectory(t *testing.T, dir string) {
	t.Helper()
	if _, err := os.Stat(dir); err == nil {
		t.Errorf("%s was made", dir)
	}
}

func TestCopyAnAppsOwnKeys(t *testing.T) {
	ctx, dir := t.Context(), filepath.Join(t.TempDir(), "data")
	url, do := anAppsRedis(t)
	copyWith := func(status int, more ...string) (out, errOut string) {
		t.Helper()
		args := []string{
			"copy", "-streaks", "sign:user:<name>:<yyyy><mm>", "-index", "shops", "-counter", "likes:*",
			"-attendance", "app=active:<yyyy><mm><dd>", "-attendance", "paid=paid:<yyyy><mm><dd>",
		}
		return call(t, status, "", append(append(args, more...), url, dir)...)
	}
	plan, _ := copyWith(0, "-dry-run")
	wantText(t, plan, "streaks 1 to copy", "attendance 2 to copy", `Left behind: 5 shop:* (hash) 1 "\x1b[2Jleaderboard" (zset)`)
	_, said := copyWith(exitFailed, "-totals", "typo:<name>")
	wantText(t, said, `no key fits the pattern "typo:<name>"`)
	wantNoDirectory(t, dir)

	done, bar := copyWith(0)
	if done != strings.ReplaceAll(plan, "to copy", "copied") {
		t.Errorf("the plan was\n%s\nbut the copy printed\n%s", plan, done)
	}
	wantText(t, bar, "2/10 streaks [")
	again, _ := copyWith(0, "-verify")
	wantText(t, again, "streams 0 copied, 1 there already", "Verified")

	// The app switches, and the command is run once more.
	db := contract.Must(footfall.Open(dir, footfall.Config{}))
	run := contract.Must(contract.Must(streak.NewTracker(streak.Config{Store: db.Streaks()})).Current(ctx, "1001", contract.Date(2024, 11, 19)))
	if run.Days != 1 {
		t.Errorf("got the streak %v", run)
	}
	contract.Must(db.Stream("orders").Add(ctx, "item", "cake"))
	_, said = copyWith(exitFailed)
	wantText(t, said, "Stop the app")
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
	_, said = copyWith(exitFailed)
	wantText(t, said, `stream "orders"`, "-replace")

	do("incr", "likes:1")
	_, said = copyWith(exitFailed, "-dry-run", "-verify", "-skip", "streams")
	wantText(t, said, `counter "likes:1" has other contents`)
	replaced, _ := copyWith(0, "-replace", "-verify", "-job", "counters")
	wantText(t, replaced, "counters 1 copied, 1 of them over another value", "1 orders (stream)")
}

func TestCopyThereAndBack(t *testing.T) {
	for name, addr := range map[string]func(*testing.T) string{
		"fake":    func(t *testing.T) string { return contract.Must(redistest.Start(t).Listen()) },
		"Cluster": func(t *testing.T) string { return realredis.StartCluster(t, redisproc.Redis).Addrs()[0] },
	} {
		t.Run(name, func(t *testing.T) {
			url, dir, back := "redis://"+addr(t), t.TempDir(), t.TempDir()
			db := contract.Must(footfall.Open(dir, footfall.Config{})) // it stays open
			defer db.Close()
			tracker := contract.Must(streak.NewTracker(streak.Config{Store: db.Sub("acme").Streaks()}))
			contract.Must(tracker.CheckIn(t.Context(), "ann", contract.Date(2024, 11, 19)))
			contract.Must(db.Stream("orders").Add(t.Context(), "item", "tea"))
			backup := filepath.Join(t.TempDir(), "backup")
			call(t, 0, "", "backup", dir, backup)

			keys := []string{"copy", "-prefix", "app:", "-streaks", "sign:<name>:<yyyy><mm>"}
			for _, places := range [][]string{{dir, url}, {url, back}} {
				out, _ := call(t, 0, "", append(keys, places...)...)
				wantText(t, out, "streaks 1 copied", "streams 1 copied", "Subs among these: 1", "Left behind: nothing")
			}
			compared, _ := call(t, 0, "", "copy", "-dry-run", "-verify", backup, back)
			wantText(t, compared, "streams 1 compared", "Verified")

			_, said := call(t, exitFailed, "", "copy", "-replace", url, url+"/0")
			wantText(t, said, "the same home")
			if name == "Cluster" {
				_, said = call(t, exitFailed, "", "copy", dir, url+"/2")
				wantText(t, said, "only database 0")
			}
		})
	}
}

func TestCopyRefusesBadPlaces(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := contract.Must(footfall.Open("data", footfall.Config{})).Close(); err != nil {
		t.Fatal(err)
	}
	for want, places := range map[string][]string{
		"no scheme": {"localhost:6379", "localhost", "127.0.0.1", "127.0.0.1:6379/2", "[::1]:6379", ":se/cret@127.0.0.1:1", "redis:/:secret@127.0.0.1"},
		"a URL must be like": {
			"redis://:secret@", "redis://:secret@a b", "http://:secret@127.0.0.1:1", "redis://:se/cret@127.0.0.1:1",
			"redis://127.0.0.1:1/cret@127.0.0.1:1", "redis://127.0.0.1:1?cret@127.0.0.1:1", "redis://127.0.0.1:1#cret@127.0.0.1:1",
		},
	} {
		for _, place := range places {
			for _, args := range [][]string{{"copy", "data", place}, {"copy", place, "new"}} {
				_, said := call(t, exitFailed, "", args...)
				wantText(t, said, want)
				if strings.Contains(said, "cret") {
					t.Errorf("a password is in %q", said)
				}
			}
		}
	}
	for want, args := range map[string][]string{
		"the same directory":  {"copy", "data", "./data/"},
		"is not a directory":  {"copy", "data", filepath.Join("data", "footfall.journal")},
		"missing":             {"copy", "missing", "new"},
		`there is no job ""`:  {"copy", "-verify", "-job", "", "data", "new"},
		"neither FROM nor TO": {"copy", "-streaks", "sign:<name>:<yyyy><mm>", "data", "new"},
	} {
		_, said := call(t, exitFailed, "", args...)
		wantText(t, said, want)
	}
	if made := contract.Must(os.ReadDir(".")); len(made) != 1 {
		t.Errorf("commands that failed left %v", made)
	}
}

func TestPasswordFromTheEnvironment(t *testing.T) {
	srv := redistest.Start(t)
	srv.RequireAuth("se/cret?")
	addr, dir := contract.Must(srv.Listen()), t.TempDir()
	t.Setenv(passwordVariable, "a wrong secret")
	if _, said := call(t, exitFailed, "", "copy", "redis://"+addr, dir); strings.Contains(said, "cret") {
		t.Errorf("a password is in %q", said)
	}
	call(t, 0, "", "copy", "redis://:se%2Fcret%3F@"+addr, dir)
	t.Setenv(passwordVariable, "se/cret?")
	call(t, 0, "", "copy", "redis://"+addr, dir)
}
