package hll_test

import (
	"fmt"
	"log"
	"strconv"

	"github.com/footfall/footfall/hll"
)

func Example() {
	var visitors hll.Sketch
	for id := 1; id <= 100_000; id++ {
		visitors.Add("u" + strconv.Itoa(id))
	}
	fmt.Println(visitors.Count())
	// Output: 100425
}

func ExampleSketch_Merge() {
	var monday, tuesday, week hll.Sketch
	monday.Add("u1", "u2", "u3")
	tuesday.Add("u3", "u4", "u5")
	week.Merge(&monday, &tuesday)
	fmt.Println(week.Count())
	// Output: 5
}

func ExampleUnionCount() {
	var monday, tuesday hll.Sketch
	monday.Add("ann", "bo", "cy")
	tuesday.Add("bo", "cy", "di")
	fmt.Println(hll.UnionCount(&monday, &tuesday), hll.UnionCount(&monday, &monday, nil))
	// Output: 4 3
}

func ExampleIntersectionCount() {
	var lastWeek, thisWeek hll.Sketch
	lastWeek.Add("ann", "bo", "cy")
	thisWeek.Add("bo", "cy", "di")
	fmt.Println(hll.IntersectionCount(&lastWeek, &thisWeek), "came back")
	// Output: 2 came back
}

func ExampleSketch_UnmarshalBinary() {
	// What GET returns after PFADD of "a".
	fromRedis := []byte("HYLL\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x80q\xa6\x84NW")

	var s hll.Sketch
	if err := s.UnmarshalBinary(fromRedis); err != nil {
		log.Fatal(err)
	}
	fmt.Println(s.Add("a"), s.Add("b"), s.Count())
	// Output: false true 2
}
