// Package backend opens the Redis that an example is told to use.
package backend

import (
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/redisstore"
)

// ParseAddrs splits a list of addresses. It refuses an empty one, which
// go-redis would take for its default server.
func ParseAddrs(list string) ([]string, error) {
	addrs := strings.Split(strings.ReplaceAll(list, " ", ""), ",")
	for _, addr := range addrs {
		if _, port, err := net.SplitHostPort(addr); err != nil || port == "" {
			return nil, fmt.Errorf("-redis: %q is not HOST:PORT", addr)
		}
	}
	return addrs, nil
}

// OnRedis returns a DB on the server, or the cluster, at a list of addresses.
func OnRedis(list, prefix string) (db *footfall.DB, closeClient func() error, err error) {
	addrs, err := ParseAddrs(list)
	if err != nil {
		return nil, nil, err
	}
	client := redis.NewUniversalClient(&redis.UniversalOptions{Addrs: addrs, ContextTimeoutEnabled: true})
	db, err = redisstore.New(client, redisstore.Config{Prefix: prefix})
	if err != nil {
		return nil, nil, errors.Join(err, client.Close())
	}
	return db, client.Close, nil
}
