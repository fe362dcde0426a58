package layout

import (
	"errors"
	"testing"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

func date(year int, month time.Month, day int) civil.Date {
	return civil.Date{Year: year, Month: month, Day: day}
}

var day = date(2024, 1, 10)

func TestBadPatterns(t *testing.T) {
	for _, c := range []Config{
		{Streak: Choice{Pattern: "sign:<yyyy><mm>"}},
		{Streak: Choice{Pattern: "sign:<name>:<yyyy><mm><dd>"}},
		{Streak: Choice{Pattern: "sign:<name>:<name>:<yyyy><mm>"}},
		{Streak: Choice{Pattern: "sign:<user>:<yyyy><mm>"}},
		{Attendance: Choice{Pattern: "active:<name>:<yyyy><mm>"}},
		{Visitors: Choice{Pattern: "uv"}},
		{Total: Choice{Pattern: "uv:<name>:<yyyy>"}},
		{Total: Choice{"uv:<name>", func(string, civil.Date) string { return "" }}},
		{Prefix: "{a}"},
	} {
		if _, err := New(c); !errors.Is(err, engine.ErrConfig) {
			t.Errorf("%+v gave %v", c, err)
		}
	}
}

func TestReadingKeys(t *testing.T) {
	l, _ := New(Config{
		Prefix:     "<mm>:",
		Streak:     Choice{Pattern: "sign:user:<name>:<yyyy><mm>"},
		Attendance: Choice{Pattern: "<dd>.<mm>.<yyyy>/<name>"},
		Total:      Choice{Pattern: "<name>:all"},
	})
	for _, c := range []struct {
		f         *Family
		key, name string
		date      civil.Date
	}{
		{l.Streaks, "sign:user:1001:202411", "1001", date(2024, 11, 1)},
		{l.Streaks, "sign:user:a:202401:098706", "a:202401", date(987, 6, 1)},
		{l.Freezes, "<mm>:freeze:sign:user::202411", "", date(2024, 11, 1)},
		{l.Attendance, "29.02.2024/{%}", "{%}", date(2024, 2, 29)},
		{l.Visitors, "<mm>:uv:{%257B%7D}:20240110", "%7B}", day},
		{l.Visitors, "<mm>:uv:{%}:20240110", "", day},
		{l.Totals, "shop:all", "shop", civil.Date{}},
	} {
		if got, ok := l.Parse(c.f, "", c.key); !ok || got != (Bucket{Key: c.key, Name: c.name, Date: c.date}) || c.f.Key("", c.name, c.date) != c.key {
			t.Errorf("%q reads as %v, %v, and its bucket has the key %q", c.key, got, ok, c.f.Key("", c.name, c.date))
		}
	}
	for f, keys := range map[*Family][]string{
		l.Streaks:    {"", "sign:user:1:202413", "sign:user:1:2024+1", "sign:user:1:000001", "sign:user:1:20241101"},
		l.Attendance: {"29.02.2023/a", "00.02.2024/a"},
		l.Visitors:   {"<mm>:uv:{}:20240110", "<mm>:uv:{%41}:20240110", "<mm>:uv:{a}:total"},
		l.Totals:     {"29.02.2024/a:all"}, // a day of the scope "a:all"
	} {
		for _, key := range keys {
			if got, ok := l.Parse(f, "", key); ok {
				t.Errorf("%q reads as %v", key, got)
			}
		}
	}
}

func FuzzPattern(f *testing.F) {
	f.Add("sign:<name>:<yyyy><mm>", "a:202401")
	f.Add("", "{%}")
	f.Fuzz(func(t *testing.T, text, name string) {
		l, err := New(Config{Streak: Choice{Pattern: text}})
		if err != nil {
			return
		}
		month := day.FirstOfMonth()
		for _, p := range []*pattern{l.Streaks.pattern, l.Freezes.pattern} {
			if got, d, ok := p.parse(p.key(name, month)); !ok || got != name || d != month {
				t.Errorf("%q reads as %q, %v, %v", p.key(name, month), got, d, ok)
			}
			if got, d, ok := p.parse(name); ok && p.key(got, d) != name {
				t.Errorf("%q reads as %q, %v", name, got, d)
			}
		}
	})
}

// FuzzNames holds every name to a key of its own, which reads back, and to side keys in its slot.
func FuzzNames(f *testing.F) {
	for _, name := range []string{"", "a", "}", "{}a", "roster", "%roster", "sub(a):x", "app:sub(a):x", "%sub(a):x", "uv:{a}:total"} {
		for _, sub := range []string{"a", "{a}", "{", "{}", ")"} {
			f.Add("", sub, name)
			f.Add("app:", sub, name)
		}
	}
	f.Fuzz(func(t *testing.T, prefix, sub, name string) {
		l, err := New(Config{Prefix: prefix})
		if err != nil {
			return
		}
		spaces := []engine.Space{"", engine.Space("").Sub(sub), engine.Space("").Sub(sub).Sub("a")}
		for _, space := range spaces {
			key := l.Name(engine.AnyKey(space, name))
			for _, other := range spaces {
				got, ok := l.NameIn(other, key)
				if ok && (other != space || got != name) || !ok && other == space && space != "" {
					t.Errorf("the key %q of %q reads as %q, %v in %q", key, space, got, ok, other)
				}
			}
			for _, side := range []string{l.Attrs(engine.AnyKey(space, name)), l.Scratch(space, key)} {
				if wire.SlotOf(side) != wire.SlotOf(key) {
					t.Errorf("%q is not in the slot of %q", side, key)
				}
			}
		}
	})
}
