package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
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
		{exitUsage, []string{"show", damaged}, "want HOME and WHAT"},
		{exitUsage, []string{"show", damaged, "fly"}, "want one of names, streak"},
		{exitUsage, []string{"show", damaged, "streak", "ann", "-json"}, "want HOME streak USER, after any flags"},
		{exitUsage, []string{"show", "-rest-days", "sat,moon", damaged, "names"}, `"moon" is not a day`},
		{exitUsage, []string{"show", "-n", "0", damaged, "names"}, "at least 1"},
		{exitUsage, []string{"show", "-from", "2024-02-02", "-to", "2024-02-01", damaged, "names"}, "range"},
		{exitUsage, []string{"export", "-prefix", "app:", damaged, "streaks"}, "not on Redis"},
		{exitFailed, []string{"export", missing, "streaks"}, "missing"},
		{exitFailed, []string{"show", "redis://:secret@", "names"}, "a URL must be like"},
		{exitFailed, []string{"backup", "redis://:secret@", missing}, "takes no URL"},
		{exitFailed, []string{"backup", damaged, missing}, "corrupt"},
		{exitFailed, []string{"restore", missing, "redis://:secret@"}, "takes no URL"},
		{exitFailed, []string{"salvage", "redis://:secret@", missing}, "takes no URL"},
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
