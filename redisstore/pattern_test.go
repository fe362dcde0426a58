package redisstore

import (
	"testing"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/testkit/contract"
)

func TestBadPatterns(t *testing.T) {
	for _, c := range []Config{
		{StreakPattern: "sign:<yyyy><mm>"},
		{StreakPattern: "sign:<name>:<yyyy><mm><dd>"},
		{StreakPattern: "sign:<name>:<name>:<yyyy><mm>"},
		{StreakPattern: "sign:<user>:<yyyy><mm>"},
		{AttendancePattern: "active:<name>:<yyyy><mm>"},
		{VisitorsPattern: "uv"},
		{TotalPattern: "uv:<name>:<yyyy>"},
		{TotalPattern: "uv:<name>", TotalKey: func(string) string { return "" }},
	} {
		wantErr(t, ErrConfig, errOf(newDB(c)))
	}
}

func TestReadingKeys(t *testing.T) {
	l := must(newLayout(Config{
		Prefix:            "<mm>:",
		StreakPattern:     "sign:user:<name>:<yyyy><mm>",
		AttendancePattern: "<dd>.<mm>.<yyyy>/<name>",
		TotalPattern:      "<name>:all",
	}))
	for _, c := range []struct {
		f         *family
		key, name string
		date      civil.Date
	}{
		{l.streaks, "sign:user:1001:202411", "1001", contract.Date(2024, 11, 1)},
		{l.streaks, "sign:user:a:202401:098706", "a:202401", contract.Date(987, 6, 1)},
		{l.freezes, "<mm>:freeze:sign:user::202411", "", contract.Date(2024, 11, 1)},
		{l.attendance, "29.02.2024/{%}", "{%}", contract.Date(2024, 2, 29)},
		{l.visitors, "<mm>:uv:{%257B%7D}:20240110", "%7B}", day},
		{l.visitors, "<mm>:uv:{%}:20240110", "", day},
		{l.totals, "shop:all", "shop", civil.Date{}},
	} {
		if got, ok := l.parse(c.f, c.key); !ok || got != (foundKey{c.key, c.name, c.date}) || c.f.key(c.name, c.date) != c.key {
			t.Errorf("%q reads as %v, %v, and its bucket has the key %q", c.key, got, ok, c.f.key(c.name, c.date))
		}
	}
	for f, keys := range map[*family][]string{
		l.streaks:    {"", "sign:user:1:202413", "sign:user:1:2024+1", "sign:user:1:000001", "sign:user:1:20241101"},
		l.attendance: {"29.02.2023/a", "00.02.2024/a"},
		l.visitors:   {"<mm>:uv:{}:20240110", "<mm>:uv:{%41}:20240110", "<mm>:uv:{a}:total"},
		l.totals:     {"29.02.2024/a:all"}, // a day of the scope "a:all"
	} {
		for _, key := range keys {
			if got, ok := l.parse(f, key); ok {
				t.Errorf("%q reads as %v", key, got)
			}
		}
	}
}

func FuzzPattern(f *testing.F) {
	f.Add("sign:<name>:<yyyy><mm>", "a:202401")
	f.Add("", "{%}")
	f.Fuzz(func(t *testing.T, text, name string) {
		l, err := newLayout(Config{StreakPattern: text})
		if err != nil {
			return
		}
		month := day.FirstOfMonth()
		for _, p := range []*pattern{l.streaks.pattern, l.freezes.pattern} {
			if got, d, ok := p.parse(p.key(name, month)); !ok || got != name || d != month {
				t.Errorf("%q reads as %q, %v, %v", p.key(name, month), got, d, ok)
			}
			if got, d, ok := p.parse(name); ok && p.key(got, d) != name {
				t.Errorf("%q reads as %q, %v", name, got, d)
			}
		}
	})
}
