package zone_test

import (
	"errors"
	"fmt"
	"io"
	"runtime"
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
		"\x1e" + plain + "\n\x1e" + features(feature("", polygon(square(2, 4)))) + plain: "023100",
		feature(`"properties":{"a":"}]\"\\","b":{"geometry":null}},`, plain):             "011000",
		`{"typ\u0065" : "Polygon" , "coordinates" : [` + square(1, 3) + ` ] }`:           "011000",
		feature(`"properties":{"Radius":"200000"},`, geometry("Point", "[4.5,4.5]")):     "000111",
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

func TestABlankRadiusMakesNoCircle(t *testing.T) {
	text := features(feature("", polygon(square(1, 3))), feature(`"properties":{"radius":""},`, geometry("Point", "[1,1]")))
	if got := read(t, text, "").Len(); got != 1 {
		t.Errorf("got %d zones, want 1", got)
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
		"":                      "the file is empty",
		"{\n\"type\": oops":     "line 2 is not JSON",
		good + "\n" + good[:30]: "line 2 is not JSON",
		good + "\n\n}":          "line 3 is not JSON",
		good + ",":              "line 1 is not JSON",
		`{"type":"Feature","Geometry":` + polygon(square(0, 1)) + "}": `"geometry" must be in lower case`,
		feature(`"properties":{"n":1e999},`, polygon(square(0, 1))):   "out of range",
		feature(`"properties":"park",`, polygon(square(0, 1))):        "not an object",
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
		geometry("LineString", square(0, 1)):                                  "no feature has a polygon",
		second(geometry("Circle", "[1,1]")):                                   `"Circle" is not a type`,
		feature(`"properties":{"radius":"5km"},`, geometry("Point", "[1,1]")): "not a number of metres",
	} {
		zones, err := zone.ReadGeoJSON(strings.NewReader(text), "")
		if zones != nil || !errors.Is(err, zone.ErrGeoJSON) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}

	_, err := zone.ReadGeoJSON(strings.NewReader(feature(`"properties":{"TITLE":"x"},`, polygon(square(0, 1)))), "name")
	if !errors.Is(err, zone.ErrNoName) || !strings.Contains(err.Error(), `the first has ["TITLE"]`) {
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

// Each of these files is made to take far more memory than its size.
func TestMemoryIsBoundedByTheFile(t *testing.T) {
	const size = 3 << 20
	many := func(item string) string { return strings.Repeat(item+",", size/(len(item)+1)) + item }
	withProperty := func(list string) string { return feature(`"properties":{"p":[`+list+`]},`, polygon(square(0, 1))) }
	for name, text := range map[string]string{
		"objects":   withProperty(many(`{"":0}`)),
		"arrays":    withProperty(many("[[[0]]]")),
		"triangles": geometry("MultiPolygon", "["+many("[[[0,0],[1,0],[0,1],[0,0]]]")+"]"),
		"steps":     polygon("[" + many("[179,0],[-179,1]") + ",[179,0]]"),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := zone.ReadGeoJSON(strings.NewReader(text), "")
		runtime.ReadMemStats(&after)
		if !errors.Is(err, zone.ErrTooLarge) {
			t.Errorf("%s: got %v", name, err)
		}
		if taken := after.TotalAlloc - before.TotalAlloc; taken > 2*(32<<20+10*size) {
			t.Errorf("%s: took %d MiB, garbage included", name, taken>>20)
		}
	}
}

func FuzzReadGeoJSON(f *testing.F) {
	f.Add(features(feature(`"id":1,"properties":{"radius":5},`, geometries(polygon(square(0, 5), square(1, 2)), geometry("Point", "[1,2]")))))
	f.Add(geometry("MultiPolygon", "[["+square(-90, 90)+"]]"))
	f.Add(polygon("[[0,-70],[179,-80],[-180,-81],[-180,-60],[180,-60],[0,-70]]") + "\n" + `{"type":"Point","crs":"EPSG:4326"}`)
	f.Fuzz(func(t *testing.T, text string) {
		zones, err := zone.ReadGeoJSON(strings.NewReader(text), "")
		if err != nil && !errors.Is(err, zone.ErrGeoJSON) {
			t.Fatal(err)
		}
		checkAgainstSearch(t, setOf(t, zones...), zones, []geo.Point{{}, {Lon: 1, Lat: 2}, {Lon: 180, Lat: -85}})
	})
}
