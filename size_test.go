package footfall

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/footfall/footfall/internal/journal"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/internal/testkit/faultfs"
	"github.com/footfall/footfall/streak"
)

// Each day's data expire two days later, and nothing is ever removed. A few busy
// days are followed by quiet ones.
func TestSizeFollowsTheLiveDataAsTheyExpire(t *testing.T) {
	const (
		busyDays, days = 6, 30
		busy, quiet    = 100, 20 // users in a day
		nameSize       = 4000
		overhead       = journal.Slack + 80<<10 // with the zeros
	)
	ctx, disk := t.Context(), faultfs.New()
	var mostLive, live, size int64
	for day := range days {
		db, users := openFake(t, disk), quiet
		if day < busyDays {
			users = busy
		}
		now := mayDawn.AddDate(0, 0, day)
		for user := range users {
			name := fmt.Sprint(day, " ", user, strings.Repeat("x", nameSize))
			r := streak.SetRequest{User: name, Date: mayDay, Value: true, Expires: now.Add(48 * time.Hour), Now: now}
			contract.Must(db.Streaks().Set(ctx, r))
		}
		var backup bytes.Buffer
		noError(t, db.Backup(ctx, &backup))
		noError(t, db.Close()) // which lets a checkpoint finish

		live, size = int64(backup.Len()), int64(len(disk.Bytes(fakeDir+"/"+fileName)))
		mostLive = max(mostLive, live)
		if size > 2*mostLive+overhead {
			t.Fatalf("day %d: the file has %d bytes, and at most %d have been live", day, size, mostLive)
		}
	}
	if live > 3*quiet*nameSize || size > 2*live+overhead {
		t.Errorf("at the end the file has %d bytes, and %d are live", size, live)
	}
}
