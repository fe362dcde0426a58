package redistest_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/footfall/footfall/internal/testkit/realredis"
	"github.com/footfall/footfall/redistest"
)

var record = flag.Bool("record", false, "record the transcripts again, from the redis-server on PATH")

// A transcript is commands, each on a line that starts with "> ". Under each is
// Redis's reply in RESP2 and, after "3 ", its reply in RESP3 if that differs.
// To add a case, write its commands in a new file, and record.
func TestTranscripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/transcripts/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatal("no transcripts: ", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			want := string(text)
			if *record {
				addr := realredis.Redis(t).Options().Addr
				want = transcribe(want, func() *wire { return dialTCP(t, addr) })
				if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			srv := redistest.Start(t)
			got := transcribe(want, func() *wire { return dialFake(t, srv) })
			if diff := cmp.Diff(strings.Split(want, "\n"), strings.Split(got, "\n")); diff != "" {
				t.Errorf("(-Redis +fake)\n%s", diff)
			}
		})
	}
}

// transcribe runs the commands of a transcript, and returns it with the replies.
func transcribe(transcript string, dial func() *wire) string {
	var commands []string
	for line := range strings.Lines(transcript) {
		if command, ok := strings.CutPrefix(strings.TrimSpace(line), "> "); ok {
			commands = append(commands, command)
		}
	}
	resp2, resp3 := play(dial(), "2", commands), play(dial(), "3", commands)
	var out strings.Builder
	for i, command := range commands {
		out.WriteString("> " + command + "\n" + resp2[i] + "\n")
		if resp3[i] != resp2[i] {
			out.WriteString("3 " + resp3[i] + "\n")
		}
	}
	return out.String()
}

// play returns each command's reply, followed by the pushes that it set off.
func play(w *wire, protocol string, commands []string) []string {
	w.do("HELLO", protocol)
	w.do("FLUSHALL")
	replies := make([]string, len(commands)+1)
	for i, command := range append(commands, "QUIT") {
		reply := w.do(split(command)...)
		for ; reply.Kind == '>'; reply = w.read() {
			replies[i-1] += " then " + reply.String()
		}
		replies[i] = reply.String()
	}
	return replies
}
