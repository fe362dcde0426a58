package china_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/china"
)

func apart[P geo.Point | china.GCJ02 | china.BD09](p, q P) geo.Distance {
	return geo.Point(p).DistanceTo(geo.Point(q))
}

// The expected values are the outputs of the npm package gcoord 1.0.8.
func TestRecordedValues(t *testing.T) {
	for _, c := range []struct {
		wgs geo.Point
		gcj china.GCJ02
		bd  china.BD09
	}{
		{geo.Point{Lon: 116.397128, Lat: 39.916527}, china.GCJ02{116.403372494, 39.917930749}, china.BD09{116.409739337, 39.924269294}},
		{geo.Point{Lon: 121.4737, Lat: 31.2304}, china.GCJ02{121.478223059, 31.228457738}, china.BD09{121.484781469, 31.234310594}},
		{geo.Point{Lon: 87.6168, Lat: 43.8256}, china.GCJ02{87.619649949, 43.826805393}, china.BD09{87.626099771, 43.832949795}},
		{geo.Point{Lon: 109.5119, Lat: 18.2528}, china.GCJ02{109.515984295, 18.251094792}, china.BD09{109.522531792, 18.256876554}},
		{geo.Point{Lon: 122.5389, Lat: 52.9722}, china.GCJ02{122.545927520, 52.973712144}, china.BD09{122.552399825, 52.979792510}},
		{geo.Point{Lon: 104.9999, Lat: 35.0001}, china.GCJ02{105.003185762, 34.999198457}, china.BD09{105.009566202, 35.005503755}},
		{geo.Point{Lon: -73.98, Lat: 40.75}, china.GCJ02{-73.980000000, 40.750000000}, china.BD09{-73.973368991, 40.756217115}},
		{geo.Point{Lon: 139.69, Lat: 35.69}, china.GCJ02{139.690000000, 35.690000000}, china.BD09{139.696416963, 35.696365401}},
	} {
		for i, d := range []geo.Distance{
			apart(china.GCJ02From(c.wgs), c.gcj), apart(c.gcj.WGS84(), c.wgs),
			apart(china.BD09From(c.wgs), c.bd), apart(c.bd.WGS84(), c.wgs),
			apart(c.gcj.BD09(), c.bd), apart(c.bd.GCJ02(), c.gcj),
		} {
			if near := d < 0.001; !near {
				t.Errorf("%v: conversion %d is %v m out", c.wgs, i, float64(d))
			}
		}
	}
}

func TestRoundTrips(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	shifts := func(lon, lat float64) bool {
		return china.GCJ02From(geo.Point{Lon: lon, Lat: lat}) != china.GCJ02{Lon: lon, Lat: lat}
	}
	for range 20_000 {
		p := geo.Point{Lon: 72 + 66*r.Float64(), Lat: 15 + 41*r.Float64()}
		const margin = 0.012 // degrees: about a kilometre
		nearOutline := false
		for _, corner := range [][2]float64{{-1, -1}, {-1, 1}, {1, -1}, {1, 1}} {
			if shifts(p.Lon+margin*corner[0], p.Lat+margin*corner[1]) != shifts(p.Lon, p.Lat) {
				nearOutline = true
			}
		}
		closes := max(apart(china.GCJ02From(p).WGS84(), p), apart(china.BD09From(p).WGS84(), p)) < 0.01
		if !closes && !nearOutline {
			t.Fatalf("%v comes back as %v and %v", p, china.GCJ02From(p).WGS84(), china.BD09From(p).WGS84())
		}
	}
}

func TestNeighboursAreNotShifted(t *testing.T) {
	for name, p := range map[string][2]float64{
		"Kyoto": {135.768, 35.012}, "Seoul": {126.978, 37.567}, "Delhi": {77.209, 28.614}, "Pyongyang": {125.76, 39.04},
		"Hanoi": {105.85, 21.03}, "Ulaanbaatar": {106.91, 47.92}, "Vladivostok": {131.89, 43.12}, "Kathmandu": {85.32, 27.71},
		"Almaty": {76.89, 43.24}, "Singapore": {103.82, 1.35}, "Manila": {120.98, 14.6}, "Jeju": {126.53, 33.5},
		"Yonaguni": {123, 24.46}, "the North Pole": {100, 90}, "infinity": {math.Inf(1), 30},
	} {
		at := geo.Point{Lon: p[0], Lat: p[1]}
		if china.GCJ02From(at) != china.GCJ02(at) || china.GCJ02(at).WGS84() != at {
			t.Errorf("%s was moved", name)
		}
	}
}

func TestEdgesAndIslandsAreShifted(t *testing.T) {
	for name, p := range map[string][2]float64{
		"Dandong": {124.39, 40.12}, "Heihe": {127.5, 50.24}, "Fuyuan": {134.29, 48.36}, "Khorgos": {80.41, 44.21},
		"Ruili": {97.85, 24.01}, "Dongxing": {107.97, 21.54}, "Erenhot": {111.98, 43.65}, "Shengsi": {122.45, 30.72},
		"Weizhou": {109.11, 21.04}, "the middle of the Bohai Sea": {120, 38.7},
		"Hong Kong": {114.16, 22.28}, "Macau": {113.54, 22.19}, "Taipei": {121.56, 25.03},
	} {
		at := geo.Point{Lon: p[0], Lat: p[1]}
		if moved := apart(china.GCJ02From(at), china.GCJ02(at)); moved < 10 || moved > 800 {
			t.Errorf("%s was moved by %v", name, moved)
		}
	}
}

func BenchmarkBD09ToWGS84(b *testing.B) {
	for b.Loop() {
		china.BD09{Lon: 116.41, Lat: 39.92}.WGS84()
	}
}

func Example() {
	fromGPS := geo.Point{Lon: 116.397128, Lat: 39.916527}
	onAmap := china.GCJ02From(fromGPS)
	fmt.Printf("%.5f\n", onAmap)
	fmt.Println(onAmap.WGS84().DistanceTo(fromGPS))
	// Output:
	// {116.40337 39.91793}
	// 0.0 m
}
