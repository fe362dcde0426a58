package footfall_test

import (
	"context"
	"fmt"
	"log"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/geo"
)

func ExampleDB_Index() {
	ctx := context.Background()
	cities := footfall.New(footfall.Config{}).Index("cities")
	fmt.Println(cities.Add(ctx, "Palermo", geo.Point{Lon: 13.361389, Lat: 38.115556}))
	fmt.Println(cities.Add(ctx, "Catania", geo.Point{Lon: 15.087269, Lat: 37.502669}))

	hits, err := cities.Search(ctx, geo.Query{Center: geo.Point{Lon: 15, Lat: 37}, Within: geo.Radius(100 * geo.Kilometer)})
	if err != nil {
		log.Fatal(err)
	}
	for _, hit := range hits {
		fmt.Println(hit.Member)
	}
	// Output:
	// true <nil>
	// true <nil>
	// Catania
}

func ExampleBatch_SetPlace() {
	ctx := context.Background()
	db := footfall.New(footfall.Config{})
	shops := db.Index("shops")

	var b footfall.Batch
	b.SetPlace(shops, "bakery", geo.Point{Lon: 2.350, Lat: 48.86}, geo.Attrs{Tags: []string{"bread"}})
	b.SetPlace(shops, "blue door", geo.Point{Lon: 2.351, Lat: 48.86}, geo.Attrs{Tags: []string{"cafe"}, Data: "open late"})
	if err := db.Write(ctx, &b); err != nil {
		log.Fatal(err)
	}

	hits, err := shops.Search(ctx, geo.Query{Where: []geo.Match{geo.Tagged("cafe")}, WithAttrs: true})
	if err != nil {
		log.Fatal(err)
	}
	for _, hit := range hits {
		fmt.Printf("%s: %s\n", hit.Member, hit.Attrs.Data)
	}
	// Output: blue door: open late
}
