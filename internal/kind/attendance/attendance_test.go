package attendance

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/snapshot"
	"github.com/footfall/footfall/internal/testkit/heap"
	"github.com/footfall/footfall/internal/testkit/kindtest"
)

var leapDay = civil.Date{Year: 2024, Month: 2, Day: 29}

func bitmapOf(users ...int64) *bitmap.Bitmap {
	b := new(bitmap.Bitmap)
	for _, user := range users {
		_, _ = b.Set(user, true)
	}
	return b
}

func asText(data []byte) string { return string(snapshot.AppendText(nil, data)) }

// The records are written out by hand, since each must mean the same for ever. A varint here
// is twice its number.
const (
	date      = "\xe8\x07\x02\x1d"
	zeroTime  = "\xff\xdf\xe6\xa2\xe2\xa0\x1c"
	markA     = "\x05\x01a\x02" + date + "\x16\x02" // user 1, expiring at 10, at 1
	markB     = "\x05\x01b\x04" + date + "\x00\x02" // user 2, for ever, at 1
	markBLate = "\x05\x01b\x06" + date + "\x00\x28" // user 3, at 20
	unmarkB   = "\x06\x01b\x04" + date + "\x02"
	forgetA   = "\x03\x01a\x02"
	freeA     = "\x08\x14\x01\x01a"
	oldMarkB  = "\x01\x01b\x06" + date + zeroTime + "\x28"
	oldUnmark = "\x02\x01b\x04" + date + zeroTime + "\x28"
)

var (
	user3, _  = bitmapOf(3).MarshalBinary()
	importB   = "\x07\x28\x01b" + date + "\x00" + asText(user3)
	oldImport = "\x04\x28" + asText(oldFormat.Append(nil, func(b []byte) []byte {
		return append(b, "\x01\x01b\x01"+date+"\x3c"+asText(user3)+"\x00"...)
	}))
	records = []string{markA, markB, markBLate, unmarkB, forgetA, freeA, importB, oldMarkB, oldUnmark, oldImport}
)

func describe(v engine.Value) string {
	var days []string
	for item := range itemsOf(v.(*Value).view(), 0) {
		day := fmt.Sprint(item.Scope, slices.Collect(item.Users.Ones()))
		if item.Expires != engine.Never {
			day += fmt.Sprint("@", item.Expires)
		}
		days = append(days, day)
	}
	slices.Sort(days)
	return strings.Join(days, " ")
}

func TestEachRecordKeepsItsMeaning(t *testing.T) {
	for record, want := range map[string]string{
		markBLate: "a[1]@10 b[2 3]",
		importB:   "a[1]@10 b[2 3]",
		unmarkB:   "a[1]@10 b[]",
		forgetA:   "a[]@10 b[2]",
		freeA:     "b[2]",
		oldMarkB:  "b[2 3]",
		oldUnmark: "b[]",
		oldImport: "b[2 3]",
	} {
		if got := describe(kindtest.Replay(t, Kind, markA, markB, record)); got != want {
			t.Errorf("after %q: got %s, want %s", record, got, want)
		}
	}
	for _, record := range []string{markA, markB, unmarkB, forgetA, freeA, importB} {
		if op, _ := decode([]byte(record)); string(op.AppendRecord(nil)) != record {
			t.Errorf("%q is now written as %q", record, op.AppendRecord(nil))
		}
	}
}

func TestWhatChangesNothingRepeatsAndFreesNothing(t *testing.T) {
	v := kindtest.Replay(t, Kind, markA)
	for i, c := range []struct {
		op   engine.Op
		want bool
	}{
		{&Mark{Scope: "a", User: 1, Date: leapDay, Expires: 10}, true},
		{&Mark{Scope: "a", User: 1, Date: leapDay, Expires: 11}, false},
		{&Mark{Scope: "a", User: 2, Date: leapDay, Expires: 10}, false},
		{&Unmark{Scope: "a", User: 1, Date: leapDay}, false},
		{&Unmark{Scope: "a", User: 1, Date: leapDay, Head: engine.Head{Now: 10}}, true},
		{&Forget{Scope: "a", User: 1}, false},
		{&Forget{Scope: "a", User: 2}, true},
		{&Forget{Scope: "none", User: 1}, true},
	} {
		if c.op.Repeats(v) != c.want {
			t.Errorf("case %d: want %v", i, c.want)
		}
	}
}

