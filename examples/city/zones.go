package main

import (
	"context"
	"fmt"
	"io"
	"math"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/zone"
)

// printDeliveryZone reports on an L-shaped zone around a point.
func (c *city) printDeliveryZone(ctx context.Context, w io.Writer, near geo.Point) error {
	var outline []geo.Point
	for _, corner := range [][2]float64{{-1, -1}, {3, -1}, {3, 1}, {1, 1}, {1, 3}, {-1, 3}} {
		const step = 0.002 // degrees
		outline = append(outline, geo.Point{
			Lon: math.Remainder(near.Lon+step*corner[0], 360),
			Lat: min(max(near.Lat+step*corner[1], -geo.MaxLat), geo.MaxLat),
		})
	}
	shops, visitors, err := c.within(ctx, geo.Polygon(outline...))
	if err != nil || shops == 0 {
		return err
	}
	fmt.Fprintf(w, "An L-shaped delivery zone there has %s, with %s in all.\n", plural(shops, "shop"), plural(visitors, "visitor"))
	return nil
}

func (c *city) printZones(ctx context.Context, w io.Writer, zones []zone.Zone) error {
	if len(zones) == 0 {
		return nil
	}
	const row = "  %8v  %8v  %s\n"
	fmt.Fprintf(w, "\nShops and visitors by zone\n"+row, "shops", "visitors", "zone")
	for _, z := range zones {
		shops, visitors, err := c.within(ctx, z.Area)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, row, shops, visitors, plain(z.Name))
	}
	return nil
}

// within counts the shops in an area, and the users who have been to any of them.
func (c *city) within(ctx context.Context, area geo.Area) (shops int, visitors int64, err error) {
	hits, err := c.shops.Search(ctx, geo.Query{Within: area, Order: geo.Unsorted})
	if err != nil || len(hits) == 0 {
		return 0, 0, err
	}
	ids := make([]string, len(hits))
	for i, h := range hits {
		ids[i] = h.Member
	}
	visitors, err = c.visitors.Total(ctx, ids...)
	return len(ids), visitors, err
}
