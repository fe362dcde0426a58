package main

import (
	"bytes"
	"fmt"
	"html"
	"math"

	"github.com/footfall/footfall/geo"
)

// The map's size, in pixels.
const (
	mapWidth       = 930
	pixelsPerMetre = mapWidth / ((east - west) * metresPerLon)
	mapHeight      = (north - south) * metresPerLat * pixelsPerMetre
	legendHeight   = 36
)

var districtColours = []string{"#d9822b", "#2e9e6b", "#8a5fc0", "#c9486b"}

func pixel(p geo.Point) (x, y float64) {
	return (p.Lon - west) * metresPerLon * pixelsPerMetre, (north - p.Lat) * metresPerLat * pixelsPerMetre
}

type canvas struct{ bytes.Buffer }

func (c *canvas) draw(format string, args ...any) { fmt.Fprintf(c, format+"\n", args...) }

// drawMap returns an SVG picture of the town.
func drawMap(districts []district, clusters []geo.Cluster, orders []geo.Point) []byte {
	var c canvas
	c.draw(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %.0f" font-family="sans-serif" font-size="13">`,
		mapWidth, mapHeight+legendHeight)
	c.draw(`<rect width="100%%" height="100%%" fill="#f7f6f2"/>`)
	for i, d := range districts {
		c.district(d, districtColours[i%len(districtColours)])
	}
	for _, cluster := range clusters {
		c.cluster(cluster)
	}
	for _, p := range orders {
		c.order(pixel(p))
	}
	c.legend(districts)
	c.draw(`</svg>`)
	return c.Bytes()
}

func (c *canvas) district(d district, colour string) {
	style := fmt.Sprintf(`fill="%s" fill-opacity="0.22" stroke="%[1]s" stroke-width="1.5"`, colour)
	if d.rings == nil {
		x, y := pixel(d.middle)
		c.draw(`<circle cx="%.1f" cy="%.1f" r="%.1f" %s/>`, x, y, d.radius.In(geo.Meter)*pixelsPerMetre, style)
		return
	}
	var path []byte
	for _, ring := range d.rings {
		path = append(path, 'M')
		for _, p := range ring {
			x, y := pixel(p)
			path = fmt.Appendf(path, "%.1f,%.1f ", x, y)
		}
		path = append(path, 'Z')
	}
	c.draw(`<path d="%s" fill-rule="evenodd" %s/>`, path, style)
}

const courierColour = "#1f5f99"

func (c *canvas) cluster(cluster geo.Cluster) {
	x, y := pixel(cluster.Center)
	if cluster.Count == 1 {
		c.draw(`<circle cx="%.1f" cy="%.1f" r="3.5" fill="%s"/>`, x, y, courierColour)
		return
	}
	radius := 6 + 4.5*math.Log10(float64(cluster.Count))
	c.draw(`<circle cx="%.1f" cy="%.1f" r="%.1f" fill="%s" stroke="#fff"/>`, x, y, radius, courierColour)
	c.draw(`<text x="%.1f" y="%.1f" text-anchor="middle" font-size="11" fill="#fff">%d</text>`, x, y+4, cluster.Count)
}

func (c *canvas) order(x, y float64) {
	c.draw(`<path d="M%.1f %.1f m0 -7 l7 7 l-7 7 l-7 -7 Z" fill="#ffd400" stroke="#222"/>`, x, y)
}

func (c *canvas) legend(districts []district) {
	const middle, step = mapHeight + legendHeight/2, 130
	c.draw(`<rect y="%.0f" width="100%%" height="%d" fill="#fff"/>`, mapHeight, legendHeight)
	x := 24.0
	label := func(text string) {
		c.draw(`<text x="%.0f" y="%.0f">%s</text>`, x+14, middle+4, html.EscapeString(text))
		x += step
	}
	for i, d := range districts {
		colour := districtColours[i%len(districtColours)]
		c.draw(`<rect x="%.0f" y="%.0f" width="14" height="14" fill="%s" fill-opacity="0.22" stroke="%[3]s"/>`, x-7, middle-7, colour)
		label(d.name)
	}
	c.draw(`<circle cx="%.0f" cy="%.0f" r="7" fill="%s"/>`, x, middle, courierColour)
	label("couriers")
	c.order(x, middle)
	label("an order")
}
