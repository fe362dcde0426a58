// Server is a small web service that embeds footfall, as an app would.
//
//	GET  /nearby?lon=120.158&lat=30.277[&radius=2000][&category=cafe][&limit=20][&cursor=…]
//	POST /checkin?user=ann&shop=7
//	GET  /streak?user=ann
//	GET  /visitors?shop=7[&from=2024-01-01&to=2024-01-07]
//
// Parameters go in the URL or, for a POST, in URL-encoded form fields.
// Replies are JSON. A bad parameter gets status 400 and {"error": "the cause"}.
// The service listens on loopback only.
//
// It keeps its check-ins in a directory, named by -state with ".d" added, which
// one copy of the service can use at a time. Each is on the disk before its
// reply. With -save-every, replies come sooner and a power cut can lose that
// interval's check-ins; a killed process still loses none. If -state itself names
// a version 1 state file, its check-ins are merged in at start.
//
// With -redis it uses no directory, and keeps everything in Redis or Valkey,
// which any number of copies of the service can share. Give one address for a
// server, or two or more for a cluster.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/dataset"
)

type options struct {
	venues    string
	state     string
	redis     string
	saveEvery time.Duration
	clock     civil.Clock
}

func (o options) directory() string { return o.state + ".d" }

// These bound what a client can make the service hold, and for how long.
const (
	maxRequestBytes = 16 << 10 // of the header, and of the body
	readTimeout     = 10 * time.Second
	writeTimeout    = 30 * time.Second
	idleTimeout     = time.Minute
	shutdownGrace   = 10 * time.Second
)

func main() {
	var o options
	port := flag.Int("port", 8080, "`port` to listen on, at 127.0.0.1")
	flag.StringVar(&o.venues, "venues", "", "CSV `file` of shops: id, lon, lat, name, category (default: a made-up town)")
	flag.StringVar(&o.state, "state", "footfall.state", "keep the check-ins in the directory `NAME`.d")
	flag.DurationVar(&o.saveEvery, "save-every", 0, "`interval` between syncs to the disk (default: before each reply)")
	flag.StringVar(&o.redis, "redis", "", "keep the data in the Redis at `ADDR`, or the cluster at ADDR,ADDR… (default: in a directory)")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("unexpected argument %q: see -help", flag.Arg(0))
	}

	l, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", *port))
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err = run(ctx, l, o)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

// run serves on l until ctx ends.
func run(ctx context.Context, l net.Listener, o options) error {
	defer l.Close()
	if o.saveEvery < 0 {
		return fmt.Errorf("-save-every %v must not be negative", o.saveEvery)
	}
	venues, err := readVenues(o.venues)
	if err != nil {
		return err
	}
	st, err := openStores(ctx, o)
	if err != nil {
		return err
	}
	a, err := newApp(ctx, o.clock, venues, st)
	if err == nil {
		log.Printf("serving %d shops on http://%v", len(venues), l.Addr())
		err = listen(ctx, l, a.routes())
	}
	return errors.Join(err, st.close())
}

// listen serves until ctx ends, and then finishes the requests in hand.
func listen(ctx context.Context, l net.Listener, routes http.Handler) error {
	srv := &http.Server{
		Handler:        http.MaxBytesHandler(routes, maxRequestBytes),
		MaxHeaderBytes: maxRequestBytes,
		ReadTimeout:    readTimeout,
		WriteTimeout:   writeTimeout,
		IdleTimeout:    idleTimeout,
	}
	failed := make(chan error, 1)
	go func() { failed <- srv.Serve(l) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
		defer cancel()
		return srv.Shutdown(grace)
	}
}

func readVenues(path string) ([]dataset.Venue, error) {
	if path == "" {
		return dataset.MakeVenues(3000), nil
	}
	return dataset.ReadVenues(path)
}
