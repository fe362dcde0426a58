package footfall_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/stream"
)

func ExampleDB_Stream() {
	db := footfall.New(footfall.Config{}) // or footfall.Open, or redisstore.New
	ctx, stop := context.WithCancel(context.Background())
	jobs := db.Stream("jobs")
	if _, err := jobs.Add(ctx, "kind", "resize", "photo", "1234"); err != nil {
		log.Fatal(err)
	}

	err := jobs.Consume(ctx, "workers", stream.Consumer{
		Name: "worker-1",
		Handle: func(_ context.Context, d stream.Delivery) error {
			fmt.Println(d.Fields.Get("kind"), d.Fields.Get("photo"))
			stop()
			return nil
		},
	})
	if !errors.Is(err, context.Canceled) {
		log.Fatal(err)
	}
	// Output: resize 1234
}
