package main

import (
	"context"
	"errors"
	"flag"
	"fmt"

	"github.com/footfall/footfall/redisstore"
)

var copyCommand = command{
	name:    "copy",
	args:    []string{"FROM", "TO"},
	summary: "copy every job between directories, Redis servers and clusters",
	details: `Copies every job, with its expiry times. FROM and TO are each a directory, or a
redis:// or rediss:// URL; for a cluster, give any one node. FROM is only read.

Check-ins, attendance, the roster, visitors and fleets merge with what TO has. An
index or a stream replaces the one with its name. So a copy can be run again.

Under live traffic a repeated check-in can be reported as the first, and a day
that was undone can return. To bring in an app's own keys:

  footfall copy -streaks 'sign:user:<name>:<yyyy><mm>' -index shops redis://HOST data

Flags:`,
	prepare: func(flags *flag.FlagSet) action {
		var keys redisstore.Config
		flags.StringVar(&keys.Prefix, "prefix", "", "`text` that starts the jobs' default keys on Redis")
		flags.StringVar(&keys.StreakPattern, "streaks", "", "`pattern` of the keys of users' months (default streak:{<name>}:<yyyy><mm>)")
		flags.StringVar(&keys.AttendancePattern, "attendance", "", "`pattern` of the keys of scopes' days (default attend:{<name>}:<yyyy><mm><dd>)")
		flags.StringVar(&keys.VisitorsPattern, "visitors", "", "`pattern` of the keys of pages' days (default uv:{<name>}:<yyyy><mm><dd>)")
		flags.StringVar(&keys.TotalPattern, "totals", "", "`pattern` of the keys of pages' totals (default uv:{<name>}:total)")
		flags.BoolVar(&keys.KeepTTL, "keep-ttl", false, "leave the expiry of a key that Redis already has")

		var o redisstore.CopyOptions
		const repeats = "; repeat for more, end with * for any text, or give '' for none"
		flags.Func("index", "`name` of an index to copy"+repeats+" (default: all, which on Redis is every sorted set)", collect(&o.Indexes))
		flags.Func("stream", "`name` of a stream to copy"+repeats+" (default: all)", collect(&o.Streams))
		return func(ctx context.Context, c console, args []string) error {
			return copyAll(ctx, c, args[0], args[1], keys, o)
		}
	},
}

// collect returns a flag that adds to names. The empty name only makes it not nil.
func collect(names *[]string) func(string) error {
	return func(name string) error {
		if *names == nil {
			*names = []string{}
		}
		if name != "" {
			*names = append(*names, name)
		}
		return nil
	}
}

func copyAll(ctx context.Context, c console, from, to string, keys redisstore.Config, o redisstore.CopyOptions) error {
	src, err := openSource(ctx, from, keys)
	if err != nil {
		return err
	}
	dst, err := openTarget(ctx, to, keys)
	if err != nil {
		return errors.Join(err, src.close())
	}

	p := progress{console: c}
	o.Progress = p.update
	err = redisstore.Copy(ctx, dst.Home, src.Home, o)
	p.erase()
	if err := errors.Join(err, dst.close(), src.close()); err != nil {
		return err
	}
	for _, job := range p.jobs {
		fmt.Fprintf(c.out, "%-10s %9d copied\n", job.Job, job.Done)
	}
	return nil
}
