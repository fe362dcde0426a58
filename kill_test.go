package footfall

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/streak"
)

var kills = flag.Int("kills", 6, "how many processes TestKilledProcessesLoseNothing kills")

const (
	victimDirEnv  = "FOOTFALL_VICTIM_DIR"
	victimSyncEnv = "FOOTFALL_VICTIM_SYNC"
	victimWriters = 8
)

func TestMain(m *testing.M) {
	if dir := os.Getenv(victimDirEnv); dir != "" {
		writeUntilKilled(dir, contract.Must(time.ParseDuration(os.Getenv(victimSyncEnv))))
	}
	os.Exit(m.Run())
}

// writeUntilKilled compacts without a pause, beside writers who each print a
// round once it is done. If the test dies first, the broken pipe ends it.
func writeUntilKilled(dir string, syncEvery time.Duration) {
	ctx, db := context.Background(), contract.Must(Open(dir, Config{SyncEvery: syncEvery}))
	for w := range victimWriters {
		go func() {
			name := strconv.Itoa(w)
			for round := contract.Must(db.Stream(name).Len(ctx)); ; round++ {
				pair := map[string]geo.Point{fmt.Sprint("a", round): pointAt(1), fmt.Sprint("b", round): pointAt(2)}
				contract.Must(db.Index(name).AddAll(ctx, maps.All(pair)))
				contract.Must(db.Attendance().Mark(ctx, streak.MarkRequest{Scope: name, User: int64(round), Date: mayDay}))
				contract.Must(db.Stream(name).Add(ctx, "round", strconv.Itoa(round)))
				contract.Must(fmt.Println(w, round+1))
			}
		}()
	}
	for {
		contract.Must(0, db.Compact(ctx))
	}
}

func TestKilledProcessesLoseNothing(t *testing.T) {
	ctx, dir, rng := t.Context(), t.TempDir(), newRand(1)
	var done [victimWriters]int // rounds
	for kill := range *kills {
		victim := exec.CommandContext(ctx, contract.Must(os.Executable()))
		victim.Env = append(os.Environ(), victimDirEnv+"="+dir, victimSyncEnv+"="+[]string{"0s", "1ms"}[kill%2])
		victim.Stderr = os.Stderr
		lines := bufio.NewScanner(contract.Must(victim.StdoutPipe()))
		err := victim.Start()
		if errors.Is(err, syscall.ENOEXEC) {
			t.Skip("under an emulator, the test cannot run itself")
		}
		noError(t, err)

		left := 1 + rng.IntN(100)
		for ; lines.Scan(); left-- {
			var w, rounds int
			contract.Must(fmt.Sscan(lines.Text(), &w, &rounds))
			done[w] = rounds
			if left == 1 {
				wantError(t, failureOf(Open(dir, Config{})), ErrLocked)
				noError(t, victim.Process.Kill())
			}
		}
		if err := victim.Wait(); left > 0 {
			t.Fatalf("kill %d: the process ended by itself: %v", kill, err)
		}

		db := contract.Must(Load(dir, Config{}))
		for w := range done {
			name := strconv.Itoa(w)
			entries, points := contract.Must(db.Stream(name).Len(ctx)), contract.Must(db.Index(name).Len(ctx))
			marks := int(contract.Must(db.Attendance().Counts(ctx, streak.DaysRequest{Scope: name, From: mayDay, To: mayDay}))[0])
			inOrder := done[w] <= entries && entries <= marks && marks <= points/2 && points/2 <= done[w]+1
			if !inOrder || points%2 != 0 {
				t.Fatalf("kill %d: %d rounds left %d entries, %d marks and %d points", kill, done[w], entries, marks, points)
			}
			done[w] = entries
		}
	}
}
