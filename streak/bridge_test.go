package streak

import (
	"testing"
	"time"

	"github.com/footfall/footfall/civil"
)

func TestOnlyAWriteThatChangesNothingIsARepeat(t *testing.T) {
	early := deadline.Add(-time.Hour)
	for name, c := range map[string]struct {
		date         civil.Date
		expires, now time.Time
		want         bool
	}{
		"the same":         {newYearsEve, deadline, early, true},
		"kept less long":   {newYearsEve, deadline.Add(-time.Second), early, true},
		"kept longer":      {newYearsEve, deadline.Add(time.Second), early, false},
		"kept for ever":    {newYearsEve, time.Time{}, early, false},
		"another day":      {newYearsEve.AddDays(-1), deadline, early, false},
		"after it expired": {newYearsEve, deadline, deadline, false},
	} {
		months, days, _ := sampleStores(t)
		write := SetRequest{User: "小明", Date: c.date, Value: true, Expires: c.expires, Now: c.now}
		day := lent{}.RepeatsDay(months, write, false)
		_, record := lent{}.RepeatsRecord(months, write, MonthsRequest{From: c.date, To: c.date})
		mark := lent{}.RepeatsMark(days, MarkRequest{Scope: "shop:7", User: 5, Date: c.date, Expires: c.expires, Now: c.now})
		if day != c.want || record != c.want || mark != c.want {
			t.Errorf("%s: got %v, %v and %v, want %v", name, day, record, mark, c.want)
		}
		if (lent{}).RepeatsDay(months, write, true) {
			t.Errorf("%s: a check-in passes for a frozen day", name)
		}
	}
}
