package visitors

import (
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/hllcore"
	"github.com/footfall/footfall/internal/snapshot"
	"github.com/footfall/footfall/internal/testkit/kindtest"
)

var leapDay = civil.Date{Year: 2024, Month: 2, Day: 29}

// The records are written out by hand, since each must mean the same for ever. A varint here
// is twice its number.
const (
	date     = "\xe8\x07\x02\x1d"
	zeroTime = "\xff\xdf\xe6\xa2\xe2\xa0\x1c"
	oneKey   = "\x00\x01\x40" // a tally
	forgetA  = "\x02\x01a"
	freeA    = "\x06\x0e\x01\x01a" // up to 7
	importB  = "\x05\x28" + "\x01b\x00\x00" + oneKey + "\x01b\x01\x00" + date + oneKey + "\x01b\x02\x00\x06" + oneKey + "\x01b\x03\x00" + date + "\x09"
)

var (
	ann = string(binary.LittleEndian.AppendUint64([]byte{1}, hllcore.Hash("ann")))

	// At 1, with views. The day expires at 10, the total at 15, and hour 3 at 5.
	visitA    = "\x04\x01a" + date + "\x16\x20\x02" + "\x03\x06\x0c" + ann
	visitB    = "\x04\x01b" + date + "\x00\x00\x28" + "\x00" + ann      // at 20, for ever
	oldVisitB = "\x01\x01b" + date + zeroTime + zeroTime + "\x18" + ann // at 12
	oldImport = "\x03\x18" + string(snapshot.AppendText(nil, oldFormat.Append(nil, func(b []byte) []byte {
		return append(b, "\x01\x01b\x01"+date+"\x3c"+oneKey+"\x00"...)
	})))
	records = []string{visitA, visitB, freeA, importB, oldVisitB, oldImport, forgetA}
)

func describe(v engine.Value) string {
	var items []string
	v.(*Value).view().items(0, func(item Item) bool {
		part := []string{"total", "day", fmt.Sprint("hour", item.Hour), "views"}[item.Part]
		text := fmt.Sprintf("%s.%s=%d", item.Page, part, item.Visitors.Count()+item.Views)
		if item.Expires != engine.Never {
			text += fmt.Sprint("@", item.Expires)
		}
		items = append(items, text)
		return true
	})
	slices.Sort(items)
	return strings.Join(items, " ")
}

// tablesOf returns those of a page, in a value that nobody is writing.
func tablesOf(v *Value, page string) *tables {
	s := v.shards.Lock(page)
	defer s.Unlock()
	return &s.Content
}

func TestOneVisitorNeedsNoAllocation(t *testing.T) {
	op := new(Visit)
	allocs := testing.AllocsPerRun(10, func() {
		*op = Visit{}
		op.SetVisitors([]string{"ann"})
	})
	if allocs != 0 || !slices.Equal(op.Visitors, []string{"ann"}) || !slices.Equal(op.hashes, []uint64{hllcore.Hash("ann")}) {
		t.Errorf("%v allocations kept %q as %x", allocs, op.Visitors, op.hashes)
	}
}

func TestEachRecordKeepsItsMeaning(t *testing.T) {
	for record, want := range map[string]string{
		visitA:    "a.day=1@10 a.hour3=1@5 a.total=1@15 a.views=2@10",
		visitB:    "a.day=1@10 a.hour3=1@5 a.total=1@15 a.views=1@10 b.day=1 b.total=1",
		importB:   "a.day=1@10 a.hour3=1@5 a.total=1@15 a.views=1@10 b.day=1 b.hour3=1 b.total=1 b.views=9",
		freeA:     "a.day=1@10 a.total=1@15 a.views=1@10",
		forgetA:   "",
		oldVisitB: "a.hour3=1@5 a.total=1@15 a.views=1@10 b.day=1 b.total=1",
		oldImport: "a.hour3=1@5 a.total=1@15 a.views=1@10 b.day=1@30",
	} {
		if got := describe(kindtest.Replay(t, Kind, visitA, record)); got != want {
			t.Errorf("after %q: got %s, want %s", record, got, want)
		}
	}
	for _, record := range []string{visitA, visitB, freeA, importB, forgetA} {
		if op, _ := decode([]byte(record)); string(op.AppendRecord(nil)) != record {
			t.Errorf("%q is now written as %q", record, op.AppendRecord(nil))
		}
	}
}

func TestExpiredFreesEveryTable(t *testing.T) {
	v := kindtest.Replay(t, Kind, visitA)
	for _, want := range []engine.Deadline{5, 10, 15} {
		if v.NextExpiry() != want || v.Expired(want-1) != nil {
			t.Fatalf("the next expiry is %d, want %d", v.NextExpiry(), want)
		}
		for op := v.Expired(want); op != nil; op = v.Expired(want) {
			_ = op.Apply(v)
		}
	}
	if !v.Empty() {
		t.Errorf("%s is left, with a size of %d", describe(v), v.Size())
	}
}

