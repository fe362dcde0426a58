package zone_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/zone"
)

// square returns a ring from (low, low) to (high, high), anticlockwise.
func square(low, high float64) string {
	return fmt.Sprintf("[[%[1]v,%[1]v],[%[2]v,%[1]v],[%[2]v,%[2]v],[%[1]v,%[2]v],[%[1]v,%[1]v]]", low, high)
}

func geometry(kind, coordinates string) string {
	return `{"type":"` + kind + `","coordinates":` + coordinates + `}`
}

func polygon(rings ...string) string { return geometry("Polygon", "["+strings.Join(rings, ",")+"]") }

func feature(members, geometry string) string {
	return `{"type":"Feature",` + members + `"geometry":` + geometry + `}`
}

func features(all ...string) string {
	return `{"type":"FeatureCollection","features":[` + strings.Join(all, ",") + `]}`
}

func geometries(all ...string) string {
	return `{"type":"GeometryCollection","geometries":[` + strings.Join(all, ",") + `]}`
}

func read(t *testing.T, text, nameProperty string) *zone.Set {
	t.Helper()
	zones, err := zone.ReadGeoJSON(strings.NewReader(text), nameProperty)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return setOf(t, zones...)
}

// diagonal shows which of (0.5, 0.5) to (5.5, 5.5) are in a zone.
func diagonal(s *zone.Set) (marks string) {
	for i := range 6 {
		marks += fmt.Sprint(len(s.Containing(geo.Point{Lon: float64(i) + 0.5, Lat: float64(i) + 0.5})))
	}
	return marks
}

