package attrs

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/footfall/footfall/internal/snapshot"
)

func randomPacked(t testing.TB, r *rand.Rand, names int) Packed {
	a := Attrs{Numbers: map[string]float64{}}
	for range r.IntN(4) {
		a.Tags = append(a.Tags, strconv.Itoa(r.IntN(names)))
	}
	for range r.IntN(3) {
		a.Numbers[strconv.Itoa(r.IntN(3))] = []float64{math.Inf(-1), 0, 1, 2, r.Float64() * 3}[r.IntN(5)]
	}
	p, err := Pack(a)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func randomWhere(r *rand.Rand, names int) (where []Match) {
	for range 1 + r.IntN(2) {
		low := float64(r.IntN(4) - 1)
		where = append(where, []Match{
			Tagged(strconv.Itoa(r.IntN(names)), strconv.Itoa(r.IntN(names))),
			Between(strconv.Itoa(r.IntN(4)), low, low+float64(r.IntN(4))),
			Tagged(strconv.Itoa(r.IntN(names))),
			Between("0", math.Inf(-1), math.Inf(1)),
		}[r.IntN(4)])
	}
	return where
}

func TestTableMatchesItsRows(t *testing.T) {
	for _, names := range []int{3, 300} {
		r := rand.New(rand.NewPCG(1, uint64(names)))
		table, rows := NewTable(1, 1), []Packed{""}
		var clone *Table
		var then []Packed
		for step := range 6000 {
			i, j := r.IntN(len(rows)), r.IntN(len(rows))
			switch choice := r.IntN(10); {
			case step%1500 == 1499:
				table.Truncate(i + 1)
				rows = rows[:i+1]
			case choice < 3 && len(rows) < MaxRows:
				table.Append()
				rows = append(rows, "")
			case choice < 4 && len(rows) > 1:
				table.Delete(i)
				rows = slices.Delete(rows, i, i+1)
			case choice < 7:
				table.Move(i, j)
				moved := rows[i]
				rows = slices.Insert(slices.Delete(rows, i, i+1), j, moved)
			default:
				rows[i] = randomPacked(t, r, names)
				table.Set(i, rows[i])
			}
			if step%100 == 0 {
				clone, then = table.Clone(), slices.Clone(rows)
			}
			where := randomWhere(r, names)
			checkTable(t, table, rows, where)
			checkTable(t, clone, then, where)
		}
	}
}

func checkTable(t *testing.T, table *Table, rows []Packed, where []Match) {
	t.Helper()
	var want []int
	for i, p := range rows {
		if table.At(i) != p {
			t.Fatalf("row %d is %q, want %q", i, table.At(i), p)
		}
		if p.Matches(where) {
			want = append(want, i)
		}
	}
	if got := slices.Collect(table.Select(where).All()); !slices.Equal(got, want) || len(want) > 0 && !table.MayPass(where) {
		t.Fatalf("%+v selects %v, want %v", where, got, want)
	}
}

func TestTagsWithOneHashStayApart(t *testing.T) {
	var c tagColumns
	a, b := tag{7, "a"}, tag{7, "b"}
	c.add(a, 0)
	if !c.anyOf([]tag{b}).Empty() {
		t.Error("found a tag by its hash alone")
	}
	c.add(b, 1)
	c.remove(a, 0)
	if c.anyOf([]tag{a, b}) != row(1) {
		t.Error("removing one tag disturbed the other")
	}
}

func TestMatchesCanBeReadBack(t *testing.T) {
	tagged, between := Tagged("a", "b"), Between("n", 1, 2)
	tags, isTagged := TagsOf(tagged)
	number, low, high, isRange := RangeOf(between)
	if !isTagged || !slices.Equal(tags, []string{"a", "b"}) || !isRange || number != "n" || low != 1 || high != 2 {
		t.Errorf("got %v, and %q from %v to %v", tags, number, low, high)
	}
	_, isTagged = TagsOf(between)
	_, _, _, isRange = RangeOf(tagged)
	if isTagged || isRange {
		t.Error("one kind of match passed for the other")
	}
}

// Whatever parses is the one encoding of valid attributes.
func FuzzParse(f *testing.F) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 5 {
		p := string(randomPacked(f, r, 9))
		for n := range len(p) {
			f.Add(p[:n+1])
		}
	}
	const one, nan = "\x00\x00\x00\x00\x00\x00\xf0\x3f", "\x01\x00\x00\x00\x00\x00\xf8\x7f"
	for _, s := range []string{"\x01\x00\x00", "\x00\x00\x00a", "\x02", "\x01\x01\x00\x00", "\x01\x00\x01\x01a" + nan, "\x01\x00\x02\x01b" + one + "\x01a" + one} {
		f.Add(s)
	}
	f.Add("\x01\x41" + strings.Repeat("\x01a", MaxTags+1) + "\x00")
	f.Fuzz(func(t *testing.T, s string) {
		p, err := Parse(s)
		if err != nil {
			if !errors.Is(err, snapshot.ErrCorrupt) && !errors.Is(err, snapshot.ErrVersion) {
				t.Fatal(err)
			}
			return
		}
		if again, err := Pack(p.Unpack()); again != p || err != nil {
			t.Fatalf("%q packs again as %q, %v", p, again, err)
		}
	})
}