func TestAVisitRepeatsOnlyIfEveryBucketHasIt(t *testing.T) {
	v := kindtest.Replay(t, Kind, visitA)
	for name, change := range map[string]func(*Visit){
		"nothing":       func(*Visit) {},
		"one more":      func(op *Visit) { op.SetVisitors([]string{"ann", "bob"}) },
		"another page":  func(op *Visit) { op.Page = "b" },
		"another day":   func(op *Visit) { op.Date.Day-- },
		"another hour":  func(op *Visit) { op.Hour++ },
		"a later day":   func(op *Visit) { op.DayExpires++ },
		"a later total": func(op *Visit) { op.TotalExpires++ },
		"a later hour":  func(op *Visit) { op.HourExpires++ },
		"a view":        func(op *Visit) { op.Views = true },
	} {
		op := readVisit(snapshot.NewReader([]byte(visitA[1:])))
		op.Views = false
		if change(op); op.Repeats(v) != (name == "nothing") {
			t.Errorf("with a change of %s, Repeats is %v", name, op.Repeats(v))
		}
	}
}

func TestPagesThatGoQuietArePacked(t *testing.T) {
	for name, turn := range map[string]struct{ date, wait int }{
		"a later date":                    {date: 1},
		"a day passes on the same date":   {wait: 1},
		"a day passes on an earlier date": {date: -9, wait: 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			v := new(Value)
			visit := func(page string, d civil.Date) {
				op := &Visit{Page: page, Date: d, InHour: true, DayExpires: 1, TotalExpires: 1, HourExpires: 1}
				op.SetVisitors([]string{"ann"})
				_ = op.Apply(v)
			}
			for page := range 300 {
				visit(strconv.Itoa(page), leapDay)
			}
			before := describe(v)
			time.Sleep(time.Duration(turn.wait) * longestDay)
			for range 20 {
				visit("other", leapDay.AddDays(turn.date))
			}
			_ = (&Forget{Page: "other"}).Apply(v)
			for page := range 300 {
				held := tablesOf(v, strconv.Itoa(page))
				for _, b := range slices.Concat(held.days.Get(strconv.Itoa(page)), held.hours.Get(strconv.Itoa(page))) {
					if b.Value.IsOpen() {
						t.Fatalf("%s: page %d is still open", name, page)
					}
				}
			}
			if describe(v) != before {
				t.Errorf("%s: packing changed the contents", name)
			}
		})
	}
}

// The model walks the wall clock a minute at a time. An hour starts when the minute is zero,
// or the clocks have just changed.
func TestHoursFollowTheWallClock(t *testing.T) {
	for zone, days := range map[string][]string{
		"America/New_York":    {"2024-03-10", "2024-11-03"},
		"Asia/Kolkata":        {"2024-01-01", "1969-12-31"},
		"Asia/Kathmandu":      {"2024-01-01", "1985-12-31"},
		"Australia/Lord_Howe": {"2024-04-06", "2024-10-05", "2041-01-01"},
		"Pacific/Chatham":     {"2024-04-06", "2024-09-28"},
		"Pacific/Apia":        {"2011-12-30"},
		"America/St_Johns":    {"2010-03-14", "2010-11-07"},
	} {
		place, err := time.LoadLocation(zone)
		if err != nil {
			t.Skip(err)
		}
		for _, day := range days {
			midnight, _ := time.Parse(time.DateOnly, day)
			var starts []Hour
			for at := midnight.Add(-3 * time.Hour).In(place); at.Before(midnight.Add(27 * time.Hour)); at = at.Add(time.Minute) {
				_, offset := at.Zone()
				if _, before := at.Add(-time.Minute).Zone(); at.Minute() == 0 || offset != before {
					starts = append(starts, Hour(at.Unix()))
				}
			}
			for i, next := range starts[1:] {
				for _, at := range []time.Time{starts[i].Time(), (starts[i] + 30).Time(), next.Time().Add(-1)} {
					if hour, after := HourOf(at, place); hour != starts[i] || after != next {
						t.Errorf("%v is in %v to %v, want %v to %v", at.In(place), hour.Time(), after.Time(), starts[i].Time(), next.Time())
					}
				}
			}
		}
	}
}

func TestSettingsThatAreOffStoreNothing(t *testing.T) {
	j, _ := NewJob(Config{})
	op, v := new(Visit), new(Value)
	if err := j.Visit(op, "p", time.Now(), []string{"ann"}); err != nil {
		t.Fatal(err)
	}
	_ = op.Apply(v)
	if held := tablesOf(v, "p"); held.hours.Len() != 0 || held.views.Len() != 0 || held.days.Get("p").Find(buckets.DateKey(op.Date), 0) == nil {
		t.Errorf("it holds %s", describe(v))
	}
}

func FuzzRecord(f *testing.F) { kindtest.FuzzRecord(f, Kind, records...) }

func FuzzPiece(f *testing.F) {
	kindtest.FuzzPiece(f, Kind, kindtest.Pieces(f, kindtest.Replay(f, Kind, visitA, importB))...)
}

func FuzzVersion1(f *testing.F) { fuzzGolden(f, "store-v1") }
func FuzzVersion2(f *testing.F) { fuzzGolden(f, "store-v2") }

func fuzzGolden(f *testing.F, name string) {
	golden, err := os.ReadFile("../../../hll/uv/testdata/" + name + ".golden")
	if err != nil {
		f.Fatal(err)
	}
	kindtest.FuzzSnapshot(f, Kind, oldFormat, golden)
}
