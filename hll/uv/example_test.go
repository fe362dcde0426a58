package uv_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll"
	"github.com/footfall/footfall/hll/uv"
)

func ExampleCounter() {
	ctx := context.Background()
	counter, err := uv.NewCounter(uv.Config{})
	if err != nil {
		log.Fatal(err)
	}
	noon := time.Date(2024, 1, 1, 12, 0, 0, 0, time.UTC)
	for i, visitors := range [][]string{{"u1", "u2", "u3"}, {"u3", "u4", "u5"}} {
		if err := counter.Visit(ctx, "shop:7", noon.AddDate(0, 0, i), visitors...); err != nil {
			log.Fatal(err)
		}
	}
	monday := civil.Date{Year: 2024, Month: 1, Day: 1}
	fmt.Println(counter.Count(ctx, monday, monday, "shop:7"))
	fmt.Println(counter.Count(ctx, monday, monday.AddDays(6), "shop:7"))
	// Output:
	// 3 <nil>
	// 5 <nil>
}

func ExampleCounter_Daily() {
	ctx := context.Background()
	counter, err := uv.NewCounter(uv.Config{Views: true})
	if err != nil {
		log.Fatal(err)
	}
	noon := time.Date(2024, 1, 1, 12, 0, 0, 0, time.UTC)
	for i, visitors := range [][]string{{"ann", "bob", "ann"}, {"ann"}} {
		if err := counter.Visit(ctx, "/home", noon.AddDate(0, 0, i), visitors...); err != nil {
			log.Fatal(err)
		}
	}
	monday := civil.Date{Year: 2024, Month: 1, Day: 1}
	fmt.Println(counter.Daily(ctx, monday, monday.AddDays(2), "/home"))
	fmt.Println(counter.Views(ctx, monday, monday.AddDays(2), "/home"))
	// Output:
	// [2 1 0] <nil>
	// 4 <nil>
}

func ExampleCounter_CountBetween() {
	ctx := context.Background()
	counter, err := uv.NewCounter(uv.Config{KeepHours: 48})
	if err != nil {
		log.Fatal(err)
	}
	now := time.Now()
	for visitor, ago := range map[string]time.Duration{"ann": time.Minute, "bob": 5 * time.Hour, "cy": 30 * time.Hour} {
		if err := counter.Visit(ctx, "/home", now.Add(-ago), visitor); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(counter.CountBetween(ctx, now.Add(-24*time.Hour), now, "/home"))
	// Output: 2 <nil>
}

func ExampleCounter_Sketch() {
	ctx := context.Background()
	counter, err := uv.NewCounter(uv.Config{})
	if err != nil {
		log.Fatal(err)
	}
	noon := time.Date(2024, 1, 1, 12, 0, 0, 0, time.UTC)
	monday := civil.Date{Year: 2024, Month: 1, Day: 1}
	sketches := map[string]*hll.Sketch{}
	for page, visitors := range map[string][]string{"/pricing": {"ann", "bob", "cy"}, "/signup": {"bob", "cy", "di"}} {
		if err := counter.Visit(ctx, page, noon, visitors...); err != nil {
			log.Fatal(err)
		}
		if sketches[page], err = counter.Sketch(ctx, monday, monday, page); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(hll.IntersectionCount(sketches["/pricing"], sketches["/signup"]), "saw both")
	// Output: 2 saw both
}
