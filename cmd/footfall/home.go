package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/redisstore"
)

// passwordVariable keeps a password out of the process list. redis-cli reads it too.
const passwordVariable = "REDISCLI_AUTH"

// No error quotes a URL or an address, since it may hold a password.
var (
	errBadURL = errors.New("a URL must be like redis://[USER:PASSWORD@]HOST[:PORT][/DB], or rediss:// for TLS; " +
		"percent-encode a password's punctuation, or put the password in " + passwordVariable)
	errNoScheme = errors.New("an argument looks like an address with no scheme: " +
		"write redis://HOST:PORT for a server, or ./NAME for a directory")
)

// A home is the DB that an argument names.
type home struct {
	*footfall.DB
	client redis.UniversalClient // nil unless it is on Redis
}

// Close releases the directory or the connections.
func (h home) Close() error {
	if h.client != nil {
		return h.client.Close()
	}
	return h.DB.Close()
}

func isURL(place string) bool { return strings.Contains(place, "://") }

// likeAddress matches HOST:PORT, localhost, an IPv4 address, USER:PASSWORD@HOST, and a URL
// that lacks a slash. A port has three to five digits, unlike the minutes in a backup's name.
var likeAddress = regexp.MustCompile(`^(([^/\\]*:\d{3,5}|(localhost|\d+(\.\d+){3})(:\d+)?)(/\d*)?|[^/\\]*:[^\\].*@.*|rediss?:.*)$`)

// checkPath refuses a path that was most likely meant for a server.
func checkPath(place string) error {
	if likeAddress.MatchString(place) {
		return errNoScheme
	}
	return nil
}

// openSource opens a Redis URL, a backup's file, or a directory, which an app may have open.
// It never writes to a directory, nor makes one.
func openSource(ctx context.Context, place string, keys redisstore.Config) (home, error) {
	if isURL(place) {
		return connect(ctx, place, keys)
	}
	if err := checkPath(place); err != nil {
		return home{}, err
	}
	db, err := footfall.Load(place, footfall.Config{})
	return home{DB: db}, err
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
	return home{db, client}, nil
}

func parseURL(rawURL string) (*redis.Options, error) {
	u, err := url.Parse(rawURL)
	if err != nil || u.Scheme != "redis" && u.Scheme != "rediss" || u.Hostname() == "" {
		return nil, errBadURL
	}
	if strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") { // a password's "/", "?" or "#" has ended the host
		return nil, errBadURL
	}
	options, err := redis.ParseURL(rawURL)
	if err != nil {
		return nil, err
	}
	options.Password = cmp.Or(options.Password, os.Getenv(passwordVariable))
	options.ReadTimeout = cmp.Or(options.ReadTimeout, time.Minute) // a batch can be megabytes
	return options, nil
}

// clientFor asks a server whether it is part of a cluster, and returns the kind of client
// that it needs.
func clientFor(ctx context.Context, o *redis.Options) (redis.UniversalClient, error) {
	asking := *o
	asking.DB = 0 // a cluster would refuse SELECT
	node := redis.NewClient(&asking)
	defer node.Close()
	about, err := node.Info(ctx, "cluster").Result()
	switch {
	case err != nil:
		return nil, err
	case !strings.Contains(about, "cluster_enabled:1"):
		return redis.NewClient(o), nil
	case o.DB != 0:
		return nil, fmt.Errorf("the URL names database %d, but a cluster has only database 0", o.DB)
	}
	return redis.NewClusterClient(&redis.ClusterOptions{
		Addrs:       []string{o.Addr},
		Username:    o.Username,
		Password:    o.Password,
		TLSConfig:   o.TLSConfig,
		DialTimeout: o.DialTimeout,
		ReadTimeout: o.ReadTimeout,
	}), nil
}
