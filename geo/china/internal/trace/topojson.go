package main

import (
	"encoding/json"
	"os"
)

type point struct{ lon, lat float64 }

// A country is the edges of all its rings, in no order.
type country struct {
	name  string
	edges [][2]point
}

// A topology is the part of a TopoJSON file in use. Each arc is a line of
// whole-number steps, shared by the countries on its two sides.
type topology struct {
	Transform struct{ Scale, Translate [2]float64 }
	Arcs      [][][2]float64
	Objects   struct {
		Countries struct {
			Geometries []struct {
				Arcs       []any // arc numbers, in lists nested two or three deep
				Properties struct{ Name string }
			}
		}
	}
}

func readCountries(path string) ([]country, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var t topology
	if err := json.Unmarshal(data, &t); err != nil {
		return nil, err
	}
	var countries []country
	for _, g := range t.Objects.Countries.Geometries {
		countries = append(countries, country{g.Properties.Name, t.edgesOf(g.Arcs)})
	}
	return countries, nil
}

func (t *topology) edgesOf(arcs []any) (edges [][2]point) {
	for _, item := range arcs {
		switch item := item.(type) {
		case []any:
			edges = append(edges, t.edgesOf(item)...)
		case float64:
			// The arc ^n is the arc n backwards, which has the same edges.
			n := int(item)
			edges = append(edges, t.edgesOfArc(max(n, ^n))...)
		}
	}
	return edges
}

func (t *topology) edgesOfArc(n int) (edges [][2]point) {
	scale, origin := t.Transform.Scale, t.Transform.Translate
	var x, y float64
	var last point
	for i, step := range t.Arcs[n] {
		x += step[0]
		y += step[1]
		p := point{origin[0] + x*scale[0], origin[1] + y*scale[1]}
		if i > 0 {
			edges = append(edges, [2]point{last, p})
		}
		last = p
	}
	return edges
}