func TestSplittingKeepsBitsAndLength(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 50 {
		whole := new(bitmap.Bitmap)
		for range r.IntN(8) {
			_, _ = whole.Set(min(max(r.Int64N(5)*64*partBits+r.Int64N(5)-2, 0), MaxUser), r.IntN(4) > 0)
		}
		u := split(whole)
		joined := bitmap.Or(u.appendBits(nil)...)
		if bitmap.XorCount(joined, whole) != 0 || joined.Len() != whole.Len() || u.count() != whole.Count() {
			t.Fatalf("%v came back as %v", slices.Collect(whole.Ones()), slices.Collect(joined.Ones()))
		}
		for user := range whole.Ones() {
			if !u.has(user) {
				t.Fatalf("%d is in the wrong part", user)
			}
		}
	}
}

func TestAMarkCopiesAtMostOnePartAndOnlyBesideARead(t *testing.T) {
	const partBytes = partBits / 8
	ref := engine.NewSingle(Kind, Spec.Name, Spec.Magic)
	dense, _ := bitmap.FromBytes(slices.Repeat([]byte{0x80}, 4*partBytes))
	write := func(op engine.Op) (allocated int64) {
		return heap.Allocated(func() {
			if err := ref.Write(t.Context(), op); err != nil {
				t.Fatal(err)
			}
		})
	}
	mark := func(user int64) int64 { return write(&Mark{User: user, Date: leapDay, Expires: engine.Never}) }
	write(&Import{Items: []Item{{Date: leapDay, Users: dense, Expires: engine.Never}}})

	l, days := local{ref.Engine}, Days{Span: Span{leapDay, leapDay.AddDays(1)}}
	if _, err := l.Count(t.Context(), ref.Key, days, AnyDay); err != nil || mark(1) > 10_000 {
		t.Errorf("a mark after a read made a copy (%v)", err)
	}
	var seen, copied int64
	err := l.eachPart(t.Context(), ref.Key, days, func(_ series, operands []*bitmap.Bitmap) error {
		copied += mark(3*partBits+1) + mark(3*partBits+2)
		seen += bitmap.OrCount(operands...)
		return nil
	})
	if err != nil || seen != dense.Count()+1 || copied > partBytes*3/2 {
		t.Errorf("the read saw %d users of %d (%v), and the marks beside it copied %d bytes", seen, dense.Count()+1, err, copied)
	}
}

func TestSizeFollowsTheSavedBytes(t *testing.T) {
	for _, step := range []int64{1, 2, 64, 1000, 200_000} {
		v := new(Value)
		for i := range int64(20_000) {
			_ = (&Mark{User: i * step, Date: leapDay, Expires: engine.Never}).Apply(v)
		}
		if saved := int64(len(strings.Join(kindtest.Pieces(t, v), ""))); v.Size() < saved/2 || v.Size() > 5*saved/2 {
			t.Errorf("IDs %d apart: Size is %d, and the pieces take %d", step, v.Size(), saved)
		}
	}
}

func FuzzRecord(f *testing.F) { kindtest.FuzzRecord(f, Kind, records...) }

func FuzzPiece(f *testing.F) {
	v := kindtest.Replay(f, Kind, markA, markB)
	_ = (&Mark{Scope: "b", User: MaxUser, Date: leapDay, Expires: 5}).Apply(v)
	kindtest.FuzzPiece(f, Kind, kindtest.Pieces(f, v)...)
}

func FuzzVersion1(f *testing.F) { fuzzGolden(f, "attendance-v1") }
func FuzzVersion2(f *testing.F) { fuzzGolden(f, "attendance-v2") }

func fuzzGolden(f *testing.F, name string) {
	golden, err := os.ReadFile("../../../streak/testdata/" + name + ".golden")
	if err != nil {
		f.Fatal(err)
	}
	kindtest.FuzzSnapshot(f, Kind, oldFormat, golden)
}
