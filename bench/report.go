package main

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"github.com/footfall/footfall/internal/kernel"
)

func machine() string {
	cpu := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	if m := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); m != nil {
		cpu = string(m[1])
	}
	levels := kernel.Levels()
	return fmt.Sprintf("%s, %d cores, %v kernels, %s", cpu, runtime.NumCPU(), levels[len(levels)-1], runtime.Version())
}

func writeRow(w io.Writer, cells ...string) { fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | ")) }

func writeHeader(w io.Writer, cells ...string) {
	fmt.Fprintln(w)
	writeRow(w, cells...)
	fmt.Fprintf(w, "|---|%s\n", strings.Repeat("--:|", len(cells)-1))
}

// figure writes x to about three digits.
func figure(x float64) string {
	decimals := 0
	if x < 9.995 {
		decimals = 2
	} else if x < 99.95 {
		decimals = 1
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}

func duration(ns float64) string {
	switch {
	case ns < 1e3:
		return figure(ns) + " ns"
	case ns < 1e6:
		return figure(ns/1e3) + " µs"
	case ns < 1e9:
		return figure(ns/1e6) + " ms"
	}
	return figure(ns/1e9) + " s"
}

func memory(bytes float64) string {
	switch {
	case bytes == 0:
		return ""
	case bytes < 100<<10:
		return figure(bytes) + " B"
	case bytes < 1<<20:
		return figure(bytes/(1<<10)) + " KiB"
	}
	return figure(bytes/(1<<20)) + " MiB"
}

func (s samples) String() string {
	if s == nil {
		return ""
	}
	return fmt.Sprintf("%s ±%.0f%%", duration(s.median()), 50*(s.quantile(0.75)-s.quantile(0.25))/s.median())
}

// lead says how many times faster we are than theirs.
func lead(ours, theirs samples) string {
	if theirs == nil {
		return ""
	}
	ratio := theirs.median() / ours.median()
	return markLost(figure(ratio)+"×", ratio < 1)
}

func markLost(text string, lost bool) string {
	if lost {
		return "**" + text + " (lost)**"
	}
	return text
}

func writeTimings(w io.Writer, timings []timing) {
	writeHeader(w, "workload", "footfall", "Redis, server-side", "our lead", "Redis, round trip", "best other way in Go", "our lead")
	for _, t := range timings {
		writeRow(w, t.name, t.ours.String(), t.serverSide.String(), lead(t.ours, t.serverSide),
			t.roundTrip.String(), t.best().String(), lead(t.ours, t.best().samples))
	}
}

// writeRivals is writeTimings for rows that Redis has no part in.
func writeRivals(w io.Writer, timings []timing) {
	writeHeader(w, "workload", "footfall", "best other way", "our lead", "the rest")
	for _, t := range timings {
		var rest []string
		for _, other := range append(t.peers[min(1, len(t.peers)):], t.limit) {
			if other.samples != nil {
				rest = append(rest, other.String())
			}
		}
		writeRow(w, t.name, t.ours.String(), t.best().String(), lead(t.ours, t.best().samples), strings.Join(rest, "; "))
	}
}

func writeNotes(w io.Writer, notes [][2]string) {
	writeHeader(w, "measure", "result")
	for _, note := range notes {
		writeRow(w, note[:]...)
	}
}

func writeSizes(w io.Writer, sizes []size) {
	writeHeader(w, "memory", "footfall", "Redis", "our share", "Go peer")
	for _, s := range sizes {
		var share, peer string
		if s.redis > 0 {
			share = markLost(fmt.Sprintf("%.2f×", s.ours/s.redis), s.redis < s.ours)
		}
		if s.peer > 0 {
			peer = markLost(s.peerName+" "+memory(s.peer), s.peer < s.ours)
		}
		writeRow(w, s.name, memory(s.ours), memory(s.redis), share, peer)
	}
}

// quantity writes a size such as 50k or 1M.
func quantity[N int | int64](n N) string {
	switch {
	case int64(n) == 1<<32:
		return "2³²"
	case n >= 1e6:
		return fmt.Sprint(float64(n)/1e6, "M")
	case n >= 1e3:
		return fmt.Sprint(float64(n)/1e3, "k")
	}
	return fmt.Sprint(n)
}
