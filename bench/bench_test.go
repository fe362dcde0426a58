package main

import (
	"encoding/xml"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const testScale = 0.01

// The run fails if the sides of any row disagree. Its times mean nothing.
func TestEveryRowRuns(t *testing.T) {
	o := options{out: t.TempDir(), only: everything, rounds: 1, scale: testScale}
	if err := run(t.Context(), o); err != nil {
		t.Fatal(err)
	}
	table := string(must(os.ReadFile(filepath.Join(o.out, "speed.md"))))
	if os.Getenv("CI") == "true" && strings.Contains(table, "no Redis") || strings.Contains(table, "NaN") {
		t.Errorf("the table lacks figures:\n%s", table)
	}
	var svg struct {
		Rects []struct{} `xml:"rect"`
	}
	if err := xml.Unmarshal(must(os.ReadFile(filepath.Join(o.out, "speed.svg"))), &svg); err != nil || len(svg.Rects) < 10 {
		t.Errorf("the chart has %d bars, %v", len(svg.Rects), err)
	}
}

func TestEveryRowRunsUnderLoad(t *testing.T) {
	o := options{out: t.TempDir(), only: everything, rounds: 1, scale: testScale, load: true}
	if err := run(t.Context(), o); err != nil {
		t.Fatal(err)
	}
	tables := string(must(os.ReadFile(filepath.Join(o.out, "load.md"))))
	if strings.Count(tables, "\n|---|") < 6 || strings.Contains(tables, "NaN") {
		t.Errorf("the tables lack figures:\n%s", tables)
	}
}

func TestThroughputMakesCallsInTheShortestSample(t *testing.T) {
	nothing := func(*rand.Rand) {}
	batches := new(bench).batchesInASample(nothing)
	if rate := throughput(2, batches, nothing); !(rate > 0) {
		t.Errorf("the rate is %v", rate)
	}
}

func TestDisagreementIsAnError(t *testing.T) {
	answering := func(n int64) side { return repeated("peer", 1, func() int64 { return n }) }
	if err := agree("row", answering(1), []side{answering(1), answering(2)}); err == nil {
		t.Error("sides that answer 1 and 2 agree")
	}
}
