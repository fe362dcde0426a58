package bitmap_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/footfall/footfall/bitmap"
)

// One bitmap for each day, with a user's ID as the offset, says who came on
// both days.
func Example() {
	day := func(users ...int64) *bitmap.Bitmap {
		var b bitmap.Bitmap
		for _, user := range users {
			if _, err := b.Set(user, true); err != nil {
				log.Fatal(err)
			}
		}
		return &b
	}
	monday, tuesday := day(1, 5, 9), day(1, 9, 12, 4_000_000_000)

	fmt.Println(slices.Collect(bitmap.And(monday, tuesday).Ones()), "came on both days")
	fmt.Println(bitmap.OrCount(monday, tuesday), "came at all")
	// Output:
	// [1 9] came on both days
	// 5 came at all
}

func ExampleBitmap_CountIn() {
	// Day d of the month is offset d-1: these are the 4th, 13th and 28th.
	month, err := bitmap.FromBytes([]byte{0x10, 0x08, 0x00, 0x10})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(month.CountIn(bitmap.BitRange(0, 6)), "in the first 7 days")
	fmt.Println(month.CountIn(bitmap.ByteRange(0, 6)), "in the first 7 bytes")
	// Output:
	// 1 in the first 7 days
	// 3 in the first 7 bytes
}

func ExampleBitmap_Fields() {
	var counters bitmap.Bitmap
	u4 := bitmap.Unsigned(4)
	results, err := counters.Fields(
		bitmap.IncrOp(u4, 0, 20, bitmap.Wrap),
		bitmap.IncrOp(u4, 4, 20, bitmap.Saturate),
		bitmap.IncrOp(u4, 8, 20, bitmap.Fail),
	)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n%x\n", results, counters.Bytes())
	// Output:
	// [{Value:4 OK:true} {Value:15 OK:true} {Value:0 OK:false}]
	// 4f00
}

func ExampleOp() {
	a, _ := bitmap.FromBytes([]byte{0b1100})
	b, _ := bitmap.FromBytes([]byte{0b1010})
	for _, op := range []bitmap.Op{bitmap.OpXor, bitmap.OpDiff} {
		result, err := op.Combine(a, b)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%v %04b\n", op, result.Bytes())
	}
	// Output:
	// XOR [0110]
	// DIFF [0100]
}

func ExampleRollingOrCounts() {
	monday, _ := bitmap.FromBytes([]byte{0b0011})
	tuesday, _ := bitmap.FromBytes([]byte{0b0110})
	thursday, _ := bitmap.FromBytes([]byte{0b1000})
	days := []*bitmap.Bitmap{monday, tuesday, nil, thursday}

	counts, err := bitmap.RollingOrCounts(context.Background(), days, 2)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(counts)
	// Output: [3 2 1]
}
