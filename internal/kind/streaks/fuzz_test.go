package streaks

import (
	"encoding/binary"
	"os"
	"testing"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/snapshot"
)

// survives checks that a table can be saved, loaded, written and swept.
func survives(t *testing.T, tb *table) {
	m := contents(tb.view())
	m.check(t, "the table", tb)
	m.check(t, "its copy", load(t, piecesOf(tb)))
	for _, b := range m {
		if !b.Month.Day(1).IsValid() || b.Days == 0 {
			t.Fatalf("it has %v", b)
		}
		b.Expires = 1000
		m.set(b, true, 999)
		tb.merge(&b, 999)
	}
	m.check(t, "the changed table", tb)
	if tb.sweepAll(engine.Never - 1); tb.NextExpiry() != engine.Never {
		t.Errorf("something still expires at %d", tb.NextExpiry())
	}
}

func sampleTable() *table {
	return tableOf(40, func(i int) Bucket {
		return Bucket{Frozen: i%3 == 0, Days: Days(1 + i), Expires: engine.Deadline(1 + i%2)}
	})
}

func releasedSetRecord(user string, expires time.Time, now int64) []byte {
	b := append(snapshot.AppendText([]byte{opReleasedDay}, user), 0xE8, 0x07, 1, 1, 1) // it sets 2024-01-01
	return binary.AppendVarint(binary.AppendVarint(b, expires.UnixMilli()), now)
}

func TestAReleasedRecordFreesEveryonesExpiredMonths(t *testing.T) {
	tb := new(table)
	for _, record := range [][]byte{
		releasedSetRecord("gone", time.UnixMilli(5), 1), releasedSetRecord("kept", time.UnixMilli(6), 1), releasedSetRecord("ann", time.Time{}, 5),
	} {
		if op, err := decode(record); err != nil || op.Apply(tb) != nil {
			t.Fatal(err)
		}
	}
	m := model{}
	m.set(Bucket{"kept", 2024 * monthsPerYear, false, OneDay(1), 6}, true, 0)
	m.set(Bucket{"ann", 2024 * monthsPerYear, false, OneDay(1), engine.Never}, true, 0)
	m.check(t, "the table", tb)
}

func golden(f *testing.F, name string) []byte {
	data, err := os.ReadFile("../../../streak/testdata/" + name + ".golden")
	if err != nil {
		f.Fatal(err)
	}
	return data
}

func FuzzRecord(f *testing.F) {
	set := Set{User: "1", Date: civil.Date{Year: 2024, Month: 1, Day: 31}}
	for _, op := range []engine.Op{
		&set, &Set{User: "2", Date: set.Date, Value: true, Expires: 9}, &Forget{User: "3"},
		&Import{Buckets: []Bucket{set.bucket()}}, &sweep{upTo: 1, users: []string{"4"}},
	} {
		f.Add(op.AppendRecord(nil))
	}
	f.Add(releasedSetRecord("ann", time.Time{}, 1))
	f.Add(snapshot.AppendText([]byte{opReleasedMerge, 2}, golden(f, "tracker-v2")))
	f.Fuzz(func(t *testing.T, record []byte) {
		tb := sampleTable()
		if op, err := decode(record); err == nil && op.Apply(tb) == nil {
			survives(t, tb)
		}
	})
}

func FuzzPiece(f *testing.F) {
	for _, piece := range piecesOf(sampleTable())[:8] {
		f.Add(piece)
	}
	f.Fuzz(func(t *testing.T, piece []byte) {
		if tb := new(table); tb.Load(piece) == nil {
			survives(t, tb)
		}
	})
}

func FuzzSnapshot(f *testing.F) {
	for _, name := range []string{"tracker-v1", "tracker-v2"} {
		_ = snapshotFormat.Decode(golden(f, name), func(r *snapshot.Reader) { f.Add(r.Version(), r.Next(r.Len())) })
	}
	f.Fuzz(func(t *testing.T, version byte, body []byte) {
		format := snapshotFormat
		format.Version = version
		if tb := new(table); tb.LoadSnapshot(format.Append(nil, func(b []byte) []byte { return append(b, body...) })) == nil {
			survives(t, tb)
		}
	})
}
