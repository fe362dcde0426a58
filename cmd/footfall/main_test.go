package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/internal/testkit/contract"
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
	contract.Must(db.Counter("orders").Add(ctx, 1))
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
	return dir
}

func wantFilled(t *testing.T, dir string) {
	t.Helper()
	out, _ := call(t, 0, "", "info", dir)
	wantText(t, out, `counter "orders"`)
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