func TestGeoJSONAsPeopleExportIt(t *testing.T) {
	plain := polygon(square(1, 3))
	line := geometry("LineString", "[[0,0],[9,9]]")
	for text, want := range map[string]string{
		plain:                                "011000",
		"\ufeff \r\n" + plain + "\n":         "011000",
		feature(`"properties":null,`, plain): "011000",
		feature(`"properties":[],`, plain):   "011000",
		polygon("[[1,1,50], [1 , 3,5e1],[3,3,0,7],\n[3.0,1,0],[1,1,0]]"):                        "011000",
		features(feature("", "null"), feature("", plain), feature("", polygon())):               "011000",
		features(feature("", geometry("Point", "[0.5,0.5]")), feature("", plain)):               "011000",
		polygon(square(0, 5), square(2, 3)):                                                     "110110",
		geometry("MultiPolygon", "[["+square(0, 3)+"],["+square(2, 4)+"]]"):                     "111100",
		geometry("MultiPolygon", "[["+square(0, 5)+","+square(1, 4)+"],["+square(2, 3)+"]]"):    "101010",
		geometries(plain, line, geometries(polygon(square(2, 4)))):                              "011100",
		features(feature("", plain), feature("", polygon(square(2, 4)))):                        "012100",
		feature(`"properties":{"radius":200000},`, geometry("Point", "[4.5,4.5]")):              "000111",
		polygon("[[-180.0000001,-90],[180.0000001,-90],[180,2],[-180,2],[-180.0000001,-90.0]]"): "110000",
		features(): "000000",
	} {
		if got := diagonal(read(t, text, "")); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestEmptyGeometriesGiveNoZone(t *testing.T) {
	for _, empty := range []string{
		geometry("Point", "[]"), geometry("LineString", "[]"), geometry("MultiLineString", "[ ]"),
		geometry("Polygon", "[[]]"), geometry("MultiPolygon", "[[[]], []]"), geometries(),
	} {
		text := features(feature("", polygon(square(1, 3))), feature(`"properties":{"radius":5},`, empty))
		if got := read(t, text, "").Len(); got != 1 {
			t.Errorf("%s: got %d zones, want 1", empty, got)
		}
	}
}

// Maps that are drawn on a globe, as TopoJSON's are, step over the antimeridian.
// Read as drawn, their Russia holds Finland and not Murmansk.
func TestRingsThatStepOverTheAntimeridian(t *testing.T) {
	for ring, refused := range map[string]bool{
		"[[30,60],[179.9,65.05],[-180,65.07],[-170,66],[-180,68.98],[179.8,68.99],[30,70],[30,60]]": true,
		"[[179.9,-16.9],[180,-16.8],[-180,-17],[180,-17],[179.9,-16.9]]":                            true,
		"[[-180,-84.35],[-60,-70],[60,-68],[179.7,-84.33],[-180,-84.35]]":                           true,

		"[[-180,-10],[180,-10],[180,10],[-180,10],[-180,-10]]": false,
		"[[-179,-10],[179,-10],[179,10],[-179,10],[-179,-10]]": false,
		"[[-180,-10],[180,-40],[180,40],[-180,10],[-180,-10]]": false,
		"[[-100,-10],[100,-11],[100,11],[-100,10],[-100,-10]]": false,
	} {
		if !refused {
			if got := diagonal(read(t, polygon(ring), "")); got != "111111" {
				t.Errorf("%s: got %s", ring, got)
			}
			continue
		}
		_, err := zone.ReadGeoJSON(strings.NewReader(polygon(ring)), "")
		if !errors.Is(err, zone.ErrGeoJSON) || !strings.Contains(err.Error(), "steps over the antimeridian") {
			t.Errorf("%s: got %v", ring, err)
		}
	}
}

func TestANameThatIsAnIDAndAPosition(t *testing.T) {
	area := polygon(square(0, 1))
	_, err := zone.ReadGeoJSON(strings.NewReader(features(feature(`"id":2,`, area), feature("", area))), "")
	if err == nil || !strings.Contains(err.Error(), `feature 2: feature 1 is named "2" too`) {
		t.Errorf("got %v", err)
	}
}

func TestNilReader(t *testing.T) {
	if _, err := zone.ReadGeoJSON(nil, ""); !errors.Is(err, zone.ErrGeoJSON) {
		t.Errorf("got %v", err)
	}
}

func TestPartsStayApart(t *testing.T) {
	islands := read(t, geometry("MultiPolygon", `[
		[[[9.9,49.9],[10,49.9],[10,50],[9.9,50],[9.9,49.9]]],
		[[[11,50],[11.1,50],[11.1,50.1],[11,50.1],[11,50]]],
		[[[10.5,51],[10.6,51],[10.6,51.1],[10.5,51.1],[10.5,51]]]]`), "")
	polarCap := read(t, polygon("[[-180,-70],[-60,-72],[60,-68],[180,-70],[180,-90],[-180,-90],[-180,-70]]"), "")
	for _, c := range []struct {
		set  *zone.Set
		p    geo.Point
		want int
	}{
		{islands, geo.Point{Lon: 10.5, Lat: 50.4}, 0},
		{islands, geo.Point{Lon: 11.05, Lat: 50.05}, 1},
		{polarCap, geo.Point{Lon: 106.8, Lat: -78.5}, 1},
		{polarCap, geo.Point{Lon: 20, Lat: -85}, 1},
		{polarCap, geo.Point{Lon: 0, Lat: -60}, 0},
	} {
		if got := c.set.Containing(c.p); len(got) != c.want {
			t.Errorf("%v is in %q, want %d zones", c.p, got, c.want)
		}
	}
}

func TestNames(t *testing.T) {
	area := polygon(square(0, 1))
	text := features(
		feature(`"id":"a","properties":{"n":"North","floor":2},`, area),
		feature("", "null"),
		feature(`"properties":{"n":12345678901234567890},`, area),
		feature(`"id":7,"properties":{"n":"North"},`, polygon(square(5, 6))),
	)
	for property, want := range map[string][]string{"": {"a", "3", "7"}, "n": {"North", "12345678901234567890"}} {
		zones, err := zone.ReadGeoJSON(strings.NewReader(text), property)
		var got []string
		for _, z := range zones {
			got = append(got, z.Name)
		}
		if err != nil || !slices.Equal(got, want) || zones[0].Properties["floor"] != 2.0 {
			t.Errorf("by %q: got %q, %v", property, got, err)
		}
	}
	if got := diagonal(read(t, text, "n")); got != "200001" {
		t.Errorf("features of one name give %s", got)
	}
}

func TestRefusalsNameTheFeatureAndTheCause(t *testing.T) {
	good := feature(`"id":"ok",`, polygon(square(0, 1)))
	second := func(geometry string) string { return features(good, feature(`"id":"park",`, geometry)) }
	for text, want := range map[string]string{
		"":                                       "line 1 is not JSON",
		"{\n\"type\": oops":                      "line 2 is not JSON",
		good + "\n" + good:                       "line 2 is not JSON",
		"[" + good + "]":                         `want an object with a "type"`,
		"\"caf\xe9\"":                            "not UTF-8",
		`{"type":"Topology"}`:                    "TopoJSON",
		`{"type":"FeatureCollection"}`:           `"features" must be an array`,
		features(good, good):                     `feature 2, "ok": feature 1 is named "ok" too`,
		features(good, "7"):                      "feature 2: want an object",
		geometry("Point", "[1,2]"):               "no feature has a polygon",
		second(polygon(square(500000, 4649776))): `feature 2, "park": polygon 1, ring 1: [500000, 500000] looks projected`,
		second(polygon("[[30,120],[30,121],[31,121],[30,120]]")):              "[30, 120] looks swapped",
		second(polygon("[[170,0],[190,0],[190,9],[170,0]]")):                  "past ±180°",
		second(polygon(square(0, 9), "[[1,1],[2,1],[2,2],[1,2]]")):            "ring 2: it is not closed",
		second(polygon("[[1,1],[2,1],[1,1]]")):                                "it has 3 positions",
		second(polygon("[[1,1],[2,null],[2,2],[1,1]]")):                       "is not a position",
		second(polygon(`[[1,1],["2","1"],[2,2],[1,1]]`)):                      "is not a position",
		second(polygon("[[1,1],[2],[2,2],[1,1]]")):                            "is not a position",
		second(geometry("Polygon", square(0, 1))):                             "brackets",
		second(geometry("Polygon", "[["+square(0, 1)+"]]")):                   "brackets",
		second(geometry("LineString", square(0, 1))):                          "a LineString has no inside",
		second(geometry("Circle", "[1,1]")):                                   `"Circle" is not a type`,
		feature(`"properties":{"radius":"5km"},`, geometry("Point", "[1,1]")): "not a number of metres",
	} {
		zones, err := zone.ReadGeoJSON(strings.NewReader(text), "")
		if zones != nil || !errors.Is(err, zone.ErrGeoJSON) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}

	_, err := zone.ReadGeoJSON(strings.NewReader(feature(`"properties":{"NAME":"x"},`, polygon(square(0, 1)))), "name")
	if err == nil || !strings.Contains(err.Error(), `it has ["NAME"]`) {
		t.Errorf("a missing property gives %v", err)
	}
}

// zeros never ends.
type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestLimits(t *testing.T) {
	nested := polygon(square(0, 1))
	for range 8 {
		nested = geometries(nested)
	}
	read(t, nested, "")
	for name, r := range map[string]io.Reader{
		"nesting":  strings.NewReader(geometries(nested)),
		"vertices": strings.NewReader(polygon("[" + strings.Repeat("[],", 2_000_000) + "[0,0]]")),
		"bytes":    io.MultiReader(strings.NewReader("\xff\xfe"), zeros{}), // UTF-16, which shrinks as it is decoded
	} {
		if _, err := zone.ReadGeoJSON(r, ""); !errors.Is(err, zone.ErrTooLarge) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func FuzzReadGeoJSON(f *testing.F) {
	f.Add(features(feature(`"id":1,"properties":{"radius":5},`, geometries(polygon(square(0, 5), square(1, 2)), geometry("Point", "[1,2]")))))
	f.Add(geometry("MultiPolygon", "[["+square(-90, 90)+"]]"))
	f.Fuzz(func(t *testing.T, text string) {
		zones, err := zone.ReadGeoJSON(strings.NewReader(text), "")
		if err != nil && !errors.Is(err, zone.ErrGeoJSON) {
			t.Fatal(err)
		}
		checkAgainstSearch(t, setOf(t, zones...), zones, []geo.Point{{}, {Lon: 1, Lat: 2}, {Lon: 180, Lat: -85}})
	})
}
