package civil_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/footfall/footfall/civil"
)

func TestEveryDayOfFourCenturies(t *testing.T) {
	first := civil.Date{1801, 1, 1}
	n := 0
	for year := 1801; year <= 2200; year++ {
		lengths := []int{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}
		if year%4 == 0 && (year%100 != 0 || year%400 == 0) {
			lengths[1]++
		}
		for m, length := range lengths {
			month := time.Month(m + 1)
			for day := 1; day <= length; day, n = day+1, n+1 {
				d := civil.Date{year, month, day}
				if !d.IsValid() || first.AddDays(n) != d || d.AddDays(-n) != first || d.Sub(first) != n ||
					d.LastOfMonth().Day != length || d.Weekday() != (time.Thursday+time.Weekday(n))%7 {
					t.Fatalf("%v, day %d, disagrees with the calendar", d, n)
				}
			}
			if d := (civil.Date{year, month, length + 1}); d.IsValid() {
				t.Fatalf("%v is valid", d)
			}
		}
	}
}

func TestAddDaysDoesNotWrap(t *testing.T) {
	for d, n := range map[civil.Date]int{
		{9999, 12, 31}: 1, {1, 1, 1}: -1, {2024, 1, 1}: math.MaxInt, {2024, 1, 2}: math.MinInt, {2023, 2, 29}: 0, {}: 400,
	} {
		if got := d.AddDays(n); got != (civil.Date{}) {
			t.Errorf("%v + %d = %v, want the zero Date", d, n, got)
		}
	}
}

func TestBadInput(t *testing.T) {
	for _, s := range []string{"", "2023-02-29", "2024-13-01", "0000-01-01", "2024-1-5", "21/11/2024", "2024-11-21T00:00:00Z"} {
		if _, err := civil.ParseDate(s); !errors.Is(err, civil.ErrDate) || !strings.Contains(err.Error(), `"`+s+`"`) {
			t.Errorf("ParseDate(%q): %v", s, err)
		}
	}
	if err := civil.ValidateRange(civil.Date{2024, 2, 1}, civil.Date{2024, 1, 31}); !errors.Is(err, civil.ErrRange) {
		t.Errorf("reversed range: %v", err)
	}
	if _, err := json.Marshal(civil.Date{2023, 2, 29}); !errors.Is(err, civil.ErrDate) {
		t.Errorf("marshalling an impossible date: %v", err)
	}
	for _, start := range []time.Duration{-1, 24 * time.Hour} {
		if err := (civil.Clock{DayStart: start}).Validate(); !errors.Is(err, civil.ErrClock) {
			t.Errorf("DayStart %v: %v", start, err)
		}
	}
}

func TestClockFollowsTheWall(t *testing.T) {
	// São Paulo skipped midnight, Lord Howe shifts by half an hour, and Samoa
	// skipped 30 December 2011.
	for _, zone := range []string{"America/New_York", "America/Sao_Paulo", "Australia/Lord_Howe", "Pacific/Apia"} {
		loc, err := time.LoadLocation(zone)
		if err != nil {
			t.Fatal(err)
		}
		for _, minutes := range []int{0, 90, 150, 240, 1410} {
			for _, year := range []int{2011, 2040} {
				c := civil.Clock{Location: loc, DayStart: time.Duration(minutes) * time.Minute}
				at := time.Date(year, 2, 1, 0, 0, 0, 0, loc)
				for latest := c.DateOf(at); latest.Compare(civil.Date{year + 1, 1, 3}) < 0; at = at.Add(30 * time.Minute) {
					want := civil.Date{at.Year(), at.Month(), at.Day()}
					if at.Hour()*60+at.Minute() < minutes {
						want = want.AddDays(-1)
					}
					if want.Compare(latest) < 0 {
						want = latest // the clocks went back, but the day has begun
					}
					if got := c.DateOf(at.UTC()); got != want {
						t.Fatalf("DayStart %v: DateOf(%v) = %v, want %v", c.DayStart, at, got, want)
					}
					for latest.Compare(want) < 0 {
						latest = latest.AddDays(1)
						if !c.StartOf(latest).Equal(at) {
							t.Fatalf("DayStart %v: StartOf(%v) = %v, want %v", c.DayStart, latest, c.StartOf(latest), at)
						}
					}
				}
			}
		}
	}
}

func FuzzDateText(f *testing.F) {
	f.Add("2024-02-29")
	f.Add("")
	f.Fuzz(func(t *testing.T, s string) {
		var d civil.Date
		if d.UnmarshalText([]byte(s)) != nil {
			return
		}
		if text, err := d.MarshalText(); err != nil || string(text) != s {
			t.Errorf("%q came back as %q, %v", s, text, err)
		}
	})
}

func BenchmarkDateOf(b *testing.B) {
	c, now := civil.Clock{Location: time.FixedZone("CST", 8*3600), DayStart: 4 * time.Hour}, time.Now()
	for b.Loop() {
		c.DateOf(now)
	}
}

func ExampleClock_DateOf() {
	shanghai := time.FixedZone("CST", 8*60*60)
	bar := civil.Clock{Location: shanghai, DayStart: 4 * time.Hour}
	fmt.Println(bar.DateOf(time.Date(2024, 3, 1, 3, 59, 0, 0, shanghai)))
	fmt.Println(bar.DateOf(time.Date(2024, 3, 1, 4, 0, 0, 0, shanghai)))
	// Output:
	// 2024-02-29
	// 2024-03-01
}
