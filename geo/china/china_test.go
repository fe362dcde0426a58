package china_test

import (
	"fmt"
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
	for range 20_000 {
		p := geo.Point{Lon: 72.02 + 65.8*r.Float64(), Lat: 0.84 + 54.97*r.Float64()}
		if near := max(apart(china.GCJ02From(p).WGS84(), p), apart(china.BD09From(p).WGS84(), p)) < 0.01; !near {
			t.Fatalf("%v comes back as %v and %v", p, china.GCJ02From(p).WGS84(), china.BD09From(p).WGS84())
		}
	}
}

func TestOutsideTheBox(t *testing.T) {
	for _, p := range []geo.Point{{Lon: 72.0039, Lat: 30}, {Lon: 137.8348, Lat: 30}, {Lon: 100, Lat: 0.8292}, {Lon: 100, Lat: 55.8272}} {
		if china.GCJ02From(p) != china.GCJ02(p) || china.GCJ02(p).WGS84() != p {
			t.Errorf("%v was moved", p)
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
