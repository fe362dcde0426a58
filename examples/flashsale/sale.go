package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"github.com/redis/go-redis/v9"
)

//go:embed buy.lua
var buySource string

var buyScript = redis.NewScript(buySource)

var (
	errSoldOut       = errors.New("sold out")
	errAlreadyBought = errors.New("already bought")
)

// warehouse is the consumer group that ships orders.
const warehouse = "warehouse"

// A sale sells a limited stock of one product, one to a buyer. This is ordinary
// go-redis code: it does not know whether it talks to Redis or to the fake.
type sale struct {
	rdb redis.UniversalClient

	stock  string // the key of a counter
	buyers string // of a set
	orders string // of a stream
}

// openSale starts the sale of a product, which must not have had one.
func openSale(ctx context.Context, rdb redis.UniversalClient, product string, stock int) (*sale, error) {
	prefix := "sale:{" + product + "}:" // the braces keep the keys in one slot of a cluster
	s := &sale{rdb: rdb, stock: prefix + "stock", buyers: prefix + "buyers", orders: prefix + "orders"}
	// The group comes first: it fails if the sale is open, before the stock is reset.
	if err := rdb.XGroupCreateMkStream(ctx, s.orders, warehouse, "0").Err(); err != nil {
		return nil, fmt.Errorf("open the sale of %q: %w", product, err)
	}
	return s, rdb.Set(ctx, s.stock, stock, 0).Err()
}

// buy sells one item to buyer, and files the order.
func (s *sale) buy(ctx context.Context, buyer string) error {
	err := buyScript.Run(ctx, s.rdb, []string{s.stock, s.buyers, s.orders}, buyer).Err()
	switch {
	case err == nil:
		return nil
	case strings.HasPrefix(err.Error(), "SOLDOUT "):
		return errSoldOut
	case strings.HasPrefix(err.Error(), "BOUGHT "):
		return errAlreadyBought
	}
	return err
}

// ship calls send for each order not yet shipped, oldest first. An order is
// acknowledged only once it is sent, so after a failure the next call has it again.
func (s *sale) ship(ctx context.Context, send func(order, buyer string) error) error {
	const unacknowledged, unread, noWait = "0", ">", -1
	for _, from := range []string{unacknowledged, unread} {
		read := &redis.XReadGroupArgs{Group: warehouse, Consumer: "packer", Streams: []string{s.orders, from}, Block: noWait}
		streams, err := s.rdb.XReadGroup(ctx, read).Result()
		if errors.Is(err, redis.Nil) {
			continue
		}
		if err != nil {
			return err
		}
		for _, order := range streams[0].Messages {
			if err := send(order.ID, fmt.Sprint(order.Values["buyer"])); err != nil {
				return err
			}
			if err := s.rdb.XAck(ctx, s.orders, warehouse, order.ID).Err(); err != nil {
				return err
			}
		}
	}
	return nil
}
