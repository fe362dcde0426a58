// Server is the reference app for a check-in product: a small web service that embeds
// footfall. A check-in records a streak, marks attendance, counts a visit and appends an
// event, in one batch.
//
//	POST /checkin?user=ann&shop=7
//	GET  /streak?user=ann
//	GET  /actives[?days=7]
//	GET  /visitors?shop=7[&from=2024-01-01&to=2024-01-07]
//	GET  /hours?shop=7[&date=2024-01-07]
//	GET  /nearby?lon=120.158&lat=30.277[&radius=2000][&category=cafe][&limit=20][&cursor=…]
//	POST /online?device=12[&on=false]
//	GET  /online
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
// To deploy with no gap, start the new copy with -take-over and another -port. It answers
// reads at once, and takes writes as soon as the old copy has stopped.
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

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/examples/internal/backend"
	"github.com/footfall/footfall/internal/dataset"
)

type options struct {
	venues    string
	state     string
	redis     string
	saveEvery time.Duration
	takeOver  bool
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
	flag.BoolVar(&o.takeOver, "take-over", false, "follow the directory while another copy has it, and take over when that one stops")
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
	db, closeHome, err := openHome(ctx, o)
	if err != nil {
		return err
	}
	return errors.Join(serveFrom(ctx, l, db, venues, o), closeHome())
}

// openHome returns the DB that o asks for. Nothing else depends on which it is.
func openHome(ctx context.Context, o options) (db *footfall.DB, closeHome func() error, err error) {
	config := footfall.Config{SyncEvery: o.saveEvery, Now: o.clock.Now}
	switch {
	case o.redis != "" && o.takeOver:
		return nil, nil, errors.New("-take-over is for a directory; on Redis, just start another copy")
	case o.redis != "":
		return backend.OnRedis(o.redis, "server:")
	case o.takeOver:
		db, err = footfall.Follow(o.directory(), config)
		return db, db.Close, err
	}
	db, err = footfall.Open(o.directory(), config)
	if err != nil {
		return nil, nil, err
	}
	if err := importStateFile(ctx, o.state, db); err != nil {
		return nil, nil, errors.Join(err, db.Close())
	}
	return db, db.Close, nil
}

func serveFrom(ctx context.Context, l net.Listener, db *footfall.DB, venues []dataset.Venue, o options) error {
	a, err := newApp(ctx, db, o.clock, venues)
	if err != nil {
		return err
	}
	serving, stop := context.WithCancel(ctx)
	defer stop()
	tookOver := make(chan error, 1)
	go func() {
		var err error
		if o.takeOver {
			err = takeOver(serving, db)
		}
		if tookOver <- err; err != nil {
			stop()
		}
	}()
	log.Printf("serving %d shops on http://%v", len(venues), l.Addr())
	err = listen(serving, l, a.routes())
	stop()
	return errors.Join(err, <-tookOver)
}

// takeOver waits for the copy that has the directory to stop, or for ctx to end.
func takeOver(ctx context.Context, db *footfall.DB) error {
	err := db.TakeOver(ctx)
	if err == nil {
		log.Print("took over the directory")
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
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
