package dataset

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/footfall/footfall/geo"
)

var categories = []string{"cafe", "bakery", "grocer", "pharmacy", "bookshop", "noodles"}

// MakeVenues makes up the same n venues each time. As in a real city, many
// crowd into a few districts: with 30,000, a venue has about 340 within 500 m.
func MakeVenues(n int) []Venue {
	r := rand.New(rand.NewPCG(1, 1))
	around := func(p geo.Point, degrees float64) geo.Point {
		return geo.Point{Lon: p.Lon + 1.15*degrees*r.NormFloat64(), Lat: p.Lat + degrees*r.NormFloat64()}
	}
	centre := geo.Point{Lon: 120.158, Lat: 30.277}
	districts := make([]geo.Point, 8)
	for i := range districts {
		districts[i] = around(centre, 0.02)
	}
	venues := make([]Venue, n)
	for i := range venues {
		p := around(centre, 0.12)
		if r.IntN(10) < 6 {
			p = around(districts[r.IntN(len(districts))], 0.0058)
		}
		category := categories[r.IntN(len(categories))]
		venues[i] = Venue{strconv.Itoa(i + 1), fmt.Sprint(category, " no. ", i+1), category, p}
	}
	return venues
}

// MakeCheckIns makes up the same check-ins each time, for the first days of
// 2024. A few users come nearly every day, and a few venues draw most of them.
func MakeCheckIns(venues []Venue, users, days int) []CheckIn {
	r := rand.New(rand.NewPCG(2, 2))
	popular := rand.NewZipf(r, 1.2, 20, uint64(len(venues)-1))
	habits := make([]float64, users)
	for i := range habits {
		habits[i] = r.Float64() * r.Float64()
	}
	var checkIns []CheckIn
	for day := range days {
		for i, habit := range habits {
			if r.Float64() < habit {
				at := time.Date(2024, time.January, 1+day, 7, r.IntN(15*60), 0, 0, time.UTC)
				checkIns = append(checkIns, CheckIn{at, strconv.Itoa(i + 1), venues[popular.Uint64()].ID})
			}
		}
	}
	return checkIns
}
