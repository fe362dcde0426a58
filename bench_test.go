package footfall

import (
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/streak"
)

// checkIn makes the nth check-in of some users who come every day. None is a
// repeat, which would need no write.
func checkIn(b *testing.B, db *DB, n, users int) {
	r := streak.SetRequest{User: strconv.Itoa(n % users), Date: mayDay.AddDays(n / users), Value: true, Now: mayDawn}
	contract.Must(db.Streaks().Set(b.Context(), r))
}

func BenchmarkCheckIn64Writers(b *testing.B) {
	db := openDir(b, b.TempDir(), Config{})
	var next atomic.Int64
	var writers sync.WaitGroup
	b.ResetTimer()
	for range 64 {
		writers.Go(func() {
			for n := int(next.Add(1)); n <= b.N; n = int(next.Add(1)) {
				checkIn(b, db, n, 100_000)
			}
		})
	}
	writers.Wait()
	b.ReportMetric(float64(b.N)/float64(db.Stats().Syncs), "writes/sync")
}

func BenchmarkCheckInSyncEvery(b *testing.B) {
	db := openDir(b, b.TempDir(), Config{SyncEvery: time.Second})
	for n := 0; b.Loop(); n++ {
		checkIn(b, db, n, 100_000)
	}
}

func BenchmarkCheckInMemory(b *testing.B) {
	db := New(Config{})
	for n := 0; b.Loop(); n++ {
		checkIn(b, db, n, 100_000)
	}
}

// largeDB returns a DB with a million users and a million points, just compacted.
func largeDB(b *testing.B, dir string) *DB {
	const size = 1_000_000
	db, rng := openDir(b, dir, Config{SyncEvery: time.Second}), newRand(1)
	var index geo.Index
	for n := range size {
		checkIn(b, db, n, size)
		contract.Must(index.Add(strconv.Itoa(n), geo.Point{Lon: 20 * rng.Float64(), Lat: 40 + 10*rng.Float64()}))
	}
	noError(b, db.PushIndex(b.Context(), "points", &index))
	noError(b, db.Compact(b.Context()))
	return db
}

// BenchmarkCheckpoint also reports the slowest write beside the checkpoints.
func BenchmarkCheckpoint(b *testing.B) {
	db := largeDB(b, b.TempDir())
	var stop atomic.Bool
	var slowest time.Duration
	var writer sync.WaitGroup
	writer.Go(func() {
		for n := 0; !stop.Load(); n++ {
			start := time.Now()
			checkIn(b, db, 1_000_000+n, 1_000_000)
			contract.Must(db.Index("points").Add(b.Context(), strconv.Itoa(n%1_000_000), pointAt(n%20)))
			slowest = max(slowest, time.Since(start))
			time.Sleep(100 * time.Microsecond)
		}
	})
	for b.Loop() {
		noError(b, db.Compact(b.Context()))
	}
	stop.Store(true)
	writer.Wait()
	b.ReportMetric(float64(slowest), "slowest-ns")
}

func BenchmarkReopen(b *testing.B) {
	dir := b.TempDir()
	noError(b, largeDB(b, dir).Close())
	for b.Loop() {
		noError(b, contract.Must(Open(dir, Config{})).Close())
	}
}
