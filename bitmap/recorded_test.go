package bitmap

import (
	"errors"
	"math"
	"slices"
	"testing"
)

// The answers in this file were recorded from Redis 8.8.0.

func of(offsets ...int64) *Bitmap {
	b := new(Bitmap)
	for _, offset := range offsets {
		must(b.Set(offset, true))
	}
	return b
}

func fromString(s string) *Bitmap { return must(FromBytes([]byte(s))) }

func TestWorkedExamples(t *testing.T) {
	equal(t, must(of(21-1).Field(Unsigned(21), 0)), 1, "day 21 is the lowest bit of u21")
	equal(t, AndCount(of(1, 5, 9), of(1, 9, 12)), 2, "both days")
	equal(t, of(1_000_000_001).Len()/8, 125_000_001, "far offset")
}

func TestRecordedRanges(t *testing.T) {
	days, mixed, full := of(3, 12, 27), fromString("\xf3\x40"), fromString("\xff\xff")
	for command, c := range map[string]struct{ got, want int64 }{
		"BITCOUNT days 0 6":       {days.CountIn(ByteRange(0, 6)), 3},
		"BITCOUNT days 0 6 BIT":   {days.CountIn(BitRange(0, 6)), 1},
		"BITCOUNT days 1 1":       {days.CountIn(ByteRange(1, 1)), 1},
		"BITCOUNT mixed 0 -100":   {mixed.CountIn(ByteRange(0, -100)), 6},
		"BITCOUNT mixed -50 -100": {mixed.CountIn(ByteRange(-50, -100)), 0},
		"BITPOS mixed 1 -50 -100": {mixed.PosIn(true, ByteRange(-50, -100)), 0},
		"BITPOS mixed 0":          {mixed.Pos(false), 4},
		"BITPOS mixed 0 5":        {mixed.PosIn(false, BytesFrom(5)), -1},
		"BITPOS mixed 1 4 12 BIT": {mixed.PosIn(true, BitRange(4, 12)), 6},
		"BITPOS mixed 0 6 7 BIT":  {mixed.PosIn(false, BitRange(6, 7)), -1},
		"BITPOS full 0":           {full.Pos(false), 16},
		"BITPOS full 0 1":         {full.PosIn(false, BytesFrom(1)), 16},
		"BITPOS full 0 0 -1":      {full.PosIn(false, ByteRange(0, -1)), -1},
		"BITPOS missing 0 7 3":    {of().PosIn(false, ByteRange(7, 3)), 0},
		"BITPOS missing 1":        {of().Pos(true), -1},
	} {
		equal(t, c.got, c.want, command)
	}
}

func TestRecordedFields(t *testing.T) {
	u8, i4, i8 := Unsigned(8), Signed(4), Signed(8)
	for _, c := range []struct {
		b    *Bitmap
		ops  []FieldOp
		want []int64
	}{
		{of(), nil, nil},
		{of(2, 4, 5), []FieldOp{GetOp(Unsigned(6), 0), GetOp(Unsigned(29), 0)}, []int64{11, 92274688}},
		{fromString("\xe7\xc8"), []FieldOp{SetOp(i4, 0, 20, Saturate), GetOp(i4, 0), IncrOp(u8, 8, 100, Wrap)}, []int64{-2, 7, 44}},
		{of(), []FieldOp{
			SetOp(u8, 0, -1, Saturate), GetOp(u8, 0),
			SetOp(i8, 0, math.MinInt64+127, Saturate), GetOp(i8, 0),
			SetOp(i8, 0, math.MinInt64+128, Saturate), GetOp(i8, 0),
		}, []int64{0, 255, -1, 127, 127, -128}},
	} {
		var got []int64
		for _, result := range must(c.b.Fields(c.ops...)) {
			got = append(got, result.Value)
		}
		equal(t, slices.Equal(got, c.want), true, c.ops, got)
	}

	b := of()
	_, err := b.SetField(Unsigned(2), 100, 4, Fail)
	equal(t, errors.Is(err, ErrOverflow), true, err)
	matches(t, b, make(model, 13), "a failed write")
}

func TestRecordedOperators(t *testing.T) {
	want := map[string]string{
		"AND": "\x08\x00\x00", "OR": "\xfd\x0f\x00", "XOR": "\xad\x0e\x00", "ONE": "\xa5\x0e\x00",
		"DIFF": "\x80\x0e\x00", "DIFF1": "\x25\x00\x00", "ANDOR": "\x58\x01\x00", "NOT": "\x27\xf0",
	}
	for _, o := range operators {
		matches(t, o.build(fromString("\xd8\x0f"), fromString("\x19"), fromString("\x6c\x01\x00")), model(want[o.name]), o.name)
	}
}
