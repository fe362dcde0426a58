package footfall_test

import (
	"bytes"
	"strconv"
	"testing"
	"time"

	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/home"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/internal/testkit/faultfs"
)

func TestRepeatedVisitsAndForgettingNothingLeaveTheDiskAlone(t *testing.T) {
	ctx, disk, now := t.Context(), faultfs.New(), time.Now()
	for _, restarted := range []bool{false, true} {
		db := contract.Must(openOn(home.Options{FS: disk}, "/data"))
		c := contract.Must(uv.NewCounter(uv.Config{Store: db.Visitors(), KeepDays: 7, KeepHours: 24}))
		visitAll := func() {
			for _, n := range []int{10, 1000, 5000} { // each form of tally
				contract.Must(0, c.Visit(ctx, strconv.Itoa(n), now, append(contract.Visitors(1, n), "ann@example.com")...))
			}
		}
		if !restarted {
			visitAll()
		}
		before := disk.Calls()
		visitAll()
		for page := range 100 {
			contract.Must(0, c.Forget(ctx, "missing "+strconv.Itoa(page)))
		}
		if calls := disk.Calls() - before; calls > 0 {
			t.Errorf("restarted %v: %d calls of the disk", restarted, calls)
		}
		if file := disk.Bytes("/data/" + home.FileName); len(file) == 0 || bytes.Contains(file, []byte("example.com")) {
			t.Errorf("the file has %d bytes, and must have no ID", len(file))
		}
		contract.Must(0, db.Compact(ctx))
		closeDB(t, db)
	}
}
