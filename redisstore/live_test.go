package redisstore

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/streak"
)

// These checks change a value while it is being copied.

func checkPushOfMovingMembers(t *testing.T, b backend) {
	const members = 5000
	ctx, db, key := t.Context(), must(New(b.client(t), Config{})), unique()
	x, stop := randomIndex(members), make(chan struct{})
	var wg sync.WaitGroup
	defer wg.Wait()
	defer close(stop)
	wg.Go(func() {
		for r := rand.New(rand.NewPCG(1, 1)); ; {
			select {
			case <-stop:
				return
			default:
				must(x.Add(fmt.Sprint("m\x00", r.IntN(members)), randomPoint(r)))
			}
		}
	})
	for range 3 {
		wantErr(t, nil, db.PushIndex(ctx, key, x))
		if n := must(db.Index(key).Len(ctx)); n != members {
			t.Errorf("pushed %d of %d members", n, members)
		}
	}
}

// checkPullOfMovingMembers moves the last member to the front after each batch.
func checkPullOfMovingMembers(t *testing.T, b backend) {
	const members = 2500
	ctx, client, other, key := t.Context(), b.client(t), b.client(t), unique()
	mover := must(New(other, Config{}))
	wantErr(t, nil, mover.PushIndex(ctx, key, randomIndex(members)))
	spyOn(client).after = func() {
		last := must(other.ZRange(ctx, key, -1, -1).Result())[0]
		must(mover.Index(key).Add(ctx, last, geo.Point{Lon: -180, Lat: -geo.MaxLat}))
	}
	if n := must(must(New(client, Config{})).PullIndex(ctx, key)).Len(); n != members {
		t.Errorf("pulled %d of %d members", n, members)
	}
}

// checkImportUnderLongerExpiry has another writer put off a day's expiry during
// its upload.
func checkImportUnderLongerExpiry(t *testing.T, b backend) {
	ctx, other, days := t.Context(), b.client(t), new(streak.MemoryAttendanceStore)
	must(jobsOver(atNoon, 5, nil, days, nil).actives.Mark(ctx, "7", 8*uploadBytes, day))
	for keepDays, want := range map[int]int64{100: 100, 0: -1} {
		c := tagged()
		writer := must(New(other, c))
		must(jobsOn(writer, atNoon, 10).actives.Mark(ctx, "7", 2, day))
		db := must(New(b.clientWith(t, onWrite(func(request []byte) bool {
			if bytes.Contains(request, []byte("setrange")) {
				must(jobsOn(writer, atNoon, keepDays).actives.Mark(ctx, "7", 3, day))
			}
			return true
		}, nil)), c))
		importAt(t, noon, db, nil, days, nil)
		if got := daysLeft(t, other, c.Prefix+"attend:{7}:20240110"); got != want {
			t.Errorf("the day has %d days left, want %d", got, want)
		}
		if n := must(jobsOn(writer, atNoon, 0).actives.CountAny(ctx, "7", day, day)); n != 3 {
			t.Errorf("the day has %d users, want 3", n)
		}
	}
}

func checkUndoOfNothing(t *testing.T, b backend) {
	client, c := b.client(t), tagged()
	if must(jobsOn(must(New(client, c)), civil.Clock{}, 0).streaks.Undo(t.Context(), "nobody", day)) {
		t.Error("Undo found a check-in")
	}
	if keys := keysLike(t, client, c.Prefix+"*"); len(keys) > 0 {
		t.Errorf("Undo wrote %q", keys)
	}
}
