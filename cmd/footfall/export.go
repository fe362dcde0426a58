package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/csv"
	"flag"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/geo"
)

// An export writes one job or named value.
type export func(e *exporter, ctx context.Context, args []string) error

var exports = []topic[export]{
	{"streaks", "user, date, kind (check-in or freeze)", (*exporter).streaks},
	{"attendance", "scope, date, user", (*exporter).attendance},
	{"visitors", "page, kind (day, hour, total or views), when, count", (*exporter).visitors},
	{"roster", "id, user", (*exporter).roster},
	{"fleet NAME", "member, lon, lat, reported_at, silent_at, zones, tags, numbers, data", (*exporter).fleet},
	{"stream NAME", "id, time, field, value", (*exporter).stream},
	{"bitmap NAME", "offset", (*exporter).bitmap},
	{"counters", "name, value", (*exporter).counters},
	{"index NAME", "GeoJSON, with name, tags, numbers and data", (*exporter).index},
}

var exportCommand = command{
	name:    "export",
	args:    []string{"HOME", "JOB..."},
	summary: "write a job as CSV, or an index as GeoJSON",
	details: "Writes one of these to standard output, as CSV with a header unless it says otherwise:\n\n" +
		listTopics(exports) + `
Dates are ISO 8601, and times are in UTC. What has expired is left out. Text that a
spreadsheet would take for a formula gets an apostrophe in front.

` + aboutHome + "\n\nFlags:",
	prepare: func(flags *flag.FlagSet) action {
		var from source
		from.declare(flags)
		return func(ctx context.Context, c console, args []string) error {
			job, err := findTopic(exports, args[1:])
			if err != nil {
				return err
			}
			s, err := from.open(ctx, args[0])
			if err != nil {
				return err
			}
			defer s.home.Close()
			return runExport(ctx, c, s, job.do, args[2:])
		}
	},
}

// An exporter is one run of the command.
type exporter struct {
	space
	out  *bufio.Writer
	csv  *csv.Writer
	rows int64 // the header aside
}

func runExport(ctx context.Context, c console, s space, job export, args []string) error {
	out := bufio.NewWriter(stoppable{ctx, c.out})
	e := &exporter{space: s, out: out, csv: csv.NewWriter(out)}
	if err := job(e, ctx, args); err != nil {
		return err
	}
	if e.rows == 0 && len(args) == 0 { // a name has been checked already
		if err := s.noteEmpty(ctx, c); err != nil {
			return err
		}
	}
	e.csv.Flush()
	return cmp.Or(e.csv.Error(), out.Flush())
}

// A stoppable is a writer that fails once its context has ended.
type stoppable struct {
	ctx context.Context
	w   io.Writer
}

func (s stoppable) Write(p []byte) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	return s.w.Write(p)
}

func (e *exporter) header(columns ...string) {
	_ = e.csv.Write(columns) // the writer keeps an error, for the next row or the flush
}

func (e *exporter) row(cells ...string) error {
	e.rows++
	return e.csv.Write(cells)
}

// each calls do for every item of some batches, until there is an error.
func each[T any](batches iter.Seq2[[]T, error], do func(T) error) error {
	for batch, err := range batches {
		if err != nil {
			return err
		}
		for _, item := range batch {
			if err := do(item); err != nil {
				return err
			}
		}
	}
	return nil
}

func decimal(n int64) string { return strconv.FormatInt(n, 10) }

func (e *exporter) stream(ctx context.Context, args []string) error {
	e.header("id", "time", "field", "value")
	for entry, err := range e.Stream(args[0]).All(ctx) {
		if err != nil {
			return err
		}
		id, added := entry.ID.String(), timeOfID(entry.ID)
		for field, value := range entry.Fields.All() {
			if err := e.row(id, added, text(field).cell(), text(value).cell()); err != nil {
				return err
			}
		}
	}
	return e.checkFound(ctx, args[0])
}

func (e *exporter) bitmap(ctx context.Context, args []string) error {
	e.header("offset")
	for offset, err := range e.Bitmap(args[0]).Ones(ctx) {
		if err != nil {
			return err
		}
		if err := e.row(decimal(offset)); err != nil {
			return err
		}
	}
	return e.checkFound(ctx, args[0])
}

// checkFound tells a value that gave no rows from one that is missing.
func (e *exporter) checkFound(ctx context.Context, name string) error {
	if e.rows > 0 {
		return nil
	}
	return e.checkName(ctx, name)
}

func (e *exporter) counters(ctx context.Context, _ []string) error {
	names, err := e.Names(ctx)
	if err != nil {
		return err
	}
	e.header("name", "value")
	for _, name := range slices.DeleteFunc(names, func(n footfall.Name) bool { return n.Kind != footfall.KindCounter }) {
		n, err := e.Counter(name.Name).Get(ctx)
		if err != nil {
			return err
		}
		if err := e.row(text(name.Name).cell(), decimal(n)); err != nil {
			return err
		}
	}
	return nil
}

// A place is a member's name and attributes.
type place struct {
	Name    text             `json:"name"`
	Tags    []text           `json:"tags,omitempty"`
	Numbers map[text]float64 `json:"numbers,omitempty"`
	Data    text             `json:"data,omitempty"`
}

func placeOf(member string, a geo.Attrs) place {
	numbers := map[text]float64{}
	for name, n := range a.Numbers {
		numbers[text(name).asUTF8()] = n // MarshalJSON is not called for a key
	}
	return place{text(member), textsOf(a.Tags), numbers, text(a.Data)}
}

func (e *exporter) index(ctx context.Context, args []string) error {
	const feature = `{"type":"Feature","geometry":{"type":"Point","coordinates":[%s,%s]},"properties":%s}`
	index, err := e.PullIndex(ctx, args[0])
	if err != nil {
		return err
	}
	fmt.Fprint(e.out, `{"type":"FeatureCollection","features":[`)
	separator := "\n"
	for member, p := range index.All() {
		attrs, _ := index.Attrs(member)
		properties, err := jsonOf(placeOf(member, attrs))
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(e.out, "%s"+feature, separator, degrees(p.Lon), degrees(p.Lat), properties); err != nil {
			return err
		}
		separator = ",\n"
		e.rows++
	}
	fmt.Fprint(e.out, "\n]}\n")
	return e.checkFound(ctx, args[0])
}

func degrees(d float64) string { return strconv.FormatFloat(d, 'f', -1, 64) }
