package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/redisstore"
)

// A home is one side of a copy, with what releases it.
type home struct {
	redisstore.Home
	close func() error
}

func isURL(place string) bool { return strings.Contains(place, "://") }

// openSource never writes to a directory, nor makes one.
func openSource(ctx context.Context, place string, keys redisstore.Config) (home, error) {
	if isURL(place) {
		return connect(ctx, place, keys)
	}
	db, err := footfall.Load(place, footfall.Config{})
	return home{db, db.Close}, err
}

func openTarget(ctx context.Context, place string, keys redisstore.Config) (home, error) {
	if isURL(place) {
		return connect(ctx, place, keys)
	}
	// A copy that is cut short is run again, so only Close need wait for the disk.
	db, err := footfall.Open(place, footfall.Config{SyncEvery: time.Second})
	return home{db, db.Close}, err
}

func connect(ctx context.Context, rawURL string, keys redisstore.Config) (home, error) {
	options, err := parseURL(rawURL)
	if err != nil {
		return home{}, err
	}
	client, err := clientFor(ctx, options)
	if err != nil {
		return home{}, fmt.Errorf("connecting to %s: %w", options.Addr, err)
	}
	db, err := redisstore.New(client, keys)
	if err != nil {
		return home{}, errors.Join(err, client.Close())
	}
	return home{db, client.Close}, nil
}

// parseURL's errors never quote the URL, which may hold a password.
func parseURL(rawURL string) (*redis.Options, error) {
	u, err := url.Parse(rawURL)
	if err != nil || u.Scheme != "redis" && u.Scheme != "rediss" || u.Hostname() == "" {
		return nil, errors.New("a URL must be like redis://[USER:PASSWORD@]HOST[:PORT][/DB], or rediss:// for TLS")
	}
	options, err := redis.ParseURL(rawURL)
	if err != nil {
		return nil, err
	}
	if options.ReadTimeout == 0 {
		options.ReadTimeout = time.Minute // a batch can be megabytes
	}
	return options, nil
}

// clientFor asks a server whether it is part of a cluster, and returns the kind
// of client that it needs.
func clientFor(ctx context.Context, o *redis.Options) (redis.UniversalClient, error) {
	node := redis.NewClient(o)
	about, err := node.Info(ctx, "cluster").Result()
	if err != nil {
		return nil, errors.Join(err, node.Close())
	}
	if !strings.Contains(about, "cluster_enabled:1") {
		return node, nil
	}
	_ = node.Close() // it only asked
	return redis.NewClusterClient(&redis.ClusterOptions{
		Addrs:       []string{o.Addr},
		Username:    o.Username,
		Password:    o.Password,
		TLSConfig:   o.TLSConfig,
		DialTimeout: o.DialTimeout,
		ReadTimeout: o.ReadTimeout,
	}), nil
}
