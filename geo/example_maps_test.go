package geo_test

import (
	"fmt"
	"log"
	"maps"

	"github.com/footfall/footfall/geo"
)

func ExampleRings() {
	var x geo.Index
	_, err := x.AddAll(maps.All(map[string]geo.Point{
		"shore":  {Lon: 1, Lat: 1},
		"lake":   {Lon: 5, Lat: 5},
		"island": {Lon: 21, Lat: 1},
	}))
	if err != nil {
		log.Fatal(err)
	}

	mainland := []geo.Point{{0, 0}, {10, 0}, {10, 10}, {0, 10}}
	lake := []geo.Point{{4, 4}, {6, 4}, {6, 6}, {4, 6}}
	island := []geo.Point{{20, 0}, {24, 0}, {20, 4}}
	hits, err := x.Search(geo.Query{Within: geo.Rings(mainland, lake, island)})
	if err != nil {
		log.Fatal(err)
	}
	for _, h := range hits {
		fmt.Println(h.Member)
	}
	// Output:
	// shore
	// island
}

func ExampleIndex_Clusters() {
	var x geo.Index
	_, err := x.AddAll(maps.All(map[string]geo.Point{
		"Suva":    {Lon: 178.44, Lat: -18.14},
		"Nadi":    {Lon: 177.42, Lat: -17.80},
		"Lautoka": {Lon: 177.45, Lat: -17.61},
		"Apia":    {Lon: -171.77, Lat: -13.83},
		"Lima":    {Lon: -77.04, Lat: -12.05},
	}))
	if err != nil {
		log.Fatal(err)
	}

	// A map of the South Pacific, which has been panned past 180°.
	clusters, err := x.Clusters(geo.Bounds(160, -30, 200, 0), 3)
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range clusters {
		fmt.Printf("%d at %.2f %q\n", c.Count, c.Center, c.Member)
	}
	// Output:
	// 1 at {-171.77 -13.83} "Apia"
	// 3 at {177.42 -17.80} ""
}
