package stream

import (
	"bufio"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	childPathEnv = "FOOTFALL_CRASH_PATH"
	childSyncEnv = "FOOTFALL_CRASH_SYNC"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler)) // many handlers here fail on purpose
	if path := os.Getenv(childPathEnv); path != "" {
		workUntilKilled(path, ok(time.ParseDuration(os.Getenv(childSyncEnv))))
	}
	os.Exit(m.Run())
}

// Entries are large, so that kills also land in compactions.
var crashPayload = strings.Repeat(kilobyte, 16)

// workUntilKilled prints each step once its call has returned. If the test
// dies first, the broken pipe ends it.
func workUntilKilled(path string, syncEvery time.Duration) {
	s := ok(Open(path, Config{SyncEvery: syncEvery}))
	g := s.Group("g")
	for {
		ok(fmt.Println("added", ok(s.Add("k", crashPayload))))
		if s.Len() < 20 {
			continue
		}
		batch := ok(g.AutoClaim("c", AutoClaimOptions{})).Claimed
		for _, d := range append(batch, ok(g.Read("c", ReadOptions{Count: 3}))...) {
			ok(fmt.Println("handled", d.ID))
			ok(g.Ack(d.ID))
			ok(fmt.Println("acked", d.ID))
		}
		ok(s.Trim(MaxLen(15), Acked))
	}
}

func TestKilledProcessLosesNothing(t *testing.T) {
	path, rng := filepath.Join(t.TempDir(), "events"), rand.New(rand.NewPCG(1, 1))
	s := open(t, path, Config{})
	must(t, s.Group("g").Create(Position{}))
	must(t, s.Close())

	unhandled, acked := map[ID]bool{}, map[ID]bool{}
	for round := range 50 {
		child := exec.CommandContext(t.Context(), ok(os.Executable()))
		child.Env = append(os.Environ(), childPathEnv+"="+path, childSyncEnv+"="+[]string{"0s", "1ms"}[round%2])
		child.Stderr = os.Stderr
		lines := bufio.NewScanner(ok(child.StdoutPipe()))
		if err := child.Start(); errors.Is(err, syscall.ENOEXEC) {
			t.Skip("under an emulator, the test cannot run itself")
		} else if err != nil {
			t.Fatal(err)
		}
		left := 1 + rng.IntN(60)
		for ; lines.Scan(); left-- {
			step, text, _ := strings.Cut(lines.Text(), " ")
			switch id := ok(ParseID(text)); {
			case acked[id]:
				t.Fatalf("round %d: %v was %s after it was acknowledged", round, id, step)
			case step == "added":
				unhandled[id] = true
			case step == "handled":
				delete(unhandled, id)
			default:
				acked[id] = true
			}
			if left == 1 {
				wantErr(t, errOf(Open(path, Config{})), ErrLocked)
				time.Sleep(time.Duration(rng.IntN(2000)) * time.Microsecond)
				must(t, child.Process.Kill())
			}
		}
		if err := child.Wait(); left > 0 {
			t.Fatalf("round %d: the child ended by itself: %v", round, err)
		}

		s := open(t, path, Config{})
		g := s.Clone().Group("g")
		must(t, s.Close())
		due := map[ID]bool{}
		for _, d := range append(ok(g.ReadPending("c", ID{}, 0)), ok(g.Read("c", ReadOptions{}))...) {
			due[d.ID] = true
			if acked[d.ID] || d.Fields.Get("k") != crashPayload {
				t.Fatalf("round %d: %v came back, or is damaged", round, d.ID)
			}
		}
		for id := range unhandled {
			if !due[id] {
				t.Fatalf("round %d: %v is lost", round, id)
			}
		}
	}
	if len(acked) < 100 {
		t.Fatalf("only %d entries were acknowledged", len(acked))
	}
}
