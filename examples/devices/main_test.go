package main

import (
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
)

func TestRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		if err := run(t.Context(), &out); err != nil {
			t.Fatal(err)
		}
		story := regexp.MustCompile(`^5 devices reported 100 events
worker-3 died, .*
(?:worker-[12] picked up .*\n){3}stopped (with \d+ events pending and [1-9]\d* unread)
restarted (.*)
(?:worker-\d picked up .*\n)*stopped with 0 events pending and 0 unread
100 events handled, 0 missing
$`)
		if m := story.FindStringSubmatch(out.String()); m == nil || m[1] != m[2] {
			t.Errorf("got:\n%s", &out)
		}
	})
}
