package zone_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/china"
	"github.com/footfall/footfall/geo/zone"
)

func Example() {
	const file = `{"type": "FeatureCollection", "features": [{
		"type": "Feature",
		"properties": {"name": "lakeside"},
		"geometry": {"type": "Polygon", "coordinates": [
			[[120.10, 30.22], [120.18, 30.22], [120.18, 30.28], [120.10, 30.28], [120.10, 30.22]],
			[[120.13, 30.23], [120.15, 30.23], [120.15, 30.26], [120.13, 30.26], [120.13, 30.23]]
		]}
	}]}`
	zones, err := zone.ReadGeoJSON(strings.NewReader(file), "name")
	if err != nil {
		log.Fatal(err)
	}
	zones = append(zones, zone.Zone{Name: "depot", Area: geo.Circle(geo.Point{Lon: 120.17, Lat: 30.27}, geo.Kilometer)})

	var set zone.Set
	for _, z := range zones {
		if err := set.Put(z); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(set.Containing(geo.Point{Lon: 120.172, Lat: 30.271}))
	fmt.Println(set.Containing(geo.Point{Lon: 120.14, Lat: 30.25})) // in the lake
	// Output:
	// [depot lakeside]
	// []
}

// This circle was drawn on Amap, whose coordinates are GCJ-02.
func ExampleFormat() {
	const file = `{
		"type": "Feature",
		"properties": {"name": "pickup", "radius": 100},
		"geometry": {"type": "Point", "coordinates": [120.1627, 30.2747]}
	}`
	amap := zone.Format{NameProperty: "name", ToWGS84: china.GCJ02ToWGS84}
	zones, err := amap.Read(strings.NewReader(file))
	if err != nil {
		log.Fatal(err)
	}
	var set zone.Set
	if err := set.Put(zones[0]); err != nil {
		log.Fatal(err)
	}
	fmt.Println(set.Containing(geo.Point{Lon: 120.158, Lat: 30.277})) // the shop, by GPS
	// Output: [pickup]
}
