package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/fleet"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/internal/testkit/realredis"
	"github.com/footfall/footfall/internal/testkit/redisproc"
	"github.com/footfall/footfall/redistest"
	"github.com/footfall/footfall/streak"
)

// call runs a command line that must exit with status, and returns what it printed.
func call(t *testing.T, status int, input string, args ...string) (out, errOut string) {
	t.Helper()
	var stdout, stderr strings.Builder
	if got := run(t.Context(), console{strings.NewReader(input), &stdout, &stderr, true}, args); got != status {
		t.Fatalf("%q: exit status %d, want %d: %s", args, got, status, &stderr)
	}
	return stdout.String(), stderr.String()
}

func wantText(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), want) {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}
}

func filledDir(t *testing.T) string {
	ctx, dir := t.Context(), t.TempDir()
	db := contract.Must(footfall.Open(dir, footfall.Config{}))
	contract.Must(contract.Must(streak.NewTracker(streak.Config{Store: db.Streaks()})).CheckIn(ctx, "ann", contract.Date(2024, 11, 19)))
	contract.Must(db.Index("shops\n").Add(ctx, "tea", geo.Point{Lon: 120, Lat: 30}))
	contract.Must(db.Stream("orders").Add(ctx, "item", "tea"))
	contract.Must(contract.Must(fleet.New(fleet.Config{Store: db.Fleet("bikes")})).Report(ctx, "bo", geo.Point{}))
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
	return dir
}

func wantFilled(t *testing.T, dir string) {
	t.Helper()
	out, _ := call(t, 0, "", "info", dir)
	wantText(t, out, "1 months of", "0 days of", `1 points in indexes "shops\n": 1`, `"orders": 1`, `"bikes": 1`)
}

func TestBackupAndRestore(t *testing.T) {
	dir, scratch := filledDir(t), t.TempDir()
	file := filepath.Join(scratch, "backup")
	call(t, 0, "", "backup", dir, file)
	call(t, 0, "", "restore", file, filepath.Join(scratch, "a"))
	wantFilled(t, filepath.Join(scratch, "a"))

	piped, _ := call(t, 0, "", "backup", dir, "-")
	call(t, exitFailed, piped[:len(piped)-1], "restore", "-", filepath.Join(scratch, "b"))
	call(t, 0, piped, "restore", "-", filepath.Join(scratch, "b"))
	wantFilled(t, filepath.Join(scratch, "b"))

	call(t, exitFailed, "", "restore", file, dir)
	call(t, exitFailed, "", "backup", dir, filepath.Join(dir, "footfall.journal"))
	wantFilled(t, dir)
}

func TestCopyThereAndBack(t *testing.T) {
	for name, addr := range map[string]func(*testing.T) string{
		"fake":    func(t *testing.T) string { return contract.Must(redistest.Start(t).Listen()) },
		"Cluster": func(t *testing.T) string { return realredis.StartCluster(t, redisproc.Redis).Addrs()[0] },
	} {
		t.Run(name, func(t *testing.T) {
			url, back := "redis://"+addr(t), t.TempDir()
			out, bar := call(t, 0, "", "copy", "-prefix", "app:", filledDir(t), url)
			wantText(t, out, "streaks 1 copied")
			wantText(t, bar, "2/7 streaks [")
			call(t, 0, "", "copy", "-prefix", "app:", url, back)
			wantFilled(t, back)
		})
	}
}

func TestCopyAnAppsOwnKeys(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	addr := contract.Must(redistest.Start(t).Listen())
	client := redis.NewClient(&redis.Options{Addr: addr})
	defer client.Close()
	contract.Must(client.SetBit(ctx, "sign:user:1001:202411", 18, 1).Result())
	contract.Must(client.ZAdd(ctx, "leaderboard", redis.Z{Member: "ann", Score: 1.5}).Result())
	call(t, 0, "", "copy", "-streaks", "sign:user:<name>:<yyyy><mm>", "-index", "", "redis://"+addr, dir)

	db := contract.Must(footfall.Load(dir, footfall.Config{}))
	day := contract.Date(2024, time.November, 19)
	run := contract.Must(contract.Must(streak.NewTracker(streak.Config{Store: db.Streaks()})).Current(ctx, "1001", day))
	if run.Days != 1 || db.Stats().Indexes != 0 {
		t.Errorf("got the streak %v and %d indexes", run, db.Stats().Indexes)
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	missing, damaged := filepath.Join(t.TempDir(), "missing"), t.TempDir()
	if err := os.WriteFile(filepath.Join(damaged, "footfall.journal"), []byte(strings.Repeat("junk", 50)), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		status int
		args   []string
		want   string
	}{
		{exitUsage, nil, "Usage"},
		{exitUsage, []string{"fly"}, `no command "fly"`},
		{exitUsage, []string{"backup", damaged}, "want DIR and FILE"},
		{exitFailed, []string{"info", missing}, "missing"},
		{exitFailed, []string{"info", damaged}, "corrupt"},
		{exitFailed, []string{"copy", missing, damaged}, "missing"},
		{exitFailed, []string{"copy", "redis://:secret@", missing}, "a URL must be like"},
		{exitFailed, []string{"copy", "redis://:secret@a b", missing}, "a URL must be like"},
	} {
		_, said := call(t, c.status, "", c.args...)
		wantText(t, said, c.want)
		if strings.Contains(said, "secret") {
			t.Errorf("a password is in %q", said)
		}
	}
	if _, err := os.Stat(missing); err == nil {
		t.Error("a command that failed made a directory")
	}
	for _, cmd := range commands {
		out, _ := call(t, 0, "", cmd.name, "-help")
		wantText(t, out, "Usage: footfall "+cmd.name)
	}
}
