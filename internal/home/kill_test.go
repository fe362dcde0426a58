package home_test

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/geo"
)

var kills = flag.Int("kills", 6, "how many processes TestKilledProcessesLoseNothing kills")

const (
	victimDirEnv  = "FOOTFALL_VICTIM_DIR"
	victimSyncEnv = "FOOTFALL_VICTIM_SYNC"
	victimWriters = 8
)

func TestMain(m *testing.M) {
	if dir := os.Getenv(victimDirEnv); dir != "" {
		writeUntilKilled(dir, must(time.ParseDuration(os.Getenv(victimSyncEnv))))
	}
	os.Exit(m.Run())
}

// writeUntilKilled follows a directory until it can take over. It then compacts without a
// pause, beside writers who each print a round once it is done.
func writeUntilKilled(dir string, syncEvery time.Duration) {
	go func() { // its input ends if the test dies
		_, _ = os.Stdin.Read(make([]byte, 1))
		os.Exit(1)
	}()
	ctx := context.Background()
	a := appOn(must(footfall.Follow(dir, footfall.Config{SyncEvery: syncEvery, Logger: quiet})))
	must(0, a.TakeOver(ctx))
	for w := range victimWriters {
		go func() {
			name := strconv.Itoa(w)
			for round := must(a.Counter(name).Get(ctx)); ; round++ {
				var b footfall.Batch
				b.CheckIn(a.tracker, name, mayDay.AddDays(int(round)))
				b.Mark(a.attendance, name, round, mayDay)
				b.AddPlace(a.Index("places "+name), fmt.Sprint(round), geo.Point{})
				b.Append(a.Stream("events "+name), "round", fmt.Sprint(round))
				done := b.AddToCounter(a.Counter(name), 1)
				must(0, a.Write(ctx, &b))
				must(fmt.Println(w, *done))
			}
		}()
	}
	for {
		must(0, a.Compact(ctx))
	}
}

// roundsIn checks that a writer's rounds are whole, and returns how many there are.
func roundsIn(t *testing.T, db *footfall.DB, writer int) int {
	t.Helper()
	ctx, a, name := t.Context(), appOn(db), strconv.Itoa(writer)
	rounds := int(must(a.Counter(name).Get(ctx)))
	days := must(a.tracker.Calendar(ctx, name, mayDay, mayDay.AddDays(rounds+1))).Count()
	marks := int(must(a.attendance.CountAny(ctx, name, mayDay, mayDay)))
	points, entries := must(a.Index("places "+name).Len(ctx)), must(a.Stream("events "+name).Len(ctx))
	if days != rounds || marks != rounds || points != rounds || entries != rounds {
		t.Fatalf("%d rounds left %d check-ins, %d marks, %d points and %d entries", rounds, days, marks, points, entries)
	}
	return rounds
}

// A victim is a process in writeUntilKilled.
type victim struct {
	*exec.Cmd
	lines *bufio.Scanner
}

func startVictim(t *testing.T, dir string, syncEvery time.Duration) victim {
	cmd := exec.CommandContext(t.Context(), must(os.Executable()))
	cmd.Env = append(os.Environ(), victimDirEnv+"="+dir, victimSyncEnv+"="+syncEvery.String())
	cmd.Stderr = os.Stderr
	must(cmd.StdinPipe())
	v := victim{cmd, bufio.NewScanner(must(cmd.StdoutPipe()))}
	err := cmd.Start()
	if errors.Is(err, syscall.ENOEXEC) {
		t.Skip("under an emulator, the test cannot run itself")
	}
	noError(t, err)
	return v
}

// Each process is killed while the next one follows it, and so does the test itself.
func TestKilledProcessesLoseNothing(t *testing.T) {
	dir, rng := t.TempDir(), newRand(1)
	noError(t, must(footfall.Open(dir, footfall.Config{})).Close())
	follower := must(footfall.Follow(dir, footfall.Config{Logger: quiet}))
	defer follower.Close()

	var acknowledged [victimWriters]int
	next := startVictim(t, dir, 0)
	for kill := range *kills {
		writer, left := next, 20+rng.IntN(200)
		for first := true; writer.lines.Scan(); first = false {
			var w, rounds int
			must(fmt.Sscan(writer.lines.Text(), &w, &rounds))
			if rounds <= acknowledged[w] {
				t.Fatalf("kill %d: round %d of writer %d was acknowledged twice", kill, rounds, w)
			}
			acknowledged[w] = rounds
			if first && kill < *kills-1 {
				next = startVictim(t, dir, time.Duration(kill%2)*time.Millisecond)
			}
			if left--; left == 0 {
				wantError(t, errOf(footfall.Open(dir, footfall.Config{})), footfall.ErrLocked)
				noError(t, writer.Process.Kill())
			}
		}
		if err := writer.Wait(); left > 0 {
			t.Fatalf("kill %d: the process ended by itself: %v", kill, err)
		}
		loaded := must(footfall.Load(dir, footfall.Config{}))
		for w, want := range acknowledged {
			if got := roundsIn(t, loaded, w); got < want {
				t.Fatalf("kill %d: %d rounds were acknowledged, and %d are left", kill, want, got)
			}
		}
	}

	noError(t, follower.TakeOver(t.Context()))
	for w, want := range acknowledged {
		if got := roundsIn(t, follower, w); got < want || got > want+1 {
			t.Fatalf("%d rounds were acknowledged, and the follower has %d", want, got)
		}
	}
}
