package main

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/redistest"
)

func TestRun(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	const want = `200 shoppers clicked 400 times for 50 kettles
50 clicks bought one, 50 came from a buyer, and 300 came too late
the warehouse shipped to 50 buyers
`
	if out.String() != want {
		t.Errorf("got:\n%swant:\n%s", &out, want)
	}
}

// startSale opens a sale of two items on a fake of its own.
func startSale(t *testing.T) (*sale, *redistest.Server) {
	t.Helper()
	srv := redistest.Start(t)
	rdb := redis.NewClient(&redis.Options{Addr: "fake", Dialer: srv.Dial})
	t.Cleanup(func() { rdb.Close() })
	s, err := openSale(t.Context(), rdb, "kettle", 2)
	if err != nil {
		t.Fatal(err)
	}
	return s, srv
}

func TestBuy(t *testing.T) {
	s, _ := startSale(t)
	for _, click := range []struct {
		buyer string
		want  error
	}{{"a", nil}, {"a", errAlreadyBought}, {"b", nil}, {"c", errSoldOut}, {"b", errAlreadyBought}} {
		if err := s.buy(t.Context(), click.buyer); !errors.Is(err, click.want) {
			t.Errorf("buy(%q) = %v, want %v", click.buyer, err, click.want)
		}
	}
	if _, err := openSale(t.Context(), s.rdb, "kettle", 2); err == nil {
		t.Error("the sale opened twice")
	}
	if left := s.rdb.Get(t.Context(), s.stock).Val(); left != "0" {
		t.Errorf("the stock is %q, want 0", left)
	}
}

func TestBuyWhileRedisIsFull(t *testing.T) {
	s, srv := startSale(t)
	setMaxMemory := func(bytes string) {
		if _, err := srv.Do("CONFIG", "SET", "maxmemory", bytes); err != nil {
			t.Fatal(err)
		}
	}
	setMaxMemory("1")
	if err := s.buy(t.Context(), "a"); !redis.HasErrorPrefix(err, "OOM") {
		t.Errorf("buy = %v, want OOM", err)
	}
	setMaxMemory("0")
	if err := s.buy(t.Context(), "a"); err != nil {
		t.Errorf("the second try gave %v", err)
	}
	if left := s.rdb.Get(t.Context(), s.stock).Val(); left != "1" {
		t.Errorf("the stock is %q, want 1", left)
	}
}

func TestShipAfterFailure(t *testing.T) {
	s, _ := startSale(t)
	for _, buyer := range []string{"a", "b"} {
		if err := s.buy(t.Context(), buyer); err != nil {
			t.Fatal(err)
		}
	}
	errNoVan := errors.New("no van")
	if err := s.ship(t.Context(), func(_, _ string) error { return errNoVan }); !errors.Is(err, errNoVan) {
		t.Fatalf("ship = %v, want %v", err, errNoVan)
	}

	var shipped []string
	for range 2 {
		err := s.ship(t.Context(), func(_, buyer string) error {
			shipped = append(shipped, buyer)
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if want := []string{"a", "b"}; !slices.Equal(shipped, want) {
		t.Errorf("shipped to %v, want %v", shipped, want)
	}
}
