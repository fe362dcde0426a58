package main

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestAShift(t *testing.T) {
	const couriers = 200
	var out strings.Builder
	path := filepath.Join(t.TempDir(), "town.svg")
	if err := run(t.Context(), &out, couriers, path); err != nil {
		t.Fatal(err)
	}

	orders := regexp.MustCompile(`an order .*\n((?:    courier.*\n){5})`).FindAllStringSubmatch(out.String(), -1)
	if len(orders) != int(shift/orderEvery) {
		t.Fatalf("%d orders have five offers:\n%s", len(orders), &out)
	}
	var busy []string
	for _, order := range orders {
		for _, name := range busy {
			if strings.Contains(order[1], name+" ") {
				t.Errorf("%s is offered a second order", name)
			}
		}
		busy = append(busy, strings.Fields(order[1])[0])
	}

	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var svg struct {
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal(data, &svg); err != nil {
		t.Fatal(err)
	}
	clustered := 0
	for _, text := range svg.Texts {
		n, _ := strconv.Atoi(text) // a label counts for none
		clustered += n
	}
	if clustered < couriers/2 || clustered > couriers {
		t.Errorf("the map's clusters hold %d of %d couriers", clustered, couriers)
	}
}
