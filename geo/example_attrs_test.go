package geo_test

import (
	"fmt"
	"log"

	"github.com/footfall/footfall/geo"
)

func ExampleAttrs() {
	var x geo.Index
	for _, s := range []struct {
		name, tag   string
		lon, rating float64
		hours       string
	}{
		{"Night Owl", "bar", 2.351, 4.8, "18 to 2"},
		{"Quick Cup", "cafe", 2.352, 3.1, "6 to 14"},
		{"Blue Door", "cafe", 2.353, 4.5, "8 to 18"},
	} {
		a := geo.Attrs{Tags: []string{s.tag}, Numbers: map[string]float64{"rating": s.rating}, Data: s.hours}
		if _, err := x.Set(s.name, geo.Point{Lon: s.lon, Lat: 48.85}, a); err != nil {
			log.Fatal(err)
		}
	}

	// The nearest 20 cafes rated 4 or more.
	hits, err := x.Search(geo.Query{
		Center:    geo.Point{Lon: 2.35, Lat: 48.85},
		Limit:     20,
		Where:     []geo.Match{geo.Tagged("cafe"), geo.Between("rating", 4, 5)},
		WithAttrs: true,
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, h := range hits {
		fmt.Println(h.Member, "is open from", h.Attrs.Data)
	}
	// Output:
	// Blue Door is open from 8 to 18
}
