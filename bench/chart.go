package main

import (
	"bytes"
	"fmt"
	"html"
	"math"
)

// The chart's layout, in pixels.
const (
	chartWidth = 960
	plotLeft   = 400
	plotRight  = 850
	plotTop    = 72
	rowHeight  = 26
)

// chart draws our lead on each headline row, over Redis or, where that has no part, over
// the best other way in Go. The scale is logarithmic, and bars start from a draw.
func chart(timings []timing) []byte {
	type bar struct {
		name, rival string
		lead        float64
	}
	var bars []bar
	least, most := 1.0, 10.0
	for _, t := range timings {
		rival := t.best()
		if t.serverSide != nil {
			rival = timed{"Redis", t.serverSide}
		}
		if t.headline && rival.samples != nil {
			lead := rival.median() / t.ours.median()
			bars = append(bars, bar{t.name, rival.name, lead})
			least, most = min(least, lead), max(most, lead)
		}
	}
	x := func(lead float64) float64 {
		return plotLeft + (plotRight-plotLeft)*math.Log(lead/least)/math.Log(most/least)
	}

	var svg bytes.Buffer
	draw := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	bottom := plotTop + rowHeight*len(bars)
	draw(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="13" fill="#222">`, chartWidth, bottom+36)
	draw(`<rect width="100%%" height="100%%" fill="#fff"/>`)
	draw(`<text x="20" y="30" font-size="17" font-weight="bold">How many times faster footfall is than Redis, or the best embedded store</text>`)
	draw(`<text x="20" y="51" fill="#555">Medians, on a logarithmic scale. Redis's time is its own, with no network. An orange bar is a job that footfall loses.</text>`)
	for tick := 1.0; tick <= most; tick *= 10 {
		draw(`<path d="M%.1f %dV%d" stroke="#ccc"/>`, x(tick), plotTop-4, bottom+4)
		draw(`<text x="%.1f" y="%d" text-anchor="middle" fill="#555">%v×</text>`, x(tick), bottom+21, tick)
	}
	for i, b := range bars {
		y, colour := plotTop+rowHeight*i, "#2a7ab0"
		if b.lead < 1 {
			colour = "#e08a1e"
		}
		draw(`<text x="%d" y="%d" text-anchor="end">%s</text>`, plotLeft-10, y+18, html.EscapeString(b.name))
		draw(`<rect x="%.1f" y="%d" width="%.1f" height="18" fill="%s"/>`, min(x(1), x(b.lead)), y+5, math.Abs(x(b.lead)-x(1)), colour)
		draw(`<text x="%.1f" y="%d"><tspan font-weight="bold">%s×</tspan> %s</text>`, x(max(b.lead, 1))+7, y+18, figure(b.lead), html.EscapeString(b.rival))
	}
	draw(`</svg>`)
	return svg.Bytes()
}
