// Redistest serves the fake Redis of package redistest on 127.0.0.1, for tests in
// other languages.
//
//	redistest [-port N] [-password TEXT] [-cluster | -sentinel NAME]
//
// Once it is ready, it prints its address on a line. It runs until it is
// interrupted, and keeps nothing. To install it:
//
//	go install github.com/footfall/footfall/cmd/redistest@latest
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/footfall/footfall/redistest"
)

type options struct {
	port     int
	password string
	cluster  bool
	sentinel string
}

func main() {
	var o options
	flag.IntVar(&o.port, "port", 0, "listen on this `port` of 127.0.0.1; 0 picks a free one")
	flag.StringVar(&o.password, "password", "", "make clients give this `password`, except to a Sentinel")
	flag.BoolVar(&o.cluster, "cluster", false, "be a cluster of one shard")
	flag.StringVar(&o.sentinel, "sentinel", "", "be the Sentinel of a master with this `name`, and of one replica")
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "redistest: unexpected argument %q\n", flag.Arg(0))
		flag.Usage()
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := serve(ctx, o, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "redistest:", err)
		os.Exit(1)
	}
}

// serve writes the address to out, and answers clients until ctx ends.
func serve(ctx context.Context, o options, out io.Writer) error {
	srv := redistest.NewServer()
	defer srv.Close()
	switch {
	case o.cluster && o.sentinel != "":
		return errors.New("-cluster and -sentinel cannot be used together")
	case o.sentinel != "":
		master, replica := redistest.NewServer(), redistest.NewServer()
		defer master.Close()
		defer replica.Close()
		master.RequireAuth(o.password)
		replica.RequireAuth(o.password)
		if err := srv.Monitor(o.sentinel, master, replica); err != nil {
			return err
		}
	default:
		srv.RequireAuth(o.password)
		if o.cluster {
			srv.EnableCluster()
		}
	}

	l, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(o.port)))
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = l.Close() })
	fmt.Fprintln(out, l.Addr())
	if err := srv.Serve(l); ctx.Err() == nil {
		return err
	}
	return nil
}
