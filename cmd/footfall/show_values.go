package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/geo"
)

// A nameList has named values, and also fleets and Subs.
type nameList []listedName

type listedName struct {
	Name       text          `json:"name"`
	Kind       footfall.Kind `json:"kind"`
	TTLSeconds *float64      `json:"ttl_seconds,omitempty"`
}

func (v *viewer) names(ctx context.Context, _ []string) (answer, error) {
	names, namesErr := v.Names(ctx)
	fleets, fleetsErr := v.FleetNames(ctx)
	subs, subsErr := v.Subs(ctx)
	if err := cmp.Or(namesErr, fleetsErr, subsErr); err != nil {
		return nil, err
	}
	list := nameList{}
	for _, name := range names {
		ttl, expires, err := v.TTL(ctx, name.Name)
		if err != nil {
			return nil, err
		}
		listed := listedName{Name: text(name.Name), Kind: name.Kind}
		if expires {
			listed.TTLSeconds = new(ttl.Seconds())
		}
		list = append(list, listed)
	}
	for _, name := range fleets {
		list = append(list, listedName{Name: text(name), Kind: "fleet"})
	}
	for _, prefix := range subs {
		list = append(list, listedName{Name: text(prefix), Kind: "sub"})
	}
	if len(list) == 0 {
		return list, v.noteEmpty(ctx, v.console)
	}
	return list, nil
}

func (list nameList) print(w io.Writer) {
	fmt.Fprintln(w, "KIND\tTTL\tNAME")
	for _, n := range list {
		ttl := "-"
		if n.TTLSeconds != nil {
			ttl = (time.Duration(*n.TTLSeconds) * time.Second).String()
		}
		fmt.Fprintf(w, "%s\t%s\t%s\n", n.Kind, ttl, n.Name)
	}
}

// A number is the count of a bitmap or a sketch, or a counter's value.
type number struct {
	Name  text  `json:"name"`
	Count int64 `json:"count"`
}

func (n number) print(w io.Writer) { fmt.Fprintln(w, n.Count) }

func (v *viewer) bitmap(ctx context.Context, args []string) (answer, error) {
	n, err := v.Bitmap(args[0]).Count(ctx)
	return v.number(ctx, args[0], n, err)
}

func (v *viewer) sketch(ctx context.Context, args []string) (answer, error) {
	n, err := v.Sketch(args[0]).Count(ctx)
	return v.number(ctx, args[0], n, err)
}

func (v *viewer) counter(ctx context.Context, args []string) (answer, error) {
	n, err := v.Counter(args[0]).Get(ctx)
	return v.number(ctx, args[0], n, err)
}

// number tells a value of zero from one that is missing.
func (v *viewer) number(ctx context.Context, name string, n int64, err error) (answer, error) {
	if err == nil && n == 0 {
		err = v.checkName(ctx, name)
	}
	return number{text(name), n}, err
}

type nearAnswer struct {
	Center geo.Point   `json:"center"`
	Len    int         `json:"len"` // of the whole index
	Places []nearPlace `json:"places"`
}

type nearPlace struct {
	place
	geo.Point
	Meters float64 `json:"meters"`
}

func (v *viewer) near(ctx context.Context, args []string) (answer, error) {
	lon, lonErr := strconv.ParseFloat(args[1], 64)
	lat, latErr := strconv.ParseFloat(args[2], 64)
	if lonErr != nil || latErr != nil {
		return nil, usagef("want a longitude and then a latitude, such as 120.15 30.28, and not %q %q", args[1], args[2])
	}
	index, center := v.Index(args[0]), geo.Point{Lon: lon, Lat: lat}
	hits, hitsErr := index.Search(ctx, geo.Query{Center: center, Limit: v.limit, WithAttrs: true})
	n, lenErr := index.Len(ctx)
	if err := cmp.Or(hitsErr, lenErr); err != nil {
		return nil, err
	}
	if len(hits) == 0 {
		return nil, v.missing(ctx, "index", args[0])
	}
	a := nearAnswer{Center: center, Len: n}
	for _, hit := range hits {
		a.Places = append(a.Places, nearPlace{placeOf(hit.Member, *hit.Attrs), hit.Point, hit.Distance.In(geo.Meter)})
	}
	return a, nil
}

func (a nearAnswer) print(w io.Writer) {
	fmt.Fprintf(w, "The %d of %d places nearest to longitude %v, latitude %v:\n", len(a.Places), a.Len, a.Center.Lon, a.Center.Lat)
	fmt.Fprintln(w, "METERS\tLON\tLAT\tNAME\tATTRIBUTES")
	for _, p := range a.Places {
		fmt.Fprintf(w, "%.1f\t%.6f\t%.6f\t%s\t", p.Meters, p.Lon, p.Lat, p.Name)
		for _, tag := range p.Tags {
			fmt.Fprintf(w, "%q ", string(tag))
		}
		for _, name := range slices.Sorted(maps.Keys(p.Numbers)) {
			fmt.Fprintf(w, "%q=%v ", string(name), p.Numbers[name])
		}
		if p.Data != "" {
			fmt.Fprintf(w, "data=%q", string(p.Data))
		}
		fmt.Fprintln(w)
	}
}
