package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/footfall/footfall/redisstore"
)

const (
	barWidth    = 30
	redrawEvery = 100 * time.Millisecond
	clearLine   = "\r\x1b[K"
)

// A progress follows a copy, and draws a bar if there is a terminal to see it.
type progress struct {
	console
	step    int
	drawnAt time.Time
}

// start says why nothing seems to happen before the first job.
func (p *progress) start() {
	if p.isTerminal {
		fmt.Fprint(p.err, clearLine, "checking")
	}
}

func (p *progress) update(now redisstore.CopyProgress) {
	isNewJob := now.Step != p.step
	p.step = now.Step
	if !p.isTerminal || !isNewJob && time.Since(p.drawnAt) < redrawEvery {
		return
	}
	p.drawnAt = time.Now()
	filled := int(barWidth * float64(now.Done) / float64(max(now.Total, 1)))
	bar := strings.Repeat("#", filled) + strings.Repeat("-", barWidth-filled)
	fmt.Fprintf(p.err, "%s%d/%d %-10s [%s] %d of %d", clearLine, now.Step, now.Steps, now.Job, bar, now.Done, now.Total)
}

func (p *progress) erase() {
	if p.isTerminal {
		fmt.Fprint(p.err, clearLine)
	}
}
