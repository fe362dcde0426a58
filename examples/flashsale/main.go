// Flashsale shows an ordinary Redis app running on the fake, with no server.
//
// A crowd rushes at a small stock, and everyone clicks twice. A Lua script
// guards the stock, a set remembers the buyers, and a stream carries the orders
// to a warehouse.
//
//	go run ./examples/flashsale
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/redistest"
)

const (
	stock    = 50
	shoppers = 200
	clicks   = 2 // by each shopper
)

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer) error {
	srv := redistest.NewServer()
	defer srv.Close()
	rdb := redis.NewClient(&redis.Options{Addr: "fake", Dialer: srv.Dial})
	defer rdb.Close()

	s, err := openSale(ctx, rdb, "kettle", stock)
	if err != nil {
		return err
	}
	var sold, repeated, tooLate int
	for _, err := range rush(ctx, s) {
		switch {
		case err == nil:
			sold++
		case errors.Is(err, errAlreadyBought):
			repeated++
		case errors.Is(err, errSoldOut):
			tooLate++
		default:
			return err
		}
	}
	fmt.Fprintf(w, "%d shoppers clicked %d times for %d kettles\n", shoppers, shoppers*clicks, stock)
	fmt.Fprintf(w, "%d clicks bought one, %d came from a buyer, and %d came too late\n", sold, repeated, tooLate)

	parcels := map[string]int{}
	err = s.ship(ctx, func(_, buyer string) error {
		parcels[buyer]++
		return nil
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "the warehouse shipped to %d buyers\n", len(parcels))
	return nil
}

// rush sends every click at once, and returns how each ended.
func rush(ctx context.Context, s *sale) []error {
	outcomes := make([]error, shoppers*clicks)
	var crowd sync.WaitGroup
	for click := range outcomes {
		crowd.Go(func() {
			outcomes[click] = s.buy(ctx, fmt.Sprint("shopper-", click/clicks))
		})
	}
	crowd.Wait()
	return outcomes
}
