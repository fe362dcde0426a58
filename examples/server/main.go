// Server is a small web service that embeds footfall, as an app would.
//
//	GET  /nearby?lon=120.158&lat=30.277[&radius=2000][&category=cafe][&limit=20][&cursor=…]
//	POST /checkin?user=ann&shop=7
//	GET  /streak?user=ann
//	GET  /visitors?shop=7[&from=2024-01-01&to=2024-01-07]
//
// Parameters go in the URL or, for a POST, in URL-encoded form fields.
// Replies are JSON. A bad parameter gets status 400 and {"error": "the cause"}.
// The service listens on loopback only. It loads its check-ins from a file at
// start, and saves them there on an interval and at shutdown.
//
// With -redis it uses no such file, and keeps everything in Redis or Valkey,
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

func main() {
	var o options
	port := flag.Int("port", 8080, "`port` to listen on, at 127.0.0.1")
	flag.StringVar(&o.venues, "venues", "", "CSV `file` of shops: id, lon, lat, name, category (default: a made-up town)")
	flag.StringVar(&o.state, "state", "footfall.state", "`file` that keeps the check-ins")
	flag.DurationVar(&o.saveEvery, "save-every", time.Minute, "`interval` between saves")
	flag.StringVar(&o.redis, "redis", "", "keep the data in the Redis at `ADDR`, or the cluster at ADDR,ADDR… (default: in memory)")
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
	if o.saveEvery <= 0 {
		return fmt.Errorf("-save-every %v must be above zero", o.saveEvery)
	}
	venues, err := readVenues(o.venues)
	if err != nil {
		return err
	}
	st, err := openStores(o)
	if err != nil {
		return err
	}
	defer st.close()
	// Find out now, rather than at shutdown, if the file cannot be written.
	if err := st.save(); err != nil {
		return err
	}
	a, err := newApp(ctx, o.clock, venues, st)
	if err != nil {
		return err
	}

	srv := &http.Server{Handler: a.routes(), ReadHeaderTimeout: 10 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- srv.Serve(l) }()
	log.Printf("serving %d shops on http://%v", len(venues), l.Addr())

	for tick := time.Tick(o.saveEvery); ; {
		select {
		case <-tick:
			if err := st.save(); err != nil {
				log.Print(err) // the last good file stands, and the next tick tries again
			}
		case err := <-failed:
			return errors.Join(err, st.save())
		case <-ctx.Done():
			// Finish the requests first, so that each one answered is saved.
			grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
			defer cancel()
			return errors.Join(srv.Shutdown(grace), st.save())
		}
	}
}

func readVenues(path string) ([]dataset.Venue, error) {
	if path == "" {
		return dataset.MakeVenues(3000), nil
	}
	return dataset.ReadVenues(path)
}
