package geo_test

import (
	"fmt"
	"log"
	"maps"

	"github.com/footfall/footfall/geo"
)

func cabinets() *geo.Index {
	var x geo.Index
	_, err := x.AddAll(maps.All(map[string]geo.Point{
		"1": {Lon: 120.155, Lat: 30.274},
		"2": {Lon: 120.160, Lat: 30.280},
		"3": {Lon: 120.170, Lat: 30.290},
	}))
	if err != nil {
		log.Fatal(err)
	}
	return &x
}

func ExampleIndex_Search() {
	hits, err := cabinets().Search(geo.Query{
		Center: geo.Point{Lon: 120.158, Lat: 30.277},
		Within: geo.Radius(2 * geo.Kilometer),
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, h := range hits {
		fmt.Printf("%s at %.4f km\n", h.Member, h.Distance.In(geo.Kilometer))
	}
	// Output:
	// 2 at 0.3851 km
	// 1 at 0.4408 km
	// 3 at 1.8491 km
}

func ExampleHit_Cursor() {
	x := cabinets()
	q := geo.Query{Center: geo.Point{Lon: 120.158, Lat: 30.277}, Limit: 2}
	for page := 1; ; page++ {
		hits, err := x.Search(q)
		if err != nil {
			log.Fatal(err)
		}
		for _, h := range hits {
			fmt.Println("page", page, "has", h.Member, "at", h.Distance)
		}
		if len(hits) < q.Limit {
			break
		}
		q.After = hits[len(hits)-1].Cursor()
	}
	// Output:
	// page 1 has 2 at 385.1 m
	// page 1 has 1 at 440.8 m
	// page 2 has 3 at 1849.1 m
}

func ExamplePolygon() {
	zone := geo.Polygon(
		geo.Point{Lon: 120.15, Lat: 30.27},
		geo.Point{Lon: 120.18, Lat: 30.27},
		geo.Point{Lon: 120.15, Lat: 30.30},
	)
	hits, err := cabinets().Search(geo.Query{Center: geo.Point{Lon: 120.158, Lat: 30.277}, Within: zone})
	if err != nil {
		log.Fatal(err)
	}
	for _, h := range hits {
		fmt.Println(h.Member)
	}
	// Output:
	// 2
	// 1
}
