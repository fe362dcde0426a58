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
	}
	return figure(ns/1e6) + " ms"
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

// lead says how many times faster we are than theirs, and how that compares
// with the target.
func lead(ours, theirs samples, target float64) string {
	if theirs == nil {
		return ""
	}
	ratio := theirs.median() / ours.median()
	switch text := figure(ratio) + "×"; {
	case ratio < target:
		return fmt.Sprintf("**%s (misses %v×)**", text, target)
	case ratio < 1:
		return "**" + text + " (lost)**"
	case target > 0:
		return fmt.Sprintf("%s (target %v×)", text, target)
	default:
		return text
	}
}

func writeTimings(w io.Writer, timings []timing) {
	writeHeader(w, "workload", "footfall", "Redis, server-side", "our lead", "Redis, round trip", "best Go peer", "our lead")
	for _, t := range timings {
		writeRow(w, t.name, t.ours.String(), t.serverSide.String(), lead(t.ours, t.serverSide, t.target),
			t.roundTrip.String(), strings.TrimSpace(t.peerName+" "+t.peer.String()), lead(t.ours, t.peer, t.peerTarget))
	}
}

func writeSizes(w io.Writer, sizes []size) {
	writeHeader(w, "memory", "footfall", "Redis", "our share", "target", "Go peer")
	for _, s := range sizes {
		var share, target string
		if s.redis > 0 {
			share = fmt.Sprintf("%.2f×", s.ours/s.redis)
		}
		if s.share > 0 {
			target = fmt.Sprint(s.share, "×")
		} else if s.cap > 0 {
			target = memory(s.cap)
		}
		if s.cap > 0 && s.ours > s.cap || s.share*s.redis > 0 && s.ours > s.share*s.redis {
			target = "**misses " + target + "**"
		}
		peer := strings.TrimSpace(s.peerName + " " + memory(s.peer))
		if s.peer > 0 && s.peer < s.ours {
			peer = "**" + peer + " (lost)**"
		}
		writeRow(w, s.name, memory(s.ours), memory(s.redis), share, target, peer)
	}
}
