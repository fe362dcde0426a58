// Bench measures footfall beside Redis's own server-side time, and beside the
// best Go library for each job. From the repository's root:
//
//	go run -C bench .            # seeded data; a few minutes
//	go run -C bench . -data DIR  # DIR has venues.csv, checkins.csv and cities.csv
//	go run -C bench . -load      # disks, two cores, saves and tail latency
//	go run -C bench . -growth    # how costs grow; a few minutes, and 4 GiB
//
// It starts the redis-server on PATH, on loopback. It prints Markdown tables,
// and saves them with a chart in the directory that -out names.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/footfall/footfall/internal/dataset"
)

var everything = regexp.MustCompile("")

type options struct {
	data, out string
	only      *regexp.Regexp
	rounds    int
	sample    time.Duration
	scale     float64
	load      bool
	growth    bool
}

func main() {
	log.SetFlags(0)
	o := options{only: regexp.MustCompile("")}
	flag.StringVar(&o.data, "data", "", "`directory` with venues.csv, checkins.csv and cities.csv (default: seeded data)")
	flag.StringVar(&o.out, "out", "results", "`directory` for the tables and the chart")
	flag.TextVar(o.only, "only", regexp.MustCompile(""), "run only the rows that match this `regexp`")
	flag.IntVar(&o.rounds, "rounds", 9, "`samples` of each side")
	flag.DurationVar(&o.sample, "sample", 50*time.Millisecond, "least `duration` of a sample")
	flag.Float64Var(&o.scale, "scale", 1, "`factor` for the sizes of made-up members, users and pages")
	flag.BoolVar(&o.load, "load", false, "measure disks, two cores, saves and tail latency instead")
	flag.BoolVar(&o.growth, "growth", false, "measure growth and expiry instead")
	flag.Parse()
	if o.rounds < 1 || !(o.scale > 0) || flag.NArg() > 0 {
		log.Fatal("bench: -rounds must be at least 1, -scale above 0, and there are no other arguments")
	}
	if err := run(context.Background(), o); err != nil {
		log.Fatal("bench: ", err)
	}
}

// A failure carries an error out of a workload, whose loops should be timed
// with nothing else in them.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func run(ctx context.Context, o options) (err error) {
	defer func() {
		if p := recover(); p != nil {
			f, ok := p.(failure)
			if !ok {
				panic(p)
			}
			err = f.error
		}
	}()
	check(os.MkdirAll(o.out, 0o755))
	b := &bench{options: o, ctx: ctx}
	var report strings.Builder
	var name string
	switch {
	case o.growth:
		name = "growth.md"
		fmt.Fprintf(&report, "%s\n", machine())
		b.growth(&report)
	case o.load:
		name = "load.md"
		b.underLoad(&report)
	default:
		name = "speed.md"
		b.compare(&report)
		check(os.WriteFile(filepath.Join(o.out, "speed.svg"), chart(b.timings), 0o644))
	}
	fmt.Print(report.String())
	log.Print("saved in ", must(filepath.Abs(o.out)))
	return os.WriteFile(filepath.Join(o.out, name), []byte(report.String()), 0o644)
}

func (b *bench) compare(report *strings.Builder) {
	venues, cities, source := dataset.MakeVenues(30_000), scatteredCities(170_000), "seeded data"
	checkIns := dataset.MakeCheckIns(venues, b.scaled(7000), 90)
	if b.data != "" {
		venues = must(dataset.ReadVenues(filepath.Join(b.data, "venues.csv")))
		checkIns = must(dataset.Format{}.ReadCheckIns(filepath.Join(b.data, "checkins.csv"), venues))
		cities, source = must(dataset.ReadVenues(filepath.Join(b.data, "cities.csv"))), "real data"
	}
	if len(venues) == 0 || len(cities) == 0 {
		check(errors.New("a file has no rows"))
	}

	server, stop := b.useRedis()
	defer stop()

	b.syncedRequests()
	b.concurrentRequests()
	b.bulkLoad(checkIns)
	b.lateCheckIns()
	b.requestsInMemory()
	b.consuming()
	b.largeDirectory()
	b.rolling()
	b.dailyChart()
	ownCalls := len(b.timings)
	b.namedValues()
	namedCalls := len(b.timings)

	b.geo(places{"venues", venues, 500, 3000, false})
	b.couriers()
	b.loadIndex()
	b.clusters()
	b.zones()
	b.bitmaps()
	b.sketches()
	b.visits()
	b.pastDays()
	b.topPages()
	b.checkIns()
	b.topStreaks()
	b.cohorts()
	b.roster()
	b.streams()
	b.fake(venues)
	b.geo(places{"cities", cities, 50_000, 300_000, true})

	fmt.Fprintf(report, "%s, %s, %s. Medians of %d samples, ± half the spread of the middle half.\n", machine(), server, source, b.rounds)
	writeRivals(report, b.timings[:ownCalls])
	writeNotes(report, b.notes)
	writeTimings(report, b.timings[ownCalls:namedCalls])
	writeTimings(report, b.timings[namedCalls:])
	writeSizes(report, b.sizes)
}

// useRedis starts the Redis that rows are compared with, and returns its name.
func (b *bench) useRedis(args ...string) (name string, stop func()) {
	r, err := startRedis(b.ctx, args...)
	if errors.Is(err, exec.ErrNotFound) {
		log.Print("There is no redis-server on PATH, so only the Go peers will run. To get one:\n" +
			"  micromamba create -y -p DIR -c conda-forge redis-server=8.8.0 && export PATH=DIR/bin:$PATH")
		return "no Redis", func() {}
	}
	check(err)
	b.redis = r
	return "Redis " + r.version(), r.stop
}

func (b *bench) underLoad(report *strings.Builder) {
	server, stop := b.useRedis("--enable-debug-command", "local")
	defer stop()
	fmt.Fprintf(report, "%s, %s.\n", machine(), server)
	b.durable(report)
	b.cores(report)
	b.saves(report)
	b.mixedLoad(report)
	b.stalls(report)
	b.collection(report)
}
